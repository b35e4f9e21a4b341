package history

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/drift"
)

// Annotate returns a copy of the report with notes that say since when each
// finding has been open, what has ended, and why a state cannot be trusted.
// Its statuses, and so its exit code, are the same.
func (c *Changes) Annotate(rep *drift.Report) *drift.Report { return c.annotate(rep, false) }

// Estate is like [Changes.Annotate], and also puts into the report the findings
// of the targets and resources that its scan did not look at. Given the run's
// own report, it shows all that the history knew, in any format.
func (c *Changes) Estate(rep *drift.Report) *drift.Report { return c.annotate(rep, true) }

func (c *Changes) annotate(rep *drift.Report, whole bool) *drift.Report {
	out := *rep
	out.Results = slices.Clone(rep.Results)
	index := make(map[string]int, len(out.Results))
	for i, result := range out.Results {
		index[targetKey(result.Target)] = i
	}
	for _, t := range c.Targets {
		i, scanned := index[targetKey(t.Target)]
		isScan := t.Target.Engine == "" && t.Target.ID == ScanID
		switch {
		case scanned:
			annotateResult(&out.Results[i], t.Findings, whole)
		case whole && (!isScan || rep.Error == nil) && (t.HasOpen() || t.HasNews()):
			result := drift.Result{Target: t.Target, Notes: []string{"Last scanned " + formatTime(t.ScannedAt) + "."}}
			annotateResult(&result, t.Findings, whole)
			out.Results = append(out.Results, result)
		}
	}
	slices.SortStableFunc(out.Results, func(a, b drift.Result) int { return a.Target.Compare(b.Target) })
	return &out
}

func annotateResult(result *drift.Result, findings []Finding, whole bool) {
	result.Resources, result.Notes = slices.Clone(result.Resources), slices.Clip(result.Notes)
	index := make(map[string]int, len(result.Resources))
	for i, res := range result.Resources {
		index[res.Address] = i
	}
	for _, f := range findings {
		if f.Kind != KindDrift || !f.lasts() || f.Resource == nil {
			if f.lasts() || f.News {
				result.Notes = append(result.Notes, f.Describe())
			}
			if whole && f.lasts() && result.Error == nil {
				result.Error = f.Error
			}
			if whole && f.lasts() && result.Mode != f.Mode {
				result.Changes += f.Changes
			}
			continue
		}
		i, known := index[f.Resource.Address]
		if !known && !whole {
			continue
		} else if !known {
			i, index[f.Resource.Address] = len(result.Resources), len(result.Resources)
			result.Resources = append(result.Resources, drift.Resource{})
		}
		res := &result.Resources[i]
		seen := res.Status.Drifted() && f.Mode == result.Mode
		note := f.since()
		switch {
		case seen:
		case res.Status.Drifted(), !whole && f.Mode != result.Mode:
			continue
		default:
			note += " Last seen " + formatTime(f.LastSeen) + "."
			if whole {
				*res = *f.Resource
			}
		}
		res.Notes = append(slices.Clip(res.Notes), note)
	}
}

func (f Finding) since() string {
	word := map[Status]string{New: "New", Changed: "Changed, and open"}[f.Status]
	if word == "" {
		word = "Open"
	}
	return word + " since " + formatTime(f.Since) + "."
}

// Describe says in a sentence or two what the finding is and what became of it.
// It holds names from the cloud as they are, so escape it for its destination.
func (f Finding) Describe() string {
	var subject string
	switch {
	case f.Kind == KindState:
		return fmt.Sprintf("The state cannot be trusted (high, %s). %s", formatTime(f.Since), f.Message)
	case f.Resource != nil:
		subject = f.Resource.Address
	case f.Error != nil:
		subject = fmt.Sprintf("The failure (%s)", f.Error.Kind)
	default:
		subject = "The plan's other changes"
	}
	switch {
	case f.Status.Open():
		return subject + ": " + f.since()
	case f.Status == Ignored:
		return subject + ": ignored by a rule. First seen " + formatTime(f.Since) + "."
	}
	return fmt.Sprintf("%s: %s, after being seen from %s to %s. %s", subject, f.Status, formatTime(f.Since), formatTime(f.LastSeen), f.Message)
}
