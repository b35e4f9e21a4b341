// Package remedy says how to revert and how to accept a finding. What an apply
// would do about a difference decides the steps.
package remedy

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/explain"
	"github.com/driftscan/driftscan/internal/attrpath"
)

// NoteCode is the Note of a difference between the code and the cloud.
const NoteCode = "the code asks for this"

// An Action is what an apply would do to a resource, where that is known.
type Action int

// The actions that a step must warn of.
const (
	Update Action = iota
	Replace
	Destroy
)

// Facts is what the steps for a record depend on.
type Facts struct {
	// Target is the address for -target, or "" if the root cannot be narrowed.
	Target string
	Code   explain.Code
	// Orphan is set if the code no longer asks for the instance.
	Orphan, Tainted bool
	Action          Action
	// Changes reports whether an apply would change a path. It is nil without a normal plan.
	Changes func(path string) bool
	// Open holds the attributes whose values the plan does not know.
	Open []string
	// Attributes holds the resource as the state has it.
	Attributes map[string]any
}

// A fate is what an apply does about a difference.
type fate int

const (
	undone  fate = iota
	unknown      // the code may leave the attribute to the cloud
	kept
	ignored
)

// A writer gathers the steps for one record.
type writer struct {
	Invocation
	Facts
	*drift.Resource
	drift.Remedy
}

// Write numbers the differences of a record that is drifted or planned, and sets its remedy.
func (v Invocation) Write(r *drift.Resource, facts Facts) {
	for i := range r.Differences {
		r.Differences[i].Number = i + 1
	}
	w := writer{Invocation: v, Facts: facts, Resource: r}
	switch {
	case r.Reason == drift.ReasonNotApplied:
		w.Revert = w.prepared(w.apply(nil, "This brings the resource into being, or imports it."))
		w.Accept = []drift.Step{{Text: "Take the resource out of the code."}}
	case r.Status == drift.Deleted:
		w.deleted()
	case r.Status != drift.Modified:
		return
	case w.Action == Destroy:
		w.Revert = w.prepared(w.apply(nil, "This destroys the resource, which the code no longer asks for."))
		w.Accept = []drift.Step{{Text: "Put the resource back into the code, with its live values."}}
	case w.Orphan:
		w.Revert = append([]drift.Step{{Text: restoreOrphan + "."}},
			w.prepared(w.apply(nil, "Put back by hand whatever its plan leaves as it is."))...)
		w.Accept = append([]drift.Step{{Text: restoreOrphan + ". Give it the live values."}}, w.prepared(w.refresh(nil))...)
	default:
		w.modified()
	}
	r.Remedy = w.Remedy
}

const restoreOrphan = "Put the resource back into the code, or an apply destroys it, unless a removed block says otherwise"

func (w *writer) deleted() {
	if w.Orphan {
		w.Revert = []drift.Step{{Text: "Put the resource back into the code."}}
	} else {
		w.Accept = []drift.Step{{Text: "Take the resource, and what refers to it, out of the code, or the next apply creates it again."}}
	}
	w.Revert = append(w.Revert, w.prepared(w.apply(nil, "This creates the resource again. Its data is not restored."))...)
	w.Accept = append(w.Accept, w.prepared(w.refresh(nil))...)
}

func (w *writer) modified() {
	if len(w.Differences) == 0 {
		w.Revert = w.prepared(w.apply(nil, "Put back by hand whatever its plan leaves as it is."))
		w.Accept = append([]drift.Step{{Text: "Change the code until a plan leaves the resource as it is."}}, w.prepared(w.refresh(nil))...)
	} else {
		w.revert()
		w.accept()
	}
	if w.Tainted {
		w.Accept = append(w.Accept, drift.Step{
			Text: "Remove the taint, or the next apply replaces the resource.", Command: w.untaint(w.Address),
		})
	}
}

func (w *writer) fate(d drift.Difference) fate {
	name := attribute(d)
	switch {
	case isOfCode(d):
		return undone
	case w.Changes != nil && w.Changes(d.Path):
		return undone
	case w.Code.Ignores(d.Path), name == "tags_all" && w.Code.Ignores("tags"+d.Path[len(name):]):
		return ignored
	case w.lacksOwned(d), slices.Contains(w.Open, name):
		return unknown
	case w.Changes != nil:
		return kept
	case w.needsOwner(d) && !strings.HasPrefix(w.Type, "aws_default_"): // some of those remove what the code does not list
		return kept
	case name == "tags", name == "tags_all", w.Code.Sets(name) && !isInBlock(d.Path):
		return undone
	}
	return unknown
}

// needsOwner reports whether the code leaves an attribute to separate resources.
func (w *writer) needsOwner(d drift.Difference) bool {
	return explain.OwnerOf(w.Type, attribute(d)) != "" && !w.Code.Sets(attribute(d))
}

// lacksOwned reports whether something is gone that a separate resource may put back.
func (w *writer) lacksOwned(d drift.Difference) bool {
	return d.Kind == drift.Remove && w.needsOwner(d)
}

func isOfCode(d drift.Difference) bool { return strings.HasPrefix(d.Note, NoteCode) }

func attribute(d drift.Difference) string { return attrpath.Split(d.Path)[0].Key }

// isInBlock reports whether a path leads into a nested block, whose arguments the code may not all set.
func isInBlock(path string) bool {
	return slices.ContainsFunc(attrpath.Split(path), func(s attrpath.Step) bool { return s.IsIndex })
}
