package config

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/driftscan/driftscan/drift"
)

// fields maps each key of an object to what reads its value.
type fields map[string]func(ast.Node)

type member struct {
	key         string
	name, value ast.Node
}

// members returns a mapping's members, with those that it merges in.
func (d *decoder) members(n ast.Node) []member {
	d.depth++
	defer func() { d.depth-- }()
	resolved := d.resolve(n)
	mapping, ok := resolved.(*ast.MappingNode)
	if !ok {
		if resolved != nil {
			d.fail(n, "Write each as key: value, with a space after the colon.", "keys and values are expected here")
		}
		return nil
	}
	var own, merged []member
	for _, pair := range mapping.Values {
		if !pair.Key.IsMergeKey() {
			own = append(own, member{d.text(pair.Key), pair.Key, pair.Value})
			continue
		}
		for _, source := range d.list(pair.Value) {
			merged = append(merged, d.members(source)...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(own, merged...), func(m member) bool {
		defer func() { seen[m.key] = true }()
		return seen[m.key]
	})
}

func (d *decoder) object(n ast.Node, known fields) {
	for _, m := range d.members(n) {
		if read, ok := known[m.key]; ok {
			read(m.value)
		} else {
			d.fail(m.name, suggestion(m.key, slices.Sorted(maps.Keys(known))), fmt.Sprintf("unknown key %q", m.key))
		}
	}
}

func suggestion(word string, choices []string) string {
	distance := func(choice string) int { return levenshtein.Distance(strings.ToLower(word), choice, nil) }
	best := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	if distance(best) <= max(2, len(best)/3) {
		return fmt.Sprintf("Did you mean %q?", best)
	}
	return "Use one of these here: " + strings.Join(choices, ", ") + "."
}

// list takes a single item for a list of one.
func (d *decoder) list(n ast.Node) []ast.Node {
	switch node := d.resolve(n).(type) {
	case nil:
		return nil
	case *ast.SequenceNode:
		return node.Values
	}
	return []ast.Node{n}
}

// scalar returns a value as it is written, so that 1.10 and 007 stay what they are.
func scalar(n ast.Node) (string, bool) {
	switch n := n.(type) {
	case *ast.LiteralNode:
		return n.Value.Value, true
	case ast.ScalarNode:
		return n.GetToken().Value, true
	}
	return "", false
}

// text refuses an empty value, which would widen a rule or a scan.
func (d *decoder) text(n ast.Node) string {
	resolved := d.resolve(n)
	text, ok := scalar(resolved)
	if text = strings.TrimSpace(text); !ok && resolved != nil {
		d.fail(n, quoteHint, "a single value is expected here")
	} else if text == "" {
		d.fail(n, "Give it a value, or remove it.", "the value is empty")
	} else if len(text) > maxText {
		d.fail(n, "Check for a quote that is not closed.", "the value is longer than 64 KiB")
		return ""
	}
	return text
}

func (d *decoder) texts(n ast.Node) (texts []string) {
	for _, item := range d.list(n) {
		texts = append(texts, d.text(item))
	}
	return texts
}

func (d *decoder) oneOf(n ast.Node, choices ...string) string {
	text := d.text(n)
	if !slices.Contains(choices, strings.ToLower(text)) {
		d.fail(n, suggestion(text, choices), fmt.Sprintf("unknown value %q", text))
	}
	return strings.ToLower(text)
}

func (d *decoder) boolean(n ast.Node) bool {
	return slices.Contains([]string{"true", "yes", "on"}, d.oneOf(n, "true", "false", "yes", "no", "on", "off"))
}

// into returns a field that stores what read gives.
func into[T any](target *T, read func(ast.Node) T) func(ast.Node) {
	return func(n ast.Node) { *target = read(n) }
}

func (d *decoder) pairs(n ast.Node) map[string]string { return d.mapping(n, d.text) }

// settings are pairs whose values are kept exactly, and may be written as "".
func (d *decoder) settings(n ast.Node) map[string]string {
	return d.mapping(n, func(n ast.Node) string {
		if text, ok := scalar(d.resolve(n)); ok {
			return text
		}
		return d.text(n)
	})
}

func (d *decoder) mapping(n ast.Node, read func(ast.Node) string) map[string]string {
	pairs := map[string]string{}
	for _, m := range d.members(n) {
		pairs[m.key] = read(m.value)
	}
	return pairs
}

func (d *decoder) count(n ast.Node) int {
	text := d.text(n)
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 {
		d.fail(n, "Write a whole number above 0, or remove the key.", fmt.Sprintf("%q is not a count", text))
	}
	return count
}

func (d *decoder) rate(n ast.Node) float64 {
	text := d.text(n)
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || !(rate > 0) || math.IsInf(rate, 0) {
		d.fail(n, "Write a number above 0, such as 2.5, or remove the key.", fmt.Sprintf("%q is not a rate", text))
	}
	return rate
}

// selector also takes a list of conditions.
func (d *decoder) selector(n ast.Node) drift.Selector {
	s, err := drift.ParseSelector(strings.Join(d.texts(n), ","))
	if e := drift.AsError(err); e != nil {
		d.fail(n, e.Hint, e.Message)
	} else if s.IsZero() {
		d.fail(n, "Write conditions such as env!=dev, or remove the key.", "the selector is empty")
	}
	return s
}

// isBlank tells a key with nothing after it from one with null.
func isBlank(n ast.Node) bool { return n.GetToken().Type == token.ImplicitNullType }

// tree returns a JSON tree in which numbers are the text that was written.
func (d *decoder) tree(n ast.Node) any {
	d.depth++
	defer func() { d.depth-- }()
	switch node := d.resolve(n).(type) {
	case nil:
		return nil
	case *ast.BoolNode:
		return node.Value
	case *ast.SequenceNode:
		list := make([]any, len(node.Values))
		for i, item := range node.Values {
			list[i] = d.tree(item)
		}
		return list
	case *ast.MappingNode:
		object := map[string]any{}
		for _, m := range d.members(node) {
			object[m.key] = d.tree(m.value)
		}
		return object
	default:
		text, _ := scalar(node)
		return text
	}
}
