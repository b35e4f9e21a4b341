package drift

import "slices"

// An Inventory says how far the list of unmanaged resources in one account and
// region can be trusted. It has no bearing on a verdict or an exit code.
type Inventory struct {
	// Source names what listed the resources.
	Source string `json:"source"`
	// Listed is the number of resources that the source gave.
	Listed int `json:"listed"`
	// Undecided is the number of those that have no known owner and are still not
	// called unmanaged, for the reasons in Incomplete.
	Undecided int `json:"undecided,omitempty"`
	// Incomplete says why there may be more unmanaged resources than there are records.
	Incomplete []string `json:"incomplete,omitempty"`
	// BlindSpots says what even a complete answer from this source misses or gets wrong.
	BlindSpots []string `json:"blind_spots,omitempty"`
}

// Unmanaged reports whether nothing scanned manages the resource, and no ignore
// rule accepts that.
func (r Resource) Unmanaged() bool {
	return r.Reason == ReasonUnmanaged && !slices.ContainsFunc(r.Suppressed, isIgnored)
}
