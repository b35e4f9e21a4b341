package drift

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/attrpath"
)

// Severity ranks drift by the harm it can do.
type Severity string

// The severities, from least to most.
const (
	Low    Severity = "low"
	Medium Severity = "medium"
	High   Severity = "high"
)

// Rank orders severities: 1 for Low to 3 for High, and 0 for anything else.
func (s Severity) Rank() int {
	switch s {
	case Low:
		return 1
	case Medium:
		return 2
	case High:
		return 3
	}
	return 0
}

// A SeverityRule extends the built-in table. Only a rule with a Path changes
// the severity of tags and descriptions, which is low on any type.
type SeverityRule struct {
	Match
	Severity Severity
	// Source says where the rule is written, such as driftscan.yaml:12.
	Source string
}

func (r SeverityRule) validate() *Error {
	switch {
	case r.String() == "":
		return Errorf(ErrConfiguration, "the rule would rank everything").
			WithHint("Give it an engine, target, labels, type, address or path.")
	case r.Severity.Rank() == 0:
		return Errorf(ErrConfiguration, "the rule needs a severity").WithHint("Use low, medium or high.")
	}
	return nil
}

// A rater is a compiled SeverityRule.
type rater struct {
	matcher
	severity Severity
}

// severityOf returns the severity of a drifted resource's worst difference.
func severityOf(res *Resource, raters []rater) Severity {
	diffs := res.Differences
	if res.Status == Deleted || len(diffs) == 0 {
		diffs = []Difference{{}}
	}
	raters = slices.DeleteFunc(slices.Clone(raters), func(r rater) bool { return !r.fitsResource(res) })
	redescribed := redescribedIn(diffs)
	worst := Low
	for i, d := range diffs {
		if s := rate(res, d, redescribed[i] || cosmeticPath.MatchString(d.Path), raters); s.Rank() > worst.Rank() {
			worst = s
		}
	}
	return worst
}

func rate(res *Resource, d Difference, isCosmetic bool, raters []rater) Severity {
	for _, r := range raters {
		if r.path == nil && !isCosmetic || r.path != nil && r.fitsPath(pathNames(d)) {
			return r.severity
		}
	}
	isHigh := func(step attrpath.Step) bool { return highAttributes[parseName(step.Key).whole] }
	switch {
	case isCosmetic:
		return Low
	case highTypes.MatchString(res.Type), res.Status == Deleted && dataStores.MatchString(res.Type),
		slices.ContainsFunc(attrpath.Split(d.Path), isHigh):
		return High
	}
	return Medium
}

// redescribedIn finds the elements of a set whose description alone changed.
// Each such change comes as one element removed and another added.
func redescribedIn(diffs []Difference) map[int]bool {
	byRest := map[string][]int{}
	for i, d := range diffs {
		side := d.Actual
		if d.Kind == Remove {
			side = d.Expected
		}
		c := side.content()
		if element, ok := c.shown.(map[string]any); ok && d.Kind != NotEqual && len(c.withheld) == 0 {
			element = maps.Clone(element)
			maps.DeleteFunc(element, func(key string, _ any) bool { return strings.EqualFold(key, "description") })
			rest, _ := json.Marshal(element) // it is a JSON tree
			key := strings.TrimRight(d.Path, "0123456789") + string(rest)
			byRest[key] = append(byRest[key], i)
		}
	}
	found := map[int]bool{}
	for _, pair := range byRest {
		if len(pair) == 2 && diffs[pair[0]].Kind != diffs[pair[1]].Kind {
			found[pair[0]], found[pair[1]] = true, true
		}
	}
	return found
}
