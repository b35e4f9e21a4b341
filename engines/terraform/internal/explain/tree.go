package explain

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/internal/lists"
)

// attrs is an object of a JSON tree: a resource's attributes, or a block's.
type attrs = map[string]any

var words = strings.Fields

// list returns the elements of a list, nothing for an empty value, and any
// other value as its own only element.
func list(node any) []any {
	if elements, ok := node.([]any); ok || diff.IsEmpty(node) {
		return elements
	}
	return []any{node}
}

// at returns what is under a dotted path, looking through lists.
func at(node any, path string) []any {
	nodes := list(node)
	for name := range strings.SplitSeq(path, ".") {
		var next []any
		for _, node := range nodes {
			object, _ := node.(attrs)
			next = append(next, list(object[name])...)
		}
		nodes = next
	}
	return nodes
}

// text spells a scalar, and is "" for anything else.
func text(node any) string {
	switch node := node.(type) {
	case string:
		return node
	case json.Number:
		return node.String()
	case bool:
		return strconv.FormatBool(node)
	}
	return ""
}

// texts returns the scalars under any of the paths, which spaces separate.
func texts(node any, paths string) []string {
	var found []string
	for path := range strings.FieldsSeq(paths) {
		for _, leaf := range at(node, path) {
			if s := text(leaf); s != "" {
				found = append(found, s)
			}
		}
	}
	return lists.Distinct(found)
}

// integer is 0 for what is not a whole number.
func integer(node any) int64 {
	n, _ := strconv.ParseInt(text(node), 10, 64)
	return n
}

// isZero reports whether node is empty, false or 0.
func isZero(node any) bool {
	return diff.IsEmpty(node) || node == false || node == json.Number("0")
}

// leaves returns the strings and numbers in a tree that are not zero.
func leaves(node any) []string {
	var found []string
	switch node := node.(type) {
	case []any:
		for _, element := range node {
			found = append(found, leaves(element)...)
		}
	case attrs:
		for _, member := range node {
			found = append(found, leaves(member)...)
		}
	case string, json.Number:
		if !isZero(node) {
			found = append(found, text(node))
		}
	}
	return found
}

// without returns a copy of an object that lacks some members and the empty ones.
func without(object attrs, names ...string) attrs {
	rest := make(attrs, len(object))
	for name, member := range object {
		if !diff.IsEmpty(member) && !slices.Contains(names, name) {
			rest[name] = member
		}
	}
	return rest
}

func sides(d drift.Difference) (before, after any) {
	before, _ = d.Expected.Raw()
	after, _ = d.Actual.Raw()
	return before, after
}

// first returns the first scalar under a path, or "".
func first(node any, path string) string {
	for _, leaf := range at(node, path) {
		return text(leaf)
	}
	return ""
}
