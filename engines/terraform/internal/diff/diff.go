// Package diff compares two versions of a resource, attribute by attribute.
package diff

import (
	"maps"
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/attrpath"
)

// WhyEmpty explains a change between null and an empty string, list or map.
const WhyEmpty = "null and empty mean the same"

// Compare returns the differences between two JSON trees, and apart from them
// those that are only between null and empty. mask covers both trees.
func Compare(path string, before, after any, mask Mask) (differences, suppressed []drift.Difference) {
	var c comparison
	c.compare(path, before, after, mask)
	return c.differences, c.suppressed
}

type comparison struct{ differences, suppressed []drift.Difference }

func (c *comparison) compare(path string, before, after any, mask Mask) {
	if reflect.DeepEqual(before, after) {
		return
	}
	if IsEmpty(before) && IsEmpty(after) {
		c.suppress(path, before, after, mask)
		return
	}
	beforeObject, afterObject, areObjects := both[map[string]any](before, after)
	beforeList, afterList, areLists := both[[]any](before, after)
	switch {
	case areObjects && !mask.All():
		c.objects(path, beforeObject, afterObject, mask)
	case areLists && !mask.Any():
		c.lists(path, beforeList, afterList)
	case mask.Any():
		// Nothing inside may be named, so it differs as a whole or not at all.
		if inner, _ := Compare(path, before, after, Mask{}); len(inner) == 0 {
			c.suppress(path, before, after, mask)
			return
		}
		c.differences = append(c.differences, NotEqual(path, before, after, mask))
	default:
		c.differences = append(c.differences, NotEqual(path, before, after, mask))
	}
}

// both returns two values as T if each is a T or null.
func both[T any](a, b any) (x, y T, ok bool) {
	x, xOK := a.(T)
	y, yOK := b.(T)
	return x, y, (xOK || a == nil) && (yOK || b == nil)
}

func (c *comparison) objects(path string, before, after map[string]any, mask Mask) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		was, inBefore := before[key]
		is, inAfter := after[key]
		at, keyMask := attrpath.Key(path, key), mask.Member(key)
		// A key with an empty string is there: it may be a tag without a value.
		switch {
		case !inBefore && is != nil:
			c.differences = append(c.differences, Added(at, is, keyMask))
		case !inAfter && was != nil:
			c.differences = append(c.differences, Removed(at, was, keyMask))
		case inBefore != inAfter:
			c.suppress(at, was, is, keyMask)
		default:
			c.compare(at, was, is, keyMask)
		}
	}
}

// lists compares by content, since JSON does not tell a set from a list and a
// set's order follows from its elements.
func (c *comparison) lists(path string, before, after []any) {
	if len(before) == 1 && len(after) == 1 {
		if _, _, areBlocks := both[map[string]any](before[0], after[0]); areBlocks {
			c.compare(attrpath.Index(path, 0), before[0], after[0], Mask{})
			return
		}
	}
	unmatched := map[string][]int{}
	for i, element := range before {
		key := Key(element)
		unmatched[key] = append(unmatched[key], i)
	}
	matched := make([]bool, len(before))
	var added []drift.Difference
	var kept []int // where the elements that are exactly as they were used to be
	for i, element := range after {
		key := Key(element)
		if len(unmatched[key]) == 0 {
			added = append(added, Added(path, element, Mask{}))
			continue
		}
		j := unmatched[key][0]
		unmatched[key], matched[j] = unmatched[key][1:], true
		if reflect.DeepEqual(before[j], element) {
			kept = append(kept, j)
		} else {
			c.compare(attrpath.Index(path, i), before[j], element, Mask{})
		}
	}
	for j, element := range before {
		if !matched[j] {
			c.differences = append(c.differences, Removed(path, element, Mask{}))
		}
	}
	c.differences = append(c.differences, added...)
	// A set keeps such elements in one order, so this is a list, where order may matter.
	if len(added) == 0 && len(before) == len(after) && !slices.IsSorted(kept) {
		c.differences = append(c.differences, NotEqual(path, before, after, Mask{}))
	}
}

func (c *comparison) suppress(path string, before, after any, mask Mask) {
	d := NotEqual(path, before, after, mask)
	d.Why = WhyEmpty
	c.suppressed = append(c.suppressed, d)
}

// Added returns the difference for a new element or key.
func Added(path string, actual any, mask Mask) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.Add, Actual: mask.Value(actual)}
}

// Removed returns the difference for a missing element or key.
func Removed(path string, expected any, mask Mask) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.Remove, Expected: mask.Value(expected)}
}

// NotEqual returns the difference for a changed value.
func NotEqual(path string, expected, actual any, mask Mask) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.NotEqual, Expected: mask.Value(expected), Actual: mask.Value(actual)}
}
