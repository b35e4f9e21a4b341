package drift

import "slices"

// Withhold returns a copy of the report that shows only what default disclosure
// shows, also if [Scanner.ShowValues] was set or the report was decoded. Whatever
// is stored or sent on should pass through it.
func (r *Report) Withhold() *Report {
	out := *r
	out.Results = slices.Clone(r.Results)
	for i := range out.Results {
		resources := slices.Clone(out.Results[i].Resources)
		for j := range resources {
			resources[j].Differences = disclosed(resources[j].Differences, false)
			resources[j].Suppressed = disclosed(resources[j].Suppressed, false)
		}
		out.Results[i].Resources = resources
	}
	return &out
}
