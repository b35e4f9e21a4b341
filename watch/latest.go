package watch

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// An observation is the report of one cycle.
type observation struct {
	*drift.Report
	schedule Schedule
	began    time.Time
	started  map[key]time.Time // by discovered target
}

// latest holds the newest result of every target, whichever schedule gave it.
type latest struct {
	// last is the newest report, without its results. It is nil before the first.
	last    *drift.Report
	entries map[key]entry
}

type entry struct {
	drift.Result
	schedule string
	at       time.Time
	// isListing is set for a failure of discovery, which is no target.
	isListing bool
}

// rootOf returns the discovered target that gave a result.
func rootOf(r drift.Result) key { return key{r.Target.Engine, cmp.Or(r.PartOf, r.Target.ID)} }

func (l *latest) add(o observation) {
	if l.entries == nil {
		l.entries = map[key]entry{}
	}
	l.last = &drift.Report{StartedAt: o.StartedAt, FinishedAt: o.FinishedAt, RuleNotices: o.RuleNotices}
	scope := cmp.Or(o.Scope, &drift.Scope{Selector: o.schedule.Selector})
	reported, failedRoots := map[key]bool{}, map[key]bool{}
	for _, result := range o.Results {
		k, root := keyOf(result.Target), rootOf(result)
		reported[k], failedRoots[root] = true, failedRoots[root] || result.Failed()
		// A long sweep may end after a short one that read the target later.
		if at := cmp.Or(o.started[root], o.began); !at.Before(l.entries[k].at) {
			l.entries[k] = entry{result, o.schedule.Name, at, !scope.Has(root.engine, root.id)}
		}
	}
	listedAll := scope.Complete || o.Scope != nil && len(o.Results) == 0 && o.Error.Is(drift.ErrNotFound)
	for k, e := range l.entries {
		own := e.schedule == o.schedule.Name
		switch {
		case reported[k] || e.at.After(o.began) || !own && !scope.Selector.Matches(e.Target.Labels):
		case listedAll && !failedRoots[rootOf(e.Result)], own && e.isListing:
			delete(l.entries, k)
		default: // It may still exist, and must not go on looking clean.
			e.Result = drift.Result{Target: e.Target, PartOf: e.PartOf, Error: drift.Errorf(drift.ErrRead, "the last scan did not reach this target")}
			l.entries[k] = e
		}
	}
}

// report returns nil before the first scan.
func (l *latest) report() *drift.Report {
	if l.last == nil {
		return nil
	}
	rep := *l.last
	for _, e := range l.entries {
		rep.Results = append(rep.Results, e.Result)
	}
	slices.SortFunc(rep.Results, func(a, b drift.Result) int { return a.Target.Compare(b.Target) })
	return &rep
}
