package cloudformation

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// A change is a difference before its values are sealed. A nil side is absent.
type change struct {
	path             string
	kind             drift.DifferenceKind
	expected, actual any
	secret           bool
}

// differences converts a row's differences. isSecret is asked about each, with
// the keys of its path and the text of its values.
func differences(row *types.StackResourceDrift, isSecret func(keys []string, texts ...string) bool) []drift.Difference {
	declared, _ := jsontree.Object(aws.ToString(row.ExpectedProperties))
	var changes []*change
	tags := map[string]*change{}
	for _, d := range row.PropertyDifferences {
		path, expected, actual := aws.ToString(d.PropertyPath), aws.ToString(d.ExpectedValue), aws.ToString(d.ActualValue)
		if path == "" || path == "/" {
			// These values would be the whole property documents.
			changes = append(changes, &change{"/", drift.NotEqual, drift.Withheld, drift.Withheld, true})
			continue
		}
		keys := strings.Split(strings.TrimPrefix(path, "/"), "/")
		c := &change{path, drift.NotEqual, parseValue(expected), parseValue(actual), isSecret(keys, expected, actual)}
		// An absent side reads "null", and so does the string.
		switch d.DifferenceType {
		case types.DifferenceTypeAdd:
			c.kind, c.expected = drift.Add, nil
		case types.DifferenceTypeRemove:
			c.kind, c.actual = drift.Remove, nil
		}

		key, ok := tagKey(declared, keys, c.kind, expected)
		if !ok {
			changes = append(changes, c)
			continue
		}
		// Disclosure judges a tag by its key, so the key has to come along.
		member := keys[len(keys)-1]
		tagPath := strings.TrimSuffix(path, "/"+member)
		if tags[tagPath] == nil {
			tags[tagPath] = &change{tagPath, drift.NotEqual, map[string]any{"Key": key}, map[string]any{"Key": key}, false}
			changes = append(changes, tags[tagPath])
		}
		tag := tags[tagPath]
		tag.secret = tag.secret || c.secret
		setMember(tag.expected, member, c.expected, expected)
		setMember(tag.actual, member, c.actual, actual)
	}

	var diffs []drift.Difference
	for _, c := range changes {
		diffs = append(diffs, drift.Difference{Path: c.path, Kind: c.kind, Expected: c.seal(c.expected), Actual: c.seal(c.actual)})
	}
	slices.SortStableFunc(diffs, func(a, b drift.Difference) int { return strings.Compare(a.Path, b.Path) })
	return diffs
}

func (c *change) seal(side any) drift.Value {
	switch {
	case side == nil:
		return drift.Value{}
	case c.secret:
		return drift.Sensitive(side)
	}
	return drift.ValueOf(side)
}

// parseValue undoes the wire's form, in which every value is text and a string
// has no quotes.
func parseValue(text string) any {
	var v any
	if jsontree.Unmarshal([]byte(text), &v) != nil {
		return text
	}
	switch v.(type) {
	case map[string]any, []any:
		return v
	case nil, string:
		return text
	}
	if strings.TrimSpace(text) != text {
		return text
	}
	return v
}

// tagKey returns the key of the tag that a path leads into. An index is good
// only for the expected side, and is trusted only if the value there agrees.
func tagKey(declared map[string]any, keys []string, kind drift.DifferenceKind, expected string) (string, bool) {
	n := len(keys)
	if n < 3 || !strings.HasSuffix(keys[n-3], "Tags") {
		return "", false
	}
	var node any = declared
	for _, key := range keys[:n-1] {
		switch parent := node.(type) {
		case map[string]any:
			node = parent[key]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i < 0 || i >= len(parent) {
				return "", false
			}
			node = parent[i]
		default:
			return "", false
		}
	}
	tag, _ := node.(map[string]any)
	key, ok := tag["Key"].(string)
	member, present := tag[keys[n-1]]
	if kind == drift.Add {
		return key, ok && !present
	}
	return key, ok && present && scalarText(member) == expected
}

// setMember puts one side of a difference into a tag, whose key and value are
// strings whatever they look like.
func setMember(tag any, member string, value any, text string) {
	members, _ := tag.(map[string]any)
	switch {
	case value == nil:
		delete(members, member)
	case member == "Key" || member == "Value":
		members[member] = text
	default:
		members[member] = value
	}
}
