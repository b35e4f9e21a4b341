package history

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/drift"
)

const (
	recoveredMessage = "The scan works again."
	// maxScopes bounds what scans by hand, each with its own paths, can add to a target.
	maxScopes = 16
)

// A reading is a result, ready to say which findings it ends.
type reading struct {
	drift.Result
	byAddress map[string]*drift.Resource
	byID      map[[2]string]*drift.Resource
	failed    bool
	// whole means that nothing failed and nothing was left out.
	whole bool
}

func newReading(result drift.Result) reading {
	r := reading{Result: result, byAddress: map[string]*drift.Resource{}, byID: map[[2]string]*drift.Resource{}, failed: result.Failed()}
	r.whole = !r.failed && !r.Partial
	for i := range result.Resources {
		res := &result.Resources[i]
		r.byAddress[res.Address] = res
		if res.ID != "" && res.Reason != drift.ReasonUnmanaged {
			r.byID[[2]string{res.Type, res.ID}] = res
		}
		r.whole = r.whole && res.Reason != drift.ReasonNotTargeted
	}
	return r
}

// end returns what becomes of a finding that the result does not have.
func (r reading) end(f Finding) (_ Finding, vanished bool) {
	switch {
	case f.Kind == KindFailure && r.recovers(f):
		return f.ended(Resolved, recoveredMessage), false
	case f.Mode != r.Mode:
	case f.Kind == KindPlan && r.whole && r.IgnoredChanges > 0:
		return f.ended(Resolved, "The plan has no such changes, other than ignored ones."), false
	case f.Kind == KindPlan && r.whole:
		return f.ended(Resolved, "The plan no longer has these changes."), false
	case f.Kind == KindDrift && f.Resource != nil:
		return r.endDrift(f)
	}
	return f, false
}

// recovers reports whether the result did what the failed one could not. A plan
// does all that a refresh does, and more.
func (r reading) recovers(f Finding) bool {
	skipped := func(address string) bool {
		res := r.byAddress[address]
		return res != nil && res.Reason == drift.ReasonNotTargeted
	}
	return !r.failed && (f.Mode != drift.ModePlan || r.Mode == drift.ModePlan) && !slices.ContainsFunc(f.Unread, skipped)
}

func (r reading) endDrift(f Finding) (_ Finding, vanished bool) {
	res := r.byAddress[f.Resource.Address]
	if res != nil && res.Status == drift.InSync {
		if f.StateMoved = f.State != nil && r.State != nil && moved(*f.State, *r.State); f.StateMoved {
			return f.ended(Resolved, fmt.Sprintf("It matches the state again, but the state has moved (serial %d, then %d): "+
				"the change may have been accepted, and not reverted.", f.State.Serial, r.State.Serial)), false
		}
		return f.ended(Resolved, "It no longer differs."), false
	}
	// A failed or partial result may lack records, and a record that was not read says nothing.
	if r.failed || r.Partial || res != nil && (res.Reason != drift.ReasonNotApplied || r.State == nil) {
		return f, false
	}
	if renamed := r.byID[[2]string{f.Resource.Type, f.Resource.ID}]; renamed != nil && renamed != res {
		return f.ended(Dropped, "It has moved to "+renamed.Address+"."), false
	}
	// What differed only from the code is meant to go with the next apply.
	return f.ended(Dropped, "It is no longer managed here."), f.Status.Open() && f.Resource.Reason != drift.ReasonDiffersFromCode
}

// foundIn notes how a scan came by the target.
func (t *tracked) foundIn(s *drift.Scope, result drift.Result) {
	t.PartOf = result.PartOf
	if s == nil {
		return
	}
	// Discovery can fail on a folder that was a target, whose drift must not end with that failure.
	t.Listing = result.Failed() && !s.Has(result.Target.Engine, cmp.Or(result.PartOf, result.Target.ID)) && t.hasOnlyFailures()
	own := scope{s.Request, s.Origin, s.Selector}
	t.Scopes = append(slices.DeleteFunc(t.Scopes, own.equal), own)
	t.Scopes = t.Scopes[max(0, len(t.Scopes)-maxScopes):]
}

func (t *tracked) hasOnlyFailures() bool {
	return !slices.ContainsFunc(t.Findings, func(f Finding) bool { return f.Kind != KindFailure })
}

func (s scope) equal(other scope) bool {
	return s.Request == other.Request && s.Origin == other.Origin && s.Selector.Equal(other.Selector)
}

// soughtBy reports whether a scan of that scope would find the target if it
// existed. One that a selector misses may only have lost a label, so where a
// scan without a selector knows the target, that one decides.
func (t *tracked) soughtBy(s *drift.Scope) bool {
	var byAny, bySame, byAll bool
	for _, known := range t.Scopes {
		// A discovery that failed may not have learned its origin.
		failedEarly := known.Origin == "" && (t.Listing || t.isScan())
		if known.Request == s.Request && (known.Origin == s.Origin || failedEarly) {
			byAny, bySame, byAll = true, bySame || known.Selector.Equal(s.Selector), byAll || known.Selector.IsZero()
		}
	}
	if s.Selector.IsZero() {
		return byAny
	}
	return bySame && (t.Listing || !byAll)
}

func (t *tracked) isScan() bool { return t.Target.Engine == "" && t.Target.ID == ScanID }

// missingFrom ends the findings of a target that a report lacks, if the report
// proves that it is gone.
func (t *tracked) missingFrom(rep *drift.Report, failedRoots map[string]bool) {
	s, root := rep.Scope, drift.Target{Engine: t.Target.Engine, ID: cmp.Or(t.PartOf, t.Target.ID)}
	sought := s != nil && t.soughtBy(s)
	switch {
	case rep.Error != nil:
	case t.isScan():
		cancelled := slices.ContainsFunc(t.Findings, func(f Finding) bool { return f.Error.Is(drift.ErrCanceled) })
		if sought || cancelled || len(t.Scopes) == 0 {
			t.drop(Resolved, recoveredMessage)
		}
	case !sought || !s.Complete || s.Shard.Count > 1 || failedRoots[targetKey(root)]:
	case t.Listing:
		t.drop(Resolved, recoveredMessage)
	case t.PartOf == "" && s.Has(root.Engine, root.ID) && t.hasOnlyFailures():
		// The root had failed before it could name its workspaces.
		t.drop(Resolved, recoveredMessage)
	case s.Request != "":
		t.drop(Dropped, "The target no longer exists.")
	}
}

// failedRootsOf returns the discovered targets whose list of results may be incomplete.
func failedRootsOf(rep *drift.Report) map[string]bool {
	failed := map[string]bool{}
	if rep.Scope != nil {
		for engine, ids := range rep.Scope.Targets {
			for _, id := range ids {
				failed[targetKey(drift.Target{Engine: engine, ID: id})] = true
			}
		}
	}
	answered := map[string]bool{}
	for _, result := range rep.Results {
		key := targetKey(drift.Target{Engine: result.Target.Engine, ID: cmp.Or(result.PartOf, result.Target.ID)})
		failed[key], answered[key] = result.Failed() || answered[key] && failed[key], true
	}
	return failed
}

func (t *tracked) drop(status Status, message string) {
	t.Gone = true
	for i, f := range t.Findings {
		t.Findings[i] = f.ended(status, message)
	}
}
