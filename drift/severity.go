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

// A rater ranks by rules, and then by the table. It remembers the table's answers,
// since an estate has few types and paths, and so serves one goroutine.
type rater struct {
	rules                                           []SeverityRule
	isCosmetic, isHighPath, isHighType, isDataStore func(string) bool
}

func newRater(rules []SeverityRule) *rater {
	return &rater{
		rules, remembered(cosmeticPath.MatchString), remembered(hasHighAttribute),
		remembered(highTypes.MatchString), remembered(dataStores.MatchString),
	}
}

func hasHighAttribute(path string) bool {
	return slices.ContainsFunc(attrpath.Split(path), func(step attrpath.Step) bool { return highAttributes[parseName(step.Key).whole] })
}

// severityOf returns the severity of a drifted resource's worst difference. s has
// the rater's rules, in the resource's target.
func (r *rater) severityOf(res *Resource, s *sifter) Severity {
	diffs := res.Differences
	if res.Status == Deleted || len(diffs) == 0 {
		diffs = []Difference{{}}
	}
	fitting, redescribed, worst := s.fitting(res), redescribedIn(diffs), Low
	for i, d := range diffs {
		isCosmetic := redescribed[i] || r.isCosmetic(d.Path)
		first := slices.IndexFunc(fitting, func(j int) bool {
			m := s.rules[j]
			return m.path == nil && !isCosmetic || m.path != nil && m.fitsPath(pathNames(d))
		})
		severity := Medium
		switch {
		case first >= 0:
			severity = r.rules[fitting[first]].Severity
		case isCosmetic:
			severity = Low
		case r.isHighType(res.Type), res.Status == Deleted && r.isDataStore(res.Type), r.isHighPath(d.Path):
			severity = High
		}
		if severity.Rank() > worst.Rank() {
			worst = severity
		}
	}
	return worst
}

// redescribedIn finds the elements of a set whose description alone changed.
// Each such change comes as one element removed and another added.
func redescribedIn(diffs []Difference) map[int]bool {
	if !slices.ContainsFunc(diffs, func(d Difference) bool { return d.Kind == Remove }) {
		return nil
	}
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
