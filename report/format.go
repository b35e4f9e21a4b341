// Package report writes a [drift.Report] for people or for programs, reads a
// saved one back, and shows the progress of a scan.
//
// Names, values and messages come from the cloud and are treated as hostile:
// in every format they stay text.
package report

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// Options adjusts a report that is written for people. Nil means the defaults.
type Options struct {
	// Color says when to use colour.
	Color Color
	// Width is the column at which lines wrap, 40 at least. The default is the
	// terminal's width. Elsewhere it is 100, and a longer word stays whole so
	// that it can be searched for.
	Width int
	// MaxBytes limits the size of Markdown, which then keeps the worst and says
	// what it left out. It must be 1,000 at least. The default is no limit.
	MaxBytes int
}

// Color says when to use colour.
type Color int

// The choices of colour.
const (
	ColorAuto Color = iota // on a terminal, unless NO_COLOR is set or TERM is dumb
	ColorAlways
	ColorNever
)

// A Format is one way to write a report.
type Format struct {
	Name        string
	Description string
	Write       func(io.Writer, *drift.Report, *Options) error
}

// The formats that Outputs treats in a way of their own.
const (
	formatText      = "text"
	formatJSONLines = "jsonl"
	formatGitHub    = "github"
	formatSummary   = "github-summary"
)

// Formats returns every format, the default first.
func Formats() []Format {
	fixed := func(write func(io.Writer, *drift.Report) error) func(io.Writer, *drift.Report, *Options) error {
		return func(w io.Writer, rep *drift.Report, _ *Options) error { return write(w, rep) }
	}
	return []Format{
		{formatText, "for people", Text},
		{"json", "every record, for programs", fixed(JSON)},
		{formatJSONLines, "a line for each target, as it finishes", fixed(JSONLines)},
		{"html", "one page with filters and search", fixed(HTML)},
		{"markdown", "for comments and wikis", Markdown},
		{formatGitHub, "annotations for GitHub Actions", fixed(GitHubAnnotations)},
		{formatSummary, "a job summary for GitHub Actions", GitHubSummary},
		{"sarif", "for code scanning", fixed(SARIF)},
		{"junit", "for a CI system's test view", fixed(JUnit)},
		{"prometheus", "gauges for each target", fixed(Prometheus)},
	}
}

// FormatNamed returns the format with a name such as "json", in any case.
func FormatNamed(name string) (Format, error) {
	var names []string
	for _, format := range Formats() {
		if strings.EqualFold(name, format.Name) {
			return format, nil
		}
		names = append(names, format.Name)
	}
	return Format{}, fmt.Errorf("unknown format %q (choose from: %s)", name, strings.Join(names, ", "))
}

var errNilReport = errors.New("there is no report to write")
