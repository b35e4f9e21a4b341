package transmit

import (
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// Inert returns text as one line with its hidden characters as escapes, exactly
// as a report shows an attribute's path.
func Inert(text string) string {
	return strings.TrimPrefix(report.DifferenceLine(drift.Difference{Path: text}), "~ ")
}

// Unticked writes backticks as escapes, so that text cannot end the code that
// holds it. Slack has no other way to escape one.
func Unticked(text string) string { return strings.ReplaceAll(text, "`", `\x60`) }

// Code returns text as a code span, for Slack and for Markdown.
func Code(text string) string { return "`" + Unticked(Inert(text)) + "`" }

// Clip cuts text to at most limit bytes, between characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}
