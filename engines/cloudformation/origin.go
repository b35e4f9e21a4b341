package cloudformation

import "github.com/driftscan/driftscan/drift"

var _ drift.OriginEngine = (*Engine)(nil)

// Origin returns the accounts that the options do not name: that of the engine's
// own credentials, those of the profiles, and the one that lists the
// organization. Members come and go, and are no part of it.
func (e *Engine) Origin(found []drift.Target) (accounts []string) {
	if lister := e.lister.Load(); lister != nil {
		accounts = append(accounts, *lister)
	} else if e.opts.Organization != nil {
		return nil
	}
	for _, en := range e.estate.Load().entries {
		switch {
		case en.byProfile && en.err != nil:
			return nil
		case en.byProfile:
			accounts = append(accounts, en.id)
		case en.account == e.base:
			for _, t := range found {
				accounts = append(accounts, t.Labels["account"])
			}
		}
	}
	return accounts
}
