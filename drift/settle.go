package drift

import "slices"

// settled enforces the rules of the records on what an engine returned, so
// that a careless engine cannot look clean: every failure ends up as the Error
// of a result, and every record has a known status.
func settled(target Target, results []Result, err error) []Result {
	results = slices.Clone(results)
	e := AsError(err)
	if len(results) == 0 && e == nil {
		e = Errorf(ErrInternal, "the engine returned neither a result nor an error")
	}
	hasError := func(r Result) bool { return r.Error != nil }
	if e != nil && !slices.ContainsFunc(results, hasError) {
		if len(results) == 0 {
			results = []Result{{Target: target}}
		}
		// The engine did not say which part failed.
		own := slices.IndexFunc(results, func(r Result) bool { return r.Target.ID == target.ID })
		results[max(own, 0)].Error = e
	}
	for i := range results {
		settle(&results[i], target)
	}
	return results
}

func settle(result *Result, target Target) {
	if result.Target.ID == "" {
		result.Target = target
	}
	result.Target.Engine = target.Engine
	if result.PartOf = ""; result.Target.ID != target.ID {
		result.PartOf = target.ID
	}
	result.Resources = slices.Clone(result.Resources)
	failed := 0
	for i := range result.Resources {
		res := &result.Resources[i]
		if res.Status == InSync && len(res.Differences) > 0 {
			res.Status = Modified
		}
		if res.Status != InSync && !res.Status.Drifted() {
			if res.Status != NotChecked || res.Reason == "" {
				res.Reason = ReasonReadFailed
			}
			res.Status = NotChecked
		}
		if res.Failed() {
			failed++
		}
	}
	if failed > 0 && result.Error == nil {
		result.Error = Errorf(ErrRead, "%d of %d resources could not be read", failed, len(result.Resources))
	}
}
