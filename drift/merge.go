package drift

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftscan/driftscan/internal/lists"
)

// Merge joins the reports of all shards of a scan, in any order, and runs the
// passes that need the whole estate. The outcome equals that of one scan. rules
// must be those of the shards, unless the shards had none.
//
// As with [Scanner.Scan], the report is never nil and the error is its Error. A
// shard that is missing, doubled or from another scan is such an error. The report
// then still holds what was found, and an error for each target that was missed.
//
// A single report that is not a shard is returned as it is, or with the rules
// applied if there are any.
func Merge(reports []*Report, rules Rules) (*Report, error) {
	out := &Report{Error: AsError(rules.Validate())}
	reports = slices.DeleteFunc(slices.Clone(reports), func(r *Report) bool { return r == nil })
	switch {
	case out.Error != nil || len(reports) == 0:
		out.StartedAt, out.FinishedAt = now(), now()
		out.Error = cmp.Or(out.Error, Errorf(ErrNotFound, "there is no report to merge"))
	case len(reports) == 1 && !reports[0].IsShard():
		if *out = *reports[0]; rules.digest() != "" {
			out.conclude(rules.compile(out.StartedAt))
		}
	default:
		out.join(reports, rules)
	}
	if out.Error != nil {
		return out, out.Error
	}
	return out, nil
}

func (r *Report) scope() *Scope { return cmp.Or(r.Scope, &Scope{}) }

func (r *Report) join(shards []*Report, rules Rules) {
	// Of two reports of one shard, the later counts.
	slices.SortStableFunc(shards, func(a, b *Report) int {
		return cmp.Or(a.scope().Shard.Index-b.scope().Shard.Index, b.StartedAt.Compare(a.StartedAt))
	})
	problems := mismatches(shards, rules)
	first := shards[0].scope()
	r.Scope = &Scope{Request: first.Request, Origin: first.Origin, Selector: first.Selector, Complete: len(problems) == 0, Targets: map[string][]string{}}
	r.StartedAt = slices.MinFunc(shards, func(a, b *Report) int { return a.StartedAt.Compare(b.StartedAt) }).StartedAt
	r.FinishedAt = slices.MaxFunc(shards, func(a, b *Report) int { return a.FinishedAt.Compare(b.FinishedAt) }).FinishedAt
	for _, shard := range shards {
		r.Scope.Narrowed = lists.Distinct(slices.Concat(r.Scope.Narrowed, shard.scope().Narrowed))
		r.Scope.Complete = r.Scope.Complete && shard.scope().Complete
		for engine, ids := range shard.scope().Targets {
			if !slices.Equal(ids, r.Scope.Targets[engine]) {
				r.Scope.Targets[engine] = lists.Distinct(slices.Concat(r.Scope.Targets[engine], ids))
			}
		}
	}
	r.Results = resultsOf(shards)
	r.Results = append(r.Results, r.missed(shards)...)
	r.conclude(rules.compile(r.StartedAt))
	r.Error = oneError(append(problems, errorsOf(shards)...))
	if r.Error == nil && len(r.Results) == 0 {
		r.Error = nothingFound(r.Scope.Selector)
	}
}

// listed returns the engine and id of the discovered target that gave the result.
func (r Result) listed() [2]string { return [2]string{r.Target.Engine, cmp.Or(r.PartOf, r.Target.ID)} }

// resultsOf takes each target from one report only. That also leaves one copy of
// the failures of listing, which every shard has.
func resultsOf(shards []*Report) (results []Result) {
	type key struct {
		target     [2]string
		discovered bool
	}
	from := map[key]int{}
	for i, shard := range shards {
		for _, result := range shard.Results {
			id := result.listed()
			k := key{id, shard.scope().holds(id[0], id[1])}
			if first, seen := from[k]; !seen || first == i {
				from[k], results = i, append(results, result)
			}
		}
	}
	return results
}

// missed returns a failure for each discovered target that no shard scanned.
func (r *Report) missed(shards []*Report) (failures []Result) {
	scanned := map[[2]string]bool{}
	for _, result := range r.Results {
		scanned[result.listed()] = true
	}
	for _, engine := range slices.Sorted(maps.Keys(r.Scope.Targets)) {
		for _, id := range r.Scope.Targets[engine] {
			// A selector can leave a target with no part to report.
			unselected := func(shard *Report) bool { return !shard.scope().Selector.IsZero() && shard.scope().holds(engine, id) }
			if !scanned[[2]string{engine, id}] && !slices.ContainsFunc(shards, unselected) {
				failures = append(failures, Result{Target: Target{Engine: engine, ID: id}, Error: Errorf(ErrNotFound, "no shard's report has this target")})
			}
		}
	}
	return failures
}
