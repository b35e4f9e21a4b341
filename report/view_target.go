package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// A target is a result with its resources sorted for reading.
type target struct {
	*drift.Result
	verdict drift.Verdict
	drifted []*drift.Resource // worst first
	unread  []*drift.Resource
	noted   []*drift.Resource // in sync, with notes
	ignored []ignoredDrift
	// blindSpots are those of its inventory, unless another target tells them.
	blindSpots []string
}

func worstFirst(results []drift.Result) []target {
	targets := make([]target, len(results))
	for i := range results {
		t := target{Result: &results[i], verdict: results[i].Status(), ignored: ignoredIn(&results[i])}
		for j := range t.Resources {
			switch res := &t.Resources[j]; {
			case res.Status.Drifted():
				t.drifted = append(t.drifted, res)
			case res.Status != drift.InSync:
				t.unread = append(t.unread, res)
			case len(res.Notes) > 0:
				t.noted = append(t.noted, res)
			}
		}
		slices.SortStableFunc(t.drifted, func(a, b *drift.Resource) int { return b.Severity.Rank() - a.Severity.Rank() })
		targets[i] = t
	}
	slices.SortStableFunc(targets, func(a, b target) int { return b.rank() - a.rank() })
	tellBlindSpots(targets)
	return targets
}

func (t target) rank() int {
	switch t.verdict {
	case drift.VerdictDrifted:
		if len(t.drifted) == 0 { // it has only planned changes
			return 3 + drift.Medium.Rank()
		}
		return 3 + t.drifted[0].Severity.Rank()
	case drift.VerdictUnknown:
		return 2
	case drift.VerdictNotChecked:
		if t.Inventory != nil {
			return -1
		}
		return 1
	}
	return 0
}

// A likeness is equal for targets that have only the same error to show, as
// when credentials expire.
type likeness struct {
	unique                *drift.Result
	kind                  drift.ErrorKind
	engine, message, hint string
}

func (t target) likeness() likeness {
	if t.Error == nil || len(t.Resources)+len(t.Notes)+t.Changes > 0 {
		return likeness{unique: t.Result}
	}
	return likeness{nil, t.Error.Kind, t.Target.Engine, strings.TrimPrefix(t.Error.Message, t.Target.ID+": "), t.Error.Hint}
}

// hasPlan reports whether there is a kept plan to point to. Drift that was
// ignored or explained needs none.
func (t target) hasPlan() bool { return t.Plan != "" && t.verdict == drift.VerdictDrifted }

// isBrief reports whether the target takes a single line.
func (t target) isBrief() bool {
	return t.Error == nil && len(t.inventoryRemarks())+len(t.drifted)+len(t.unread)+len(t.noted)+len(t.ignored)+len(t.Notes) == 0 && !t.hasPlan()
}

func targetName(t drift.Target) string {
	workspace := t.Labels["workspace"]
	if root, ok := strings.CutSuffix(t.ID, "#"+workspace); ok && workspace != "" {
		return root + " (" + workspace + ")"
	}
	return cmp.Or(t.ID, t.Engine)
}

// An ignoredDrift is one difference that a rule accepts.
type ignoredDrift struct{ what, why string }

func ignoredIn(result *drift.Result) (all []ignoredDrift) {
	for i := range result.Resources {
		res := &result.Resources[i]
		for _, d := range res.Suppressed {
			if d.Ignored {
				all = append(all, ignoredDrift{strings.TrimSpace(res.Address + " " + cmp.Or(d.Path, wholeResource(res, d))), d.Why})
			}
		}
	}
	return slices.Compact(all)
}

// muted returns one entry for each rule that accepts some of the target's drift.
func (t target) muted() (entries []ignoredDrift) {
	for _, group := range grouped(t.ignored, func(d ignoredDrift) string { return d.why }) {
		names := make([]string, len(group))
		for i, d := range group {
			names[i] = d.what
		}
		entries = append(entries, ignoredDrift{someOf(names), group[0].why})
	}
	return entries
}

func (t target) otherChangesText() string {
	return safetext.Inert(fmt.Sprintf("%s has %s without a drifted resource", targetName(t.Target), plural(t.OtherChanges(), "planned change")))
}

// A finding is a drifted resource with its target.
type finding struct {
	target *target
	*drift.Resource
}

// findingsIn returns the drift of all targets, the worst first.
func findingsIn(targets []target) (all []finding) {
	for i := range targets {
		for _, res := range targets[i].drifted {
			all = append(all, finding{&targets[i], res})
		}
	}
	slices.SortStableFunc(all, func(a, b finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	return all
}
