package report

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// lines is plain text for the formats that have no layout of their own. Every
// line is inert, and starts with a mark or a word of the report's.
type lines []string

const commandStart = "     $ "

func (l lines) String() string { return strings.Join(l, "\n") }

func (l *lines) add(text string) { *l = append(*l, safetext.Inert(text)) }

// paragraph adds a message that may have line breaks of its own.
func (l *lines) paragraph(start, message string) {
	for line := range messageLines(message) {
		*l = append(*l, safetext.Escaped(start+line))
		start = "  " + gutter
	}
}

func (l *lines) failure(err *drift.Error) {
	if err != nil {
		l.paragraph("error: ", errorText(err))
		l.paragraph("hint: ", err.Hint)
	}
}

// lines returns all there is to say about the resource, but for its name.
func (r resourceView) lines() lines { return append(r.findingLines(), r.furtherLines()...) }

// findingLines says what happened.
func (r resourceView) findingLines() (l lines) {
	if r.Status == drift.Deleted {
		l.add("- deleted")
	} else if r.isUnexplained() {
		l.add(unexplained)
	}
	for _, d := range r.changes {
		for _, c := range d.Changes {
			l.add(c.String())
		}
		l.paragraph("  withheld: ", d.Withheld)
		l.paragraph("  note: ", d.Note)
	}
	for _, remark := range r.remarks {
		l.paragraph(remark.label+": ", remark.text)
	}
	return l
}

// furtherLines holds what a format may fold away.
func (r resourceView) furtherLines() (l lines) {
	for _, d := range r.Suppressed {
		l.add("suppressed: " + suppressedText(r.Resource, d) + " (" + d.Why + ")")
	}
	for _, remedy := range r.remedies() {
		l.add("to " + remedy.label + ":")
		for i, step := range remedy.steps {
			l.paragraph(fmt.Sprintf("  %d. ", i+1), step.Text)
			l.paragraph("     caution: ", step.Caution)
			if !isPastable(step.Command) {
				l.add("     " + commandElsewhere)
			} else if step.Command != "" {
				l = append(l, commandStart+step.Command)
			}
		}
	}
	return l
}

// failureLines says why the target failed, and is empty if it did not.
func (t target) failureLines() (l lines) {
	l.failure(t.Error)
	l.unread(t, "failed", true)
	return l
}

// asideLines holds what is neither drift nor a failure.
func (t target) asideLines() (l lines) {
	l.unread(t, "unread", false)
	l.inventory(t)
	for _, entry := range t.muted() {
		l.add("muted: " + entry.what + " (" + entry.why + ")")
	}
	if t.hasPlan() {
		l.paragraph("plan: ", t.Plan)
	}
	l.notes("note: on ", t.noted)
	for _, note := range t.Notes {
		l.paragraph("note: ", note)
	}
	return l
}

func (l *lines) unread(t target, label string, failures bool) {
	for _, group := range grouped(t.unread, reasonOf) {
		if reason := group[0].Reason; reason.IsFailure() == failures && reason != drift.ReasonUnmanaged {
			l.add(label + ": " + entry(string(reason), addresses(group)))
			if failures {
				l.notes("  on ", group)
			}
		}
	}
}

// notes names resources, with one entry for all that have the same notes.
func (l *lines) notes(start string, resources []*drift.Resource) {
	groups := grouped(resources, notesOf)
	for _, group := range groups[:min(len(groups), maxNoteGroups)] {
		for _, note := range group[0].Notes {
			l.paragraph(start+safetext.Cut(someOf(addresses(group)))+": ", note)
		}
	}
	if more := len(groups) - maxNoteGroups; more > 0 {
		l.add(fmt.Sprintf("  (%d more notes are in the JSON report)", more))
	}
}

func noticeLines(notices []drift.RuleNotice) (l lines) {
	for _, n := range notices {
		l.add("rule: " + noticeText(n) + " (" + n.Reason + ")")
	}
	return l
}

// A failure is an error of the scan, or of the targets that it has in common.
type failure struct {
	target *target // the first, or nil for the scan
	title  string
	lines  lines
}

func failuresIn(rep *drift.Report, targets []target) (all []failure) {
	if rep.Error != nil {
		all = append(all, failure{title: "The scan failed"})
		all[0].lines.failure(rep.Error)
	}
	for _, group := range grouped(targets, target.likeness) {
		if first := &group[0]; first.Failed() {
			all = append(all, failure{first, safetext.Inert(someOf(targetNames(group)) + " could not be fully scanned"), first.failureLines()})
		}
	}
	return all
}

func targetNames(targets []target) []string {
	names := make([]string, len(targets))
	for i, t := range targets {
		names[i] = targetName(t.Target)
	}
	return names
}
