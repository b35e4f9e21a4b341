// Package explain tells drift from noise. It compares each resource with its
// refreshed self, and sets aside what a sibling resource, the cloud's own
// workings or a mere change of spelling accounts for. What is left is drift.
//
// The knowledge is in the table_*.go files; the other files apply it.
package explain

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/internal/attrpath"
)

// Code is what the configuration says about one resource instance.
type Code interface {
	// InCode is false once the instance's block is gone.
	InCode() bool
	// Sets reports whether a top-level attribute has, or may have, a value.
	Sets(attribute string) bool
	// Ignores reports whether a path is under ignore_changes.
	Ignores(path string) bool
	// Provider returns text that instances share only if they use the same
	// provider configuration, or "", and whether that has an alias.
	Provider() (configuration string, aliased bool)
}

// An Object is a managed resource instance.
type Object struct {
	Address, Type string
	// Before holds the attributes as the state has them.
	Before map[string]any
	// Read is set if the object was really read. After then holds what was
	// found, and is nil if the object is gone.
	Read  bool
	After map[string]any
	// NewAttributes names those that the provider has gained since the last apply.
	NewAttributes []string
	// Mask covers Before and After.
	Mask diff.Mask
	Code Code
	// Account is the AWS account that the provider names for the object, or "".
	Account string
}

// A Finding is the judgement of one object. One that was not read, or is gone,
// has no differences.
type Finding struct {
	Differences, Suppressed []drift.Difference
	// Absorbed is set if one of Differences is already in the state.
	Absorbed bool
	Claims   []string
	// Account and Region are those of an AWS resource, where they are known.
	Account, Region string
}

// The remarks that a difference may carry in its Note, joined by "; ".
const (
	NoteIgnored  = "under ignore_changes"
	NoteAbsorbed = "already in the state, so no plan shows it"
	NoteKeyed    = "its owner may be a root or stack that was not scanned"
)

// Explain returns a finding for each object of one state, in order. It changes
// none of its input. callers holds the accounts that the root is known to work in.
func Explain(objects []Object, callers ...string) []Finding {
	e := newEstate(objects, callers)
	findings := make([]Finding, len(objects))
	e.place(findings)
	for i, o := range e.objects {
		findings[i].Claims = e.claimsOf(o)
	}
	for i, o := range e.objects {
		if o.Read && o.After != nil {
			j := judgement{estate: e, object: o, Finding: &findings[i]}
			j.run()
		}
	}
	return findings
}

// A judgement is the work on one object that was read.
type judgement struct {
	estate *estate
	*object
	*Finding
}

func (j *judgement) run() {
	pairs := pairsByParent[j.Type]
	for _, p := range pairs {
		j.reconcile(p)
	}
	for _, name := range slices.Sorted(maps.Keys(j.changed)) {
		if !slices.ContainsFunc(pairs, func(p *pair) bool { return p.attribute == name }) {
			j.compare(attrpath.Key("", name), name, j.Before[name], j.After[name], j.Mask.Member(name))
		}
	}
}

// changedAttributes returns the names under which two objects differ.
func changedAttributes(before, after map[string]any) map[string]bool {
	changed := map[string]bool{}
	for _, side := range []map[string]any{before, after} {
		for name := range side {
			if !reflect.DeepEqual(before[name], after[name]) {
				changed[name] = true
			}
		}
	}
	return changed
}

// compare judges a change to an attribute, or to the part of it at path, that no
// pair accounts for.
func (j *judgement) compare(path, attribute string, before, after any, mask diff.Mask) {
	differences, empty := diff.Compare(path, before, after, mask)
	j.Suppressed = append(j.Suppressed, empty...)
	if len(differences) == 0 {
		return
	}
	why := j.whyMoved(attribute)
	respelt := respeltElements(j.Type, differences)
	for i, d := range differences {
		switch {
		case why != "":
			j.suppress(d, why)
		case respelt[i] || j.isRespelt(d):
			j.suppress(d, whyRespelt)
		case attribute == "tags" || attribute == "tags_all":
			j.judgeTag(attribute, d)
		case !j.explainByRelative(attribute, d):
			for _, part := range narrowed(d, mask) {
				j.report(part)
			}
		}
	}
}

func (j *judgement) suppress(d drift.Difference, why string) {
	d.Why, d.Key = why, ""
	j.Suppressed = append(j.Suppressed, d)
}

func (j *judgement) report(d drift.Difference, notes ...string) {
	if j.Code.Ignores(d.Path) {
		notes = append(notes, NoteIgnored)
	}
	// This state has had its say: a claim, which knows only names, must not overrule it.
	if j.estate.claimed[d.Key] || j.copiesSecret(d.Key) {
		d.Key = ""
	}
	if d.Key != "" && !isTagPath(d.Path) {
		notes = append(notes, NoteKeyed)
	}
	d.Note = strings.Join(notes, "; ")
	j.Differences = append(j.Differences, d)
}

// leavesUnset reports whether the code has the block, and sets none of the attributes.
func (j *judgement) leavesUnset(attributes ...string) bool {
	return j.Code.InCode() && !slices.ContainsFunc(attributes, j.Code.Sets)
}

// difference returns an ADD or a REMOVE if one side is empty.
func difference(path string, before, after any, mask diff.Mask) drift.Difference {
	switch {
	case diff.IsEmpty(before):
		return diff.Added(path, after, mask)
	case diff.IsEmpty(after):
		return diff.Removed(path, before, mask)
	}
	return diff.NotEqual(path, before, after, mask)
}
