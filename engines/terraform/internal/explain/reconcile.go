package explain

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
)

const (
	whyUnowned    = "it is gone, and the code does not ask for it"
	whyController = "a Kubernetes controller marks this rule as its own, and its source is a security group"
)

var wholeMask = diff.MaskOf(true)

// A holding is an element as a sibling has it.
type holding struct {
	element
	by *object
}

// A reconciliation matches one attribute of a parent with the parent's siblings.
type reconciliation struct {
	*judgement
	*pair
	// held and lost hold, by id, what the siblings have now and had in the state.
	held, lost map[string]holding
	mirror     *object
	mask       diff.Mask
	unset      bool
}

func (j *judgement) reconcile(p *pair) {
	before, after := j.Before[p.attribute], j.After[p.attribute]
	changed := j.changed[p.attribute]
	if !changed && (p.baseline != byCode || diff.IsEmpty(after)) {
		return
	}
	r := reconciliation{judgement: j, pair: p, unset: j.leavesUnset(append(words(p.setBy), p.attribute)...)}
	r.gather()
	judged := len(j.Differences) + len(j.Suppressed)
	switch why := j.whyMoved(p.attribute); {
	case changed && why != "":
		j.suppress(diff.NotEqual(p.attribute, before, after, r.mask), why)
	case p.shape.form == asSet:
		r.set(r.split(before), r.split(after))
	case p.shape.form == asSetting:
		r.setting(before, after)
	default:
		r.count(before, after)
	}
	if changed && judged == len(j.Differences)+len(j.Suppressed) {
		why := whyRespelt
		if diff.IsEmpty(before) && diff.IsEmpty(after) {
			why = diff.WhyEmpty
		}
		j.suppress(diff.NotEqual(p.attribute, before, after, r.mask), why)
	}
}

// parentName is the parent as keys name it.
func (r *reconciliation) parentName() string { return text(r.After[cmp.Or(r.owners[0].by, "id")]) }

func (r *reconciliation) split(value any) []element {
	return r.shape.elements(r.parentName(), r.attribute, list(value))
}

func (r *reconciliation) gather() {
	r.held, r.lost = map[string]holding{}, map[string]holding{}
	sensitive := r.Mask.Member(r.attribute).Any()
	for _, w := range r.owners {
		for _, l := range r.estate.siblings(r.object, w.relation) {
			// The parent's copy of a sibling's secret has no mark of its own.
			sensitive = sensitive || l.holdsSecret("tags", "tags_all")
			if l.is && w.mirrors && w.applies(l.now) {
				r.mirror = l.object
			}
			record := func(into map[string]holding, a attrs) {
				for _, e := range r.split(w.values(a)) {
					into[e.id] = holding{e, l.object}
				}
			}
			if l.is {
				record(r.held, l.now)
			}
			if l.was && len(l.changed) > 0 {
				record(r.lost, l.Before)
			}
		}
	}
	if sensitive {
		r.mask = wholeMask
	}
}

func (r *reconciliation) set(before, after []element) {
	type content struct{ id, rest string }
	was, is := map[content]bool{}, map[content]bool{}
	for _, e := range after {
		is[content{e.id, e.rest}] = true
	}
	replaced := map[string]element{}
	for _, e := range before {
		was[content{e.id, e.rest}] = true
		if !is[content{e.id, e.rest}] {
			replaced[e.id] = e
		}
	}
	for _, e := range after {
		old, isModified := replaced[e.id]
		switch {
		case was[content{e.id, e.rest}]:
			r.kept(e)
		case isModified:
			is[content{old.id, old.rest}] = true
			delete(replaced, e.id)
			r.modified(old, e)
		default:
			r.added(e, diff.Added(r.attribute, e.value, r.mask))
		}
	}
	for _, e := range before {
		if !is[content{e.id, e.rest}] {
			r.removed(e, diff.Removed(r.attribute, e.value, r.mask))
		}
	}
}

func (r *reconciliation) setting(before, after any) {
	whole := func(value any) element { return r.split([]any{value})[0] }
	was, is := whole(before), whole(after)
	d := difference(r.attribute, before, after, r.mask)
	switch {
	case was.id == is.id || diff.IsEmpty(before) && diff.IsEmpty(after):
		if r.mirror == nil && !diff.IsEmpty(after) {
			r.kept(is)
		}
	case r.mirror != nil && (r.mirror.Read || r.isBlank(before) && isAmong(leaves(after), leaves(r.mirror.now))):
		r.suppress(d, managedBy(r.mirror))
	case r.isBlank(after) && r.held[is.id].by == nil:
		r.removed(was, d)
	default:
		r.added(is, d)
	}
}

func (r *reconciliation) isBlank(value any) bool {
	return diff.IsEmpty(value) || r.isDefault != nil && r.isDefault(r.object, value)
}

func isAmong(some, all []string) bool {
	return len(some) > 0 && !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

// count accepts any number up to that of the elements which the state manages:
// one that is missing is reported by its owner.
func (r *reconciliation) count(before, after any) {
	managed := int64(len(r.held))
	if integer(after) <= managed {
		r.suppress(diff.NotEqual(r.attribute, before, after, r.mask), "resources in this state account for all of them")
		return
	}
	if was := integer(before); was < managed || was > integer(after) {
		before = json.Number(strconv.FormatInt(managed, 10))
	}
	d := diff.NotEqual(r.attribute, before, after, r.mask)
	d.Key = surplusKey(r.scope, r.parentName(), r.attribute, integer(after)-managed)
	r.report(d)
}

func managedBy(o *object) string { return "managed by " + o.Address }

// whyPresent says what accounts for an element, or returns "".
func (r *reconciliation) whyPresent(e element) string {
	if h, ok := r.held[e.id]; ok {
		return managedBy(h.by)
	}
	if isControllerRule(r.Type, e.value) {
		return whyController
	}
	return ""
}

func (r *reconciliation) keyed(e element, d drift.Difference) drift.Difference {
	// A setting that the code makes here has no other owner.
	if e.key != nil && !r.mask.Any() && (r.unset || r.shape.form == asSet) {
		d.Key = e.key(r.scope)
	}
	return d
}

func (r *reconciliation) added(e element, d drift.Difference) {
	if why := r.whyPresent(e); why != "" {
		r.suppress(d, why)
		return
	}
	for _, part := range narrowed(d, r.mask) {
		r.report(r.keyed(e, part))
	}
}

// kept looks for absorbed drift: an apply copies into the state whatever it
// finds in an attribute that the code leaves unset.
func (r *reconciliation) kept(e element) {
	if r.baseline == byCode && r.unset && !r.Code.Ignores(r.attribute) && r.whyPresent(e) == "" && !r.isBlank(e.value) {
		r.Absorbed = true
		r.report(r.keyed(e, diff.Added(r.attribute, e.value, r.mask)), NoteAbsorbed)
	}
}

func (r *reconciliation) removed(e element, d drift.Difference) {
	_, isWanted := r.held[e.id]
	isWanted = isWanted || r.mirror != nil || r.shape.form == asSetting && len(r.held) > 0
	// An apply reads the parent before it destroys a sibling, so the state lags.
	lags := r.unset && !r.Code.Ignores(r.attribute) && (r.baseline != byState || r.detailsOf(e) != nil)
	heirs := r.estate.find(r.movesTo.typ, r.movesTo.paths, e.id)
	heir := slices.IndexFunc(heirs, func(l link) bool { return l.is })
	switch lost, isLost := r.lost[e.id]; {
	case heir >= 0 && !r.Code.Sets(r.attribute):
		r.suppress(d, managedBy(heirs[heir].object))
	case isWanted:
		r.report(d)
	case isLost:
		r.suppress(d, "reported on "+lost.by.Address)
	case isControllerRule(r.Type, e.value) && !r.Code.Sets(r.attribute):
		r.suppress(d, whyController)
	case lags:
		r.suppress(d, whyUnowned)
	default:
		r.report(d)
	}
}
