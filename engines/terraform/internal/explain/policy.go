package explain

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/internal/attrpath"
	"github.com/driftscan/driftscan/internal/jsontree"
	"github.com/driftscan/driftscan/internal/lists"
)

// maxGrants bounds what one statement is multiplied out to. A larger one is
// compared as it stands.
const maxGrants = 4096

// policyMeaning returns text that is equal for policies that allow and deny the
// same: order, grouping, statement ids and the spellings that IAM ignores aside.
// It does not reason about wildcards.
func policyMeaning(document attrs, source string) string {
	var all []string
	for _, statement := range list(document["Statement"]) {
		all = append(all, grantsOf(statement)...)
	}
	rest := without(document, "Statement", "Id", "Version")
	if strings.Contains(source, "${") { // the version decides whether that is a variable
		rest["Version"] = document["Version"]
	}
	return diff.Key(rest) + strings.Join(lists.Distinct(all), "\n")
}

// grantsOf returns one line for each principal, action and resource of a statement.
func grantsOf(statement any) []string {
	s, ok := statement.(attrs)
	if !ok {
		return []string{diff.Key(statement)}
	}
	var fixed []string
	var factors [][]string
	size := 1
	for _, name := range slices.Sorted(maps.Keys(s)) {
		var values []string
		switch strings.TrimPrefix(name, "Not") {
		case "Sid":
			continue
		case "Action":
			values = spelt(s[name], strings.ToLower)
		case "Resource":
			values = spelt(s[name], func(s string) string { return s })
		case "Principal":
			values = principals(s[name])
		case "Condition":
			if values = conditions(s[name]); len(values) == 0 {
				continue
			}
		default:
			values = []string{diff.Key(s[name])}
		}
		// A list of exceptions or of conditions holds only as a whole.
		isFactor := name == "Action" || name == "Resource" || name == "Principal"
		if !isFactor || len(values) == 0 || size*len(values) > maxGrants {
			values = []string{strings.Join(values, ",")}
		}
		fixed, factors, size = append(fixed, strconv.Quote(name)), append(factors, values), size*len(values)
	}
	lines := []string{strings.Join(fixed, ",")}
	for _, values := range factors {
		next := make([]string, 0, len(lines)*len(values))
		for _, line := range lines {
			for _, value := range values {
				next = append(next, line+";"+value)
			}
		}
		lines = next
	}
	return lines
}

// spelt returns a scalar, or the scalars of a list, as a set of quoted strings.
func spelt(node any, spell func(string) string) []string {
	elements, isList := node.([]any)
	if !isList {
		elements = []any{node}
	}
	values := make([]string, len(elements))
	for i, element := range elements {
		if values[i] = diff.Key(element); text(element) != "" {
			values[i] = strconv.Quote(spell(text(element)))
		}
	}
	return lists.Distinct(values)
}

var accountRoot = regexp.MustCompile(`^arn:aws[a-z-]*:iam::(\d{12}):root$`)

func principals(node any) []string {
	byKind, ok := node.(attrs)
	if !ok {
		byKind = attrs{"AWS": node}
	}
	var all []string
	for kind, members := range byKind {
		for _, name := range spelt(members, func(s string) string { return accountRoot.ReplaceAllString(s, "$1") }) {
			all = append(all, strconv.Quote(kind)+name)
		}
	}
	return lists.Distinct(all)
}

func conditions(node any) []string {
	byOperator, ok := node.(attrs)
	if !ok && !diff.IsEmpty(node) {
		return []string{diff.Key(node)}
	}
	var all []string
	for operator, tests := range byOperator {
		byKey, ok := tests.(attrs)
		if !ok {
			all = append(all, strconv.Quote(operator)+diff.Key(tests))
		}
		for key, values := range byKey {
			wanted := strings.Join(spelt(values, func(s string) string { return s }), "|")
			all = append(all, strconv.Quote(operator)+strconv.Quote(strings.ToLower(key))+wanted)
		}
	}
	return lists.Distinct(all)
}

// narrowed returns the statements in which two policies differ, if they also
// have some in common, and otherwise the difference as it is.
func narrowed(d drift.Difference, mask diff.Mask) []drift.Difference {
	whole := []drift.Difference{d}
	if d.Kind != drift.NotEqual || mask.Any() || !documentName.MatchString(lastName(d.Path)) || inFreeMap(d.Path) {
		return whole
	}
	was, is := sides(d)
	before, _ := jsontree.Object(text(was))
	after, _ := jsontree.Object(text(is))
	removed, added := statementsMissing(before, after), statementsMissing(after, before)
	if len(added) == len(list(after["Statement"])) || len(added)+len(removed) == 0 || text(before["Version"]) != text(after["Version"]) {
		return whole
	}
	var parts []drift.Difference
	path := attrpath.Key(d.Path, "Statement")
	for _, statement := range removed {
		parts = append(parts, diff.Removed(path, statement, mask))
	}
	for _, statement := range added {
		parts = append(parts, diff.Added(path, statement, mask))
	}
	return parts
}

// statementsMissing returns the statements of one policy that say something the other does not.
func statementsMissing(from, other attrs) []any {
	known := map[string]bool{}
	for _, statement := range list(other["Statement"]) {
		for _, grant := range grantsOf(statement) {
			known[grant] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(list(from["Statement"])), func(statement any) bool {
		return !slices.ContainsFunc(grantsOf(statement), func(grant string) bool { return !known[grant] })
	})
}
