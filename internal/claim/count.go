package claim

import "strconv"

// Attachments returns the key of n attachments of a managed policy, for a parent
// that knows only how many it has. A target claims the number that it manages.
func (s Scope) Attachments(policyARN string, n int) string {
	return s.Global().Key(policyARN, "attachment_count", strconv.Itoa(n))
}
