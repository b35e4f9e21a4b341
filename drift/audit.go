package drift

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/lists"
)

// An AuditingEngine can say, from the code alone, where drift could go unnoticed.
type AuditingEngine interface {
	Engine
	// Audit returns the blind spots of a target, also with an error. It calls no
	// cloud, and reads no state.
	Audit(ctx context.Context, t Target) ([]BlindSpot, error)
}

// BlindSpotKind says what a BlindSpot is.
type BlindSpotKind string

// The kinds of blind spot.
const (
	// IgnoredChanges is an ignore_changes. A scan reports changes under it, but
	// only until an apply copies them into the state.
	IgnoredChanges BlindSpotKind = "ignore_changes"
	// NoLockFile is a root whose providers are not pinned.
	NoLockFile BlindSpotKind = "no_lock_file"
	// UnreadModule is code that the audit could not read without downloading it.
	UnreadModule BlindSpotKind = "unread_module"
)

// A BlindSpot is one finding of an audit.
type BlindSpot struct {
	Kind BlindSpotKind `json:"kind"`
	// Source is the place in the code. A root without a lock file has none.
	Source Source `json:"source,omitzero"`
	// Address is that of the block within its module.
	Address string `json:"address,omitempty"`
	Type    string `json:"type,omitempty"`
	// All is set if every attribute is ignored. Otherwise Attributes names them.
	All        bool     `json:"all,omitempty"`
	Attributes []string `json:"attributes,omitempty"`
	// Explained is set if a comment stands with the ignore_changes.
	Explained bool `json:"explained,omitempty"`
	// Severity is the worst that drift in the ignored attributes would have, and
	// Targets holds the ids of those that use this code. The Scanner sets both.
	Severity Severity `json:"severity,omitempty"`
	Targets  []string `json:"targets"`
}

// An Audit lists what could hide drift.
type Audit struct {
	// Targets is how many were audited.
	Targets int `json:"targets"`
	// BlindSpots has ignore_changes first: those for all attributes, then by
	// severity, and within one the unexplained.
	BlindSpots   []BlindSpot  `json:"blind_spots"`
	ExpiredRules []RuleNotice `json:"expired_rules"`
	// Errors says what could not be read. The lists may then be too short.
	Errors []*Error `json:"errors,omitempty"`
}

// Audit audits the targets of each [AuditingEngine], and the Rules. It leaves
// other engines alone, so it works offline. It fails only if there is nothing to
// audit or the settings are not valid.
func (s *Scanner) Audit(ctx context.Context) (*Audit, error) {
	offline := *s
	offline.Engines = slices.DeleteFunc(slices.Clone(s.Engines), func(e Engine) bool {
		_, audits := e.(AuditingEngine)
		return !audits
	})
	if err := s.Rules.Validate(); err != nil {
		return nil, err
	}
	audit, rules := &Audit{BlindSpots: []BlindSpot{}, ExpiredRules: []RuleNotice{}}, s.Rules.compile(now())
	for _, rule := range rules.ignore {
		if rule.isExpired() {
			audit.ExpiredRules = append(audit.ExpiredRules, rule.notice)
		}
	}
	if len(offline.Engines) == 0 && len(s.Rules.Ignore) > 0 {
		return audit, nil
	}
	listings, err := (&scan{Scanner: &offline}).discover(ctx)
	if listings == nil {
		return nil, err
	}
	audit.Errors = splitErrors(err)
	for _, l := range listings {
		audit.add(ctx, l, l.in(s.Shard), rules)
	}
	audit.order()
	return audit, nil
}

func (a *Audit) add(ctx context.Context, l listing, targets []Target, rules compiledRules) {
	spots, errs := make([][]BlindSpot, len(targets)), make([]error, len(targets))
	l.each(targets, func(i int, target Target) {
		spots[i], errs[i] = guard(ctx, func(ctx context.Context) ([]BlindSpot, error) {
			return l.engine.(AuditingEngine).Audit(ctx, target)
		})
	})
	type place struct {
		kind    BlindSpotKind
		source  Source
		details string
	}
	known, rater := map[place]int{}, newRater(rules.severity)
	for i, target := range targets {
		a.Targets++
		own := rules.rating.in(target)
		for _, e := range splitErrors(errs[i]) {
			a.Errors = append(a.Errors, about(target.ID, e))
		}
		for _, spot := range spots[i] {
			spot.Attributes = new(Secrets).scrubAll(spot.Attributes)
			at := place{spot.Kind, spot.Source, spot.Address + strings.Join(spot.Attributes, "\n")}
			if spot.Kind == NoLockFile {
				at.details = target.ID
			}
			if _, ok := known[at]; !ok {
				known[at], a.BlindSpots = len(a.BlindSpots), append(a.BlindSpots, spot)
			}
			shared := &a.BlindSpots[known[at]]
			shared.Targets = append(shared.Targets, target.ID)
			if severity := spot.severity(rater, own); severity.Rank() > shared.Severity.Rank() {
				shared.Severity = severity
			}
		}
	}
}

func (b BlindSpot) severity(r *rater, rules *sifter) Severity {
	switch {
	case b.Kind != IgnoredChanges:
		return ""
	case b.All:
		return High
	}
	drifted := Resource{Address: b.Address, Type: b.Type, Status: Modified}
	for _, path := range b.Attributes {
		drifted.Differences = append(drifted.Differences, Difference{Path: path, Kind: NotEqual})
	}
	return r.severityOf(&drifted, rules)
}

func (a *Audit) order() {
	first := func(is bool) int {
		if is {
			return 0
		}
		return 1
	}
	for i := range a.BlindSpots {
		a.BlindSpots[i].Targets = lists.Distinct(a.BlindSpots[i].Targets)
	}
	slices.SortFunc(a.BlindSpots, func(x, y BlindSpot) int {
		return cmp.Or(cmp.Compare(x.Kind, y.Kind), first(x.All)-first(y.All), y.Severity.Rank()-x.Severity.Rank(),
			first(!x.Explained)-first(!y.Explained), cmp.Compare(x.Source.File, y.Source.File), x.Source.Line-y.Source.Line,
			slices.Compare(x.Targets, y.Targets), cmp.Compare(x.Address, y.Address))
	})
}
