package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

const (
	maxTableRows = 50
	footerRoom   = 400 // bytes for the totals, and for saying what was left out
	minMarkdown  = 1000
)

// Markdown writes the report as GitHub-flavoured Markdown. All text from the
// cloud is inside code, where it can neither link nor mention anyone.
func Markdown(w io.Writer, rep *drift.Report, opts *Options) error {
	if rep == nil {
		return errNilReport
	}
	doc := markdown{room: math.MaxInt}
	if opts != nil && opts.MaxBytes != 0 {
		if opts.MaxBytes < minMarkdown {
			return fmt.Errorf("there is room for %d bytes, and a summary needs %d", max(opts.MaxBytes, 0), minMarkdown)
		}
		doc.room = opts.MaxBytes - footerRoom
	}
	targets := worstFirst(rep.Results)
	doc.add(fmt.Sprintf("## %s: %s\n\n", rep.Status(), Headline(rep)))
	// Each part leaves room for the next, so that neither can hide the other.
	doc.within(doc.room/4, func() { doc.table(targets) })
	doc.within(doc.room/3, func() {
		for i, f := range failuresIn(rep, targets) {
			doc.add(headingIf(i == 0, "Failures") + fenced("text", append(lines{"failed: " + f.title}, f.lines...)))
		}
	})
	findings, listed := findingsIn(targets), 0
	for i, f := range findings {
		if doc.room > 0 && doc.add(headingIf(i == 0, "Drift")+markdownFinding(f)) {
			listed++
		}
	}
	heading := "Not checked, muted and noted"
	for _, t := range targets {
		if aside := t.asideLines(); len(aside) > 0 && doc.add(headingIf(heading != "", heading)+"In "+safetext.Code(targetName(t.Target))+":\n\n"+fenced("text", aside)) {
			heading = ""
		}
	}
	if len(rep.RuleNotices) > 0 {
		doc.add(headingIf(true, "Ignore rules to review") + fenced("text", noticeLines(rep.RuleNotices)))
	}
	if doc.isCut {
		fmt.Fprintf(&doc.text, "**This summary was cut to fit.** It lists %d of %s. The JSON report has everything.\n\n", listed, plural(len(findings), "drifted resource"))
	}
	fmt.Fprintf(&doc.text, "%s Started at %s.\n", closing(rep), timeText(rep.StartedAt))
	_, err := io.WriteString(w, doc.text.String())
	return err
}

// A markdown is a document that takes whole blocks while it has room.
type markdown struct {
	text  strings.Builder
	room  int
	isCut bool
}

func (m *markdown) add(block string) bool {
	if len(block) > m.room {
		m.isCut = true
		if m.room < footerRoom {
			m.room = 0
		}
		return false
	}
	m.text.WriteString(block)
	m.room -= len(block)
	return true
}

// within lets write use only some of the room.
func (m *markdown) within(room int, write func()) {
	rest := m.room - room
	m.room = room
	write()
	m.room += rest
}

func (m *markdown) table(targets []target) {
	if len(targets) == 0 {
		return
	}
	table := "| Target | Status | Resources |\n|---|---|---|\n"
	for i, t := range targets {
		name := strings.ReplaceAll(safetext.Code(targetName(t.Target)), "|", `\x7c`) // a pipe ends a cell, also in code
		row := fmt.Sprintf("| %s | %s | %s |\n", name, t.verdict, targetCounts(t.Result))
		if i == maxTableRows || len(table)+len(row)+50 > m.room {
			table += fmt.Sprintf("| and %d more | | |\n", len(targets)-i)
			break
		}
		table += row
	}
	m.add(table + "\n")
}

func markdownFinding(f finding) string {
	view := viewResource(f.Resource)
	text := fmt.Sprintf("**%s** · %s %s in %s", view.severity(), safetext.Code(view.Address), view.verb(), safetext.Code(targetName(f.target.Target)))
	for _, part := range append(view.about(), position(view.Source)) {
		if part != "" {
			text += " · " + safetext.Code(part)
		}
	}
	text += "\n\n" + fenced("diff", view.findingLines())
	if further := view.furtherLines(); len(further) > 0 {
		title := "How to revert or accept"
		if view.Remedy.IsZero() {
			title = "Suppressed"
		}
		text += "<details><summary>" + title + "</summary>\n\n" + fenced("text", further) + "</details>\n\n"
	}
	return text
}

func headingIf(isFirst bool, title string) string {
	if !isFirst {
		return ""
	}
	return "### " + title + "\n\n"
}

// fenced returns a code block. No line can end it, since none starts with foreign text.
func fenced(language string, l lines) string {
	return "```" + language + "\n" + l.String() + "\n```\n\n"
}
