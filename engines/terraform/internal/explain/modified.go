package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/internal/attrpath"
)

// detailsOf returns the resource that an element stands for, if the state has it.
func (r *reconciliation) detailsOf(e element) *object {
	for _, id := range texts(e.value, r.details.paths) {
		for _, l := range r.estate.find(r.details.typ, "id", id) {
			return l.object
		}
	}
	return nil
}

// modified judges an element that does the same and is described differently.
func (r *reconciliation) modified(old, e element) {
	before, _ := old.value.(attrs)
	after, _ := e.value.(attrs)
	h, details := r.held[e.id], r.detailsOf(e)
	owned, _ := h.value.(attrs)
	unexplained := attrs{}
	var by *object
	for field := range changedAttributes(before, after) {
		switch is := diff.Key(after[field]); {
		case h.by != nil && is == diff.Key(owned[field]) && r.isOwnedField(field):
			by = h.by
		case details != nil && is == diff.Key(details.now[cmp.Or(detailNames[field], field)]):
			by = details
		case is != diff.Key(before[field]):
			unexplained[field] = after[field]
		}
	}
	path := attrpath.Index(r.attribute, e.index)
	if len(unexplained) == 0 && by != nil {
		r.suppress(diff.NotEqual(path, old.value, e.value, r.mask), managedBy(by))
		return
	}
	if r.mask.Any() {
		r.report(diff.NotEqual(r.attribute, old.value, e.value, r.mask))
		return
	}
	for _, field := range slices.Sorted(maps.Keys(unexplained)) {
		r.compare(attrpath.Key(path, field), r.attribute, before[field], after[field], r.mask)
	}
	r.kept(e)
}

// isOwnedField reports whether the owners say what a field of their elements holds.
func (r *reconciliation) isOwnedField(name string) bool {
	return slices.ContainsFunc(r.owners, func(w owner) bool {
		return w.value != "" || slices.ContainsFunc(words(w.fields), func(f string) bool { return strings.HasPrefix(f+"=", name+"=") })
	})
}
