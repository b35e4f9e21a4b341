package report

import (
	"maps"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/attrpath"
)

// Two lists or objects that are longer than this together are compared part by
// part, since nobody finds the one changed word in two policies.
const maxSideBySide = 60

// A change is one line of a difference. A side that is absent is empty.
type change struct {
	path     string
	from, to string
	isRule   bool
}

func changesOf(d drift.Difference, withheld []string) []change {
	expected, hasExpected := d.Expected.Shown()
	actual, hasActual := d.Actual.Shown()
	switch {
	case hasExpected && hasActual:
		if changes := compare(d.Path, expected, actual, withheld); len(changes) > 0 {
			return changes
		}
		return []change{replaced(d.Path, expected, actual)}
	case hasActual && d.Expected.IsZero():
		return added(d.Path, actual)
	case hasExpected && d.Actual.IsZero():
		return removed(d.Path, expected)
	}
	return []change{{path: d.Path, from: sideText(d.Expected), to: sideText(d.Actual)}}
}

func sideText(v drift.Value) string {
	if shown, ok := v.Shown(); ok {
		return literal(shown)
	}
	if v.IsZero() {
		return ""
	}
	return drift.Withheld
}

// added gives each rule of a list of rules its own line.
func added(path string, node any) []change {
	if text, ok := ruleText(path, node); ok {
		return []change{{path: path, to: text, isRule: true}}
	}
	list, _ := node.([]any)
	if len(list) == 0 || directionOf(path) == "" {
		return []change{{path: path, to: brief(node)}}
	}
	var changes []change
	for _, element := range list {
		changes = append(changes, added(path, element)...)
	}
	return changes
}

func removed(path string, node any) []change {
	changes := added(path, node)
	for i := range changes {
		changes[i].from, changes[i].to = changes[i].to, ""
	}
	return changes
}

func replaced(path string, from, to any) change {
	fromRule, fromOK := ruleText(path, from)
	toRule, toOK := ruleText(path, to)
	if fromOK && toOK && fromRule != toRule {
		return change{path, fromRule, toRule, true}
	}
	return change{path: path, from: literal(from), to: literal(to)}
}

// compare returns the visible changes between two values.
func compare(path string, from, to any, withheld []string) []change {
	whole := replaced(path, from, to)
	if whole.from == whole.to {
		return nil
	}
	if whole.isRule || len(whole.from)+len(whole.to) <= maxSideBySide && len(withheld) == 0 {
		return []change{whole}
	}
	var changes []change
	switch from := from.(type) {
	case map[string]any:
		if to, ok := to.(map[string]any); ok {
			changes = compareObjects(path, from, to, withheld)
		}
	case []any:
		if to, ok := to.([]any); ok {
			changes = compareLists(path, from, to)
		}
	}
	if len(changes) == 0 {
		return []change{whole}
	}
	return changes
}

func compareObjects(path string, from, to map[string]any, withheld []string) []change {
	both := maps.Clone(from)
	maps.Copy(both, to)
	var changes []change
	for _, key := range slices.Sorted(maps.Keys(both)) {
		at := attrpath.Key(path, key)
		_, isWithheld := slices.BinarySearch(withheld, at)
		before, inFrom := from[key]
		after, inTo := to[key]
		switch {
		case inFrom && inTo:
			changes = append(changes, compare(at, before, after, withheld)...)
		case isWithheld && inFrom:
			changes = append(changes, change{path: at, from: literal(before), to: drift.Withheld})
		case isWithheld:
			changes = append(changes, change{path: at, from: drift.Withheld, to: literal(after)})
		case inFrom:
			changes = append(changes, removed(at, before)...)
		default:
			changes = append(changes, added(at, after)...)
		}
	}
	return changes
}

// compareLists returns the elements that only one list has, which is none if
// only their order differs.
func compareLists(path string, from, to []any) []change {
	surplus := map[string]int{}
	for _, element := range from {
		surplus[literal(element)]++
	}
	for _, element := range to {
		surplus[literal(element)]--
	}
	var changes []change
	for _, element := range from {
		if text := literal(element); surplus[text] > 0 {
			surplus[text]--
			changes = append(changes, removed(path, element)...)
		}
	}
	for _, element := range to {
		if text := literal(element); surplus[text] < 0 {
			surplus[text]++
			changes = append(changes, added(path, element)...)
		}
	}
	return changes
}
