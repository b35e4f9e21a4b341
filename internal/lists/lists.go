// Package lists tidies lists of names, and shortens them for a message.
package lists

import (
	"fmt"
	"slices"
	"strings"
)

// Distinct returns a sorted copy of the names, with each once.
func Distinct(names []string) []string {
	names = slices.Clone(names)
	slices.Sort(names)
	return slices.Compact(names)
}

// Some joins the first few items, and counts the rest.
func Some(items []string, most int, separator string) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], separator), len(items)-most)
	}
	return strings.Join(items, separator)
}
