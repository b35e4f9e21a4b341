package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// IsEmpty reports whether node is null, or a string, list or map with nothing
// in it. Zero and false are values, and so is a block without arguments.
func IsEmpty(node any) bool {
	switch node := node.(type) {
	case nil:
		return true
	case string:
		return node == ""
	case []any:
		return len(node) == 0
	case map[string]any:
		return len(node) == 0
	}
	return false
}

// Key returns text that is equal for two trees that differ only in the order of
// their lists and between null and empty.
func Key(node any) string {
	if IsEmpty(node) {
		return "_"
	}
	var parts []string
	switch node := node.(type) {
	case string:
		return strconv.Quote(node)
	case []any:
		for _, element := range node {
			parts = append(parts, Key(element))
		}
		slices.Sort(parts)
		return "[" + strings.Join(parts, ",") + "]"
	case map[string]any:
		for key, member := range node {
			parts = append(parts, strconv.Quote(key)+":"+Key(member))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	}
	return fmt.Sprint(node)
}
