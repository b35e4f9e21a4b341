package drift

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/attrpath"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// disclosed returns the differences with the parts of their values that may be
// shown made visible. With showValues, only sensitive parts stay withheld.
func disclosed(diffs []Difference, showValues bool) []Difference {
	diffs = slices.Clone(diffs)
	for i, d := range diffs {
		at := placeOf(d.Path)
		// What replaces a secret is a secret, whether or not it is marked.
		if d.Expected.isSensitive() || d.Actual.isSensitive() {
			d.Expected, d.Actual = d.Expected.asSensitive(), d.Actual.asSensitive()
		}
		diffs[i].Expected = d.Expected.disclosed(d.Path, at, showValues)
		diffs[i].Actual = d.Actual.disclosed(d.Path, at, showValues)
	}
	return diffs
}

// isSensitive reports whether marks withhold the value as a whole.
func (v Value) isSensitive() bool {
	raw := v.content().raw
	_, isObject := raw.(map[string]any)
	return !isObject && holdsSensitive(raw)
}

func (v Value) asSensitive() Value {
	if c := v.content(); c.hasRaw {
		return content{raw: sensitive{c.raw}, hasRaw: true}.value()
	}
	return v
}

func (v Value) disclosed(path string, at place, showValues bool) Value {
	c := v.content()
	d, node := discloser{showValues: showValues}, c.raw
	if !c.hasRaw {
		if !c.isShown {
			return v
		}
		// What is left of a decoded value may have been shown by ShowValues.
		d.withheld, node = slices.Clone(c.withheld), c.shown
	}
	c.shown, c.isShown = d.show(node, path, at)
	c.withheld = d.withheld
	return c.value()
}

// A discloser applies the allow-list to one value, leaf by leaf.
type discloser struct {
	showValues bool
	withheld   []string
}

func (d *discloser) show(node any, path string, at place) (any, bool) {
	switch node := node.(type) {
	case nil:
		return nil, true
	case sensitive:
		return nil, false
	case []any:
		return d.showList(node, path, at)
	case map[string]any:
		// A decoded report has an object where a policy was kept in a string.
		if hasStatements(node) {
			return d.showPolicy(node, path, at)
		}
		return d.showObject(node, path, at)
	case string:
		if policy, ok := parsePolicy(node); ok {
			return d.showPolicy(policy, path, at)
		}
		if !d.showValues && (at.secret || !at.allows(node)) || hasCredentialShape(node) {
			return nil, false
		}
	}
	if at.secret && !d.showValues {
		return nil, false
	}
	return node, true
}

func (d *discloser) showPolicy(policy map[string]any, path string, at place) (any, bool) {
	if at.secret && !d.showValues {
		return nil, false
	}
	return d.showObject(policy, path, place{})
}

func (d *discloser) showList(list []any, path string, at place) (any, bool) {
	// Marks on a list go by position, and an out-of-band insert moves the
	// secret to a position without one.
	if holdsSensitive(list) {
		return nil, false
	}
	shown := make([]any, 0, len(list))
	before := len(d.withheld)
	for i, element := range list {
		elementPath := attrpath.Index(path, i)
		if node, ok := d.show(element, elementPath, at.element()); ok {
			shown = append(shown, node)
		} else {
			d.withheld = append(d.withheld, elementPath)
		}
	}
	if len(shown) == 0 && len(list) > 0 {
		d.withheld = d.withheld[:before]
		return nil, false
	}
	return shown, true
}

func (d *discloser) showObject(object map[string]any, path string, at place) (any, bool) {
	for key := range object {
		if hasCredentialShape(key) {
			return nil, false
		}
	}
	shown := make(map[string]any, len(object))
	for key, member := range object {
		memberPath := attrpath.Key(path, key)
		if node, ok := d.show(member, memberPath, at.memberOf(object, key)); ok {
			shown[key] = node
		} else {
			d.withheld = append(d.withheld, memberPath)
		}
	}
	return shown, true
}

func holdsSensitive(node any) bool {
	switch node := node.(type) {
	case sensitive:
		return true
	case []any:
		return slices.ContainsFunc(node, holdsSensitive)
	case map[string]any:
		for _, member := range node {
			if holdsSensitive(member) {
				return true
			}
		}
	}
	return false
}

// parsePolicy opens an AWS or Google Cloud policy that is kept in a string, so
// that it can be shown part by part.
func parsePolicy(text string) (map[string]any, bool) {
	if !strings.Contains(text, `"Statement"`) && !strings.Contains(text, `"bindings"`) {
		return nil, false
	}
	policy, ok := jsontree.Object(text)
	return policy, ok && hasStatements(policy)
}

func hasStatements(object map[string]any) bool {
	return slices.ContainsFunc([]any{object["Statement"], object["bindings"]}, func(node any) bool {
		_, isText := node.(string)
		return node != nil && !isText
	})
}
