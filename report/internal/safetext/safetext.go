// Package safetext keeps names and values from the cloud from acting in a
// terminal, a CI log, Markdown or Slack. Reports and alerts share it.
package safetext

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// maxColumns is the most that is shown of one text.
const maxColumns = 4000

// LogCommand matches what GitHub Actions, Azure Pipelines and TeamCity obey anywhere in a log line.
var LogCommand = regexp.MustCompile(`##(\w*\[)`)

// IsHidden reports whether a terminal would obey r, or draw nothing for it.
func IsHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Escaped returns s with hidden characters and invalid bytes as Go escapes.
func Escaped(s string) string {
	if strings.Contains(s, "##") {
		s = LogCommand.ReplaceAllString(s, `#\x23$1`)
	}
	if utf8.ValidString(s) && !strings.ContainsFunc(s, IsHidden) {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		s = s[size:]
		if IsHidden(r) || r == utf8.RuneError && size == 1 {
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

// Columns returns the width of s in a terminal.
func Columns(s string) int {
	n := 0
	for _, r := range s {
		n += runeColumns(r)
	}
	return n
}

// Fit returns the length in bytes of the longest start of s that fits in room columns.
func Fit(s string, room int) int {
	for i, r := range s {
		if room -= runeColumns(r); room < 0 {
			return i
		}
	}
	return len(s)
}

// Cut shortens a very long text, and says where the rest is.
func Cut(text string) string {
	end := Fit(text, maxColumns)
	if end == len(text) {
		return text
	}
	return fmt.Sprintf("%s... (%d more bytes are in the JSON report)", text[:end], len(text)-end)
}

// Inert returns text as one bounded line that no terminal or CI log obeys.
func Inert(text string) string { return Escaped(Cut(text)) }

// Unticked writes backticks as escapes, so that text cannot end the code that
// holds it. Slack has no other way to escape one.
func Unticked(text string) string { return strings.ReplaceAll(text, "`", `\x60`) }

// Code returns text as a code span, for Slack and for Markdown.
func Code(text string) string { return "`" + Unticked(cmp.Or(Inert(text), " ")) + "`" }

// Clip cuts text to at most limit bytes, between characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}
