package report

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// GitHub Actions, Azure Pipelines and TeamCity obey these anywhere in a log line.
var logCommand = regexp.MustCompile(`##(\w*\[)`)

// isHidden reports whether a terminal would obey r, or draw nothing for it.
func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// escaped returns s with hidden characters and invalid bytes as Go escapes.
func escaped(s string) string {
	if strings.Contains(s, "##") {
		s = logCommand.ReplaceAllString(s, `#\x23$1`)
	}
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isHidden) {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		s = s[size:]
		if isHidden(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(char)
			char = quoted[1 : len(quoted)-1]
		}
		out.WriteString(char)
	}
	return out.String()
}

// runeColumns errs on the wide side: a line that the terminal wraps by itself
// would let a value start in the first column.
func runeColumns(r rune) int {
	if r >= utf8.RuneSelf {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			return 2
		}
	}
	return 1
}

func columns(s string) int {
	n := 0
	for _, r := range s {
		n += runeColumns(r)
	}
	return n
}

// fit returns the length in bytes of the longest start of s that fits in room columns.
func fit(s string, room int) int {
	for i, r := range s {
		if room -= runeColumns(r); room < 0 {
			return i
		}
	}
	return len(s)
}
