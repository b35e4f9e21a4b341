package drift

import "strings"

// IsWithheld reports whether all or part of an id, an ARN or the like was scrubbed.
func IsWithheld(text string) bool { return strings.Contains(text, withheldMark) }

// scrubLocation scrubs what locates a resource whose id has been scrubbed. An ARN
// repeats the id, so of one whose id is withheld only the service is kept.
func (s *Secrets) scrubLocation(res *Resource) {
	if parts := strings.SplitN(res.ARN, ":", 4); len(parts) == 4 && (IsWithheld(res.ID) || IsWithheld(res.ARN)) {
		res.ARN = strings.Join(parts[:3], ":") + ":" + Withheld
	}
	res.ARN, res.Account, res.Region = s.Scrub(res.ARN), s.Scrub(res.Account), s.Scrub(res.Region)
}
