package drift

import (
	"cmp"
	"encoding/json"
	"slices"
)

// A Target is one thing to scan, such as a Terraform root or a stack.
type Target struct {
	// Engine is the Name of the engine that scans it.
	Engine string `json:"engine"`
	// ID is the same on every machine and in every run, and unique within the engine.
	ID     string            `json:"id"`
	Labels map[string]string `json:"labels,omitempty"`
}

// Compare orders targets as reports do: by engine, and then by id.
func (t Target) Compare(other Target) int {
	return cmp.Or(cmp.Compare(t.Engine, other.Engine), cmp.Compare(t.ID, other.ID))
}

// A Result holds what a scan learned about one target.
type Result struct {
	Target Target `json:"target"`
	// PartOf is the id of the discovered target that gave this result, if that is
	// another: the root of a workspace, or the top of a nested stack. The Scanner sets it.
	PartOf string `json:"part_of,omitempty"`
	// Error is set exactly when the target failed, in whole or in part. The
	// drift that was found all the same is still in Resources.
	Error *Error `json:"error,omitempty"`
	// State identifies the stored state that was compared, if the engine has one.
	State *State `json:"state,omitempty"`
	// Mode says what the cloud was compared with, if the engine has a choice.
	Mode Mode `json:"mode,omitempty"`
	// Changes is the number of changes that an apply would make, and is set only
	// in ModePlan. A target with any is DRIFTED. Each [Resource.Planned] record
	// is one; the rest, such as changes to outputs, have no record.
	Changes int `json:"changes,omitempty"`
	// IgnoredChanges is the number that ignore rules have taken off Changes.
	IgnoredChanges int `json:"ignored_changes,omitempty"`
	// Partial is set if the target may manage resources that have no record,
	// although it did not fail.
	Partial bool `json:"partial,omitempty"`
	// Inventory is set on the results that package inventory adds, one for each
	// account and region, whose records are the unmanaged resources.
	Inventory *Inventory `json:"inventory,omitempty"`
	// Plan is the path or URL of the plan file, if the engine kept one.
	Plan string `json:"plan,omitempty"`
	// Notes are remarks for people about the target as a whole.
	Notes     []string   `json:"notes,omitempty"`
	Resources []Resource `json:"resources"`
}

// Mode says what a scan compares the cloud with.
type Mode string

// The modes.
const (
	ModeRefresh Mode = "refresh" // the stored state
	ModePlan    Mode = "plan"    // the stored state, and also the code
)

// State identifies one version of a Terraform state.
type State struct {
	Lineage string `json:"lineage"`
	Serial  uint64 `json:"serial"`
	// Digest, of the form METHOD:HASH, stands for the state's content. Nothing of
	// a withheld value goes into it. Only digests of one method can be compared.
	Digest string `json:"digest,omitempty"`
}

// Counts returns the number of the target's resources by status.
func (r Result) Counts() Counts {
	var c Counts
	c.add(r.Resources)
	return c
}

// OtherChanges returns how many of the Changes no drifted record stands for, such
// as those to outputs and the resources to create.
func (r Result) OtherChanges() int {
	n := r.Changes
	for i := range r.Resources {
		if r.Resources[i].Status.Drifted() && r.Resources[i].Planned {
			n--
		}
	}
	return max(n, 0)
}

// Failed reports whether the target failed, in whole or in part.
func (r Result) Failed() bool {
	return r.Error != nil || slices.ContainsFunc(r.Resources, Resource.Failed)
}

// Status returns the target's verdict. It is derived from the records, so the
// two cannot disagree.
func (r Result) Status() Verdict { return r.Counts().verdict(r.Changes, r.Failed()) }

// MarshalJSON adds the verdict to the fields.
func (r Result) MarshalJSON() ([]byte, error) {
	type fields Result
	if r.Resources == nil {
		r.Resources = []Resource{}
	}
	return json.Marshal(struct {
		Target Target  `json:"target"`
		Status Verdict `json:"status"`
		fields
	}{r.Target, r.Status(), fields(r)})
}
