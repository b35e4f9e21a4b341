package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// GitHub's limits for one step.
const (
	maxAnnotations = 10 // of each level
	maxMessage     = 4000
	maxTitle       = 250
	maxSummary     = 1 << 20
)

// GitHubSummary writes [Markdown] that fits in a job summary.
func GitHubSummary(w io.Writer, rep *drift.Report, opts *Options) error {
	limit := maxSummary
	if opts != nil {
		limit = min(limit, cmp.Or(opts.MaxBytes, limit))
	}
	return Markdown(w, rep, &Options{MaxBytes: limit})
}

// GitHubAnnotations writes workflow commands for a step's standard output.
// Failures and high drift are errors, and other drift is warnings. GitHub drops
// all but ten of each, so the worst are chosen, and a notice counts the rest.
func GitHubAnnotations(w io.Writer, rep *drift.Report) error {
	if rep == nil {
		return errNilReport
	}
	a := annotator{out: bufio.NewWriter(w), used: map[string]int{}}
	targets := worstFirst(rep.Results)
	failures, findings := failuresIn(rep, targets), findingsIn(targets)
	// Failures leave half of the errors to the drift.
	early := min(len(failures), maxAnnotations/2)
	for _, f := range failures[:early] {
		a.add("error", drift.Source{}, f.title, f.lines)
	}
	for _, f := range findings {
		level := "warning"
		if f.Severity == drift.High && a.hasRoom("error") {
			level = "error"
		}
		if !a.hasRoom(level) {
			a.omitted++
			continue
		}
		view := viewResource(f.Resource)
		a.add(level, f.Source, view.title(*f.target), view.lines())
	}
	for _, f := range failures[early:] {
		a.add("error", drift.Source{}, f.title, f.lines)
	}
	for _, t := range targets {
		if t.OtherChanges() > 0 {
			a.add("warning", drift.Source{}, t.otherChangesText(), nil)
		}
	}
	if len(rep.RuleNotices) > 0 {
		a.add("notice", drift.Source{}, "Ignore rules to review", noticeLines(rep.RuleNotices))
	}
	totals := lines{closing(rep)}
	if a.omitted > 0 {
		totals.add(fmt.Sprintf("%d more findings and failures are in the full report: GitHub shows %d annotations of a level.", a.omitted, maxAnnotations))
	}
	a.add("notice", drift.Source{}, fmt.Sprintf("%s: %s", rep.Status(), Headline(rep)), totals)
	return a.out.Flush()
}

type annotator struct {
	out     *bufio.Writer
	used    map[string]int // by level
	omitted int
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func (a *annotator) hasRoom(level string) bool { return a.used[level] < maxAnnotations }

func (a *annotator) add(level string, at drift.Source, title string, body lines) {
	if !a.hasRoom(level) {
		a.omitted++
		return
	}
	a.used[level]++
	properties := "title=" + commandProperty.Replace(safetext.Clip(title, maxTitle))
	if at.File != "" {
		properties += ",file=" + commandProperty.Replace(safetext.Inert(at.File))
		if at.Line > 0 {
			properties += ",line=" + strconv.Itoa(at.Line)
		}
	}
	// The log shows only the message, so that has the title too.
	message := safetext.Clip(title, maxMessage/4)
	for _, line := range body {
		if len(message)+len(line) > maxMessage-50 {
			if !strings.HasPrefix(line, commandStart) { // half a command is worse than none
				message += "\n" + safetext.Clip(line, max(maxMessage-50-len(message), 4))
			}
			message += "\n(the rest is in the full report)"
			break
		}
		message += "\n" + line
	}
	fmt.Fprintf(a.out, "::%s %s::%s\n", level, properties, commandData.Replace(message))
}
