package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// The columns at which a target's details and a resource's differences start.
const (
	detailIndent     = 9
	differenceIndent = detailIndent + 2
)

// Text writes the report for people: the verdict, then the targets with the
// worst first, then the totals. Every drifted resource is listed; whatever else
// is left out is counted. The layout may change, so programs should read [JSON].
func Text(w io.Writer, rep *drift.Report, opts *Options) error {
	if rep == nil {
		return errNilReport
	}
	p := newPage(w, opts)
	verdict := rep.Status()
	p.line(detailIndent, span{verdictStyle(verdict), string(verdict) + ":"}, span{bold, " " + Headline(rep)})
	p.failure(rep.Error)

	targets := worstFirst(rep.Results)
	mixed := slices.ContainsFunc(targets, func(t target) bool { return t.Target.Engine != targets[0].Target.Engine })
	wasBrief := false
	for _, group := range grouped(targets, target.likeness) {
		first := group[0]
		if !wasBrief || !first.isBrief() {
			p.newline()
		}
		wasBrief = first.isBrief()
		p.target(first, mixed)
		if rest := group[1:]; len(rest) > 0 {
			p.line(detailIndent, label(red, "also"), span{plain, "in " + plural(len(rest), "more target") + ": " + someOf(targetNames(rest))})
		}
	}
	p.ruleNotices(rep.RuleNotices)
	if len(targets) > 0 {
		p.newline()
		p.line(0, span{plain, closing(rep)})
	}
	return p.out.Flush()
}

func (p *page) target(t target, withEngine bool) {
	heading := []span{{verdictStyle(t.verdict), string(t.verdict)}, {bold, "  " + targetName(t.Target)}}
	if withEngine {
		heading = append(heading, span{dim, "  " + t.Target.Engine})
	}
	counts := targetCounts(t.Result)
	if counts != "" {
		gap := min(p.width, defaultWidth) - len(counts)
		for _, s := range heading {
			gap -= safetext.Columns(safetext.Escaped(s.text))
		}
		heading = append(heading, span{plain, strings.Repeat(" ", max(gap, 2)) + counts})
	}
	p.line(detailIndent, heading...)

	for _, res := range t.drifted {
		p.drifted(viewResource(res))
	}
	if t.hasPlan() {
		p.paragraph(detailIndent, label(cyan, "plan"), t.Plan)
	}
	p.failure(t.Error)
	p.unread(t.unread)
	p.inventory(t)
	p.muted(t)
	p.byNotes(label(cyan, "note"), "", t.noted)
	for _, note := range t.Notes {
		p.paragraph(detailIndent, label(cyan, "note"), note)
	}
	// Remedies are long, and would keep the findings apart.
	remedies := remedyPrinter{p, map[string]string{}, map[string]string{}}
	for _, res := range t.drifted {
		remedies.remedy(resourceView{Resource: res})
	}
}

func (p *page) drifted(res resourceView) {
	mark, deleted := span{yellow, "~"}, ""
	if res.Status == drift.Deleted {
		mark, deleted = span{red, "-"}, "  deleted"
	}
	about := ""
	for _, part := range res.about() {
		about += "  " + part
	}
	p.line(differenceIndent, severityLabel(res.Severity), mark,
		span{bold, " " + res.Address}, span{dim, about}, span{red, deleted})
	for _, d := range res.changes {
		p.difference(d)
	}
	if res.isUnexplained() {
		p.line(differenceIndent, under(dim, unexplained))
	}
	for _, remark := range res.remarks {
		p.paragraph(differenceIndent+2, under(cyan, remark.label+": "), remark.text)
	}
}

func (p *page) difference(d differenceView) {
	for _, c := range d.Changes {
		p.change(c)
	}
	if d.Withheld != "" {
		p.line(differenceIndent+2, under(dim, "  withheld: "+d.Withheld))
	}
	if d.Note != "" {
		p.paragraph(differenceIndent+2, under(cyan, "  note: "), d.Note)
	}
}

func (p *page) change(c changeView) {
	var spans []span
	switch name := (span{plain, " " + c.Name}); {
	case c.Mark == "+":
		spans = []span{under(green, c.Mark), name, {green, "  " + c.To}}
	case c.Mark == "-":
		spans = []span{under(red, c.Mark), name, {red, "  " + c.From}}
	case c.From == "":
		spans = []span{under(yellow, c.Mark), name}
	default:
		spans = []span{under(yellow, c.Mark), name, {red, "  " + c.From}, {plain, " ->"}, {green, " " + c.To}}
	}
	if c.At != "" {
		spans = append(spans, span{dim, "  at " + c.At})
	}
	p.line(differenceIndent+2, spans...)
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.paragraph(differenceIndent+2, under(cyan, "note: "), note)
	}
}

func (p *page) failure(err *drift.Error) {
	if err == nil {
		return
	}
	p.paragraph(detailIndent, label(alarm, "error"), errorText(err))
	if err.Hint != "" {
		p.paragraph(detailIndent, label(cyan, "hint"), err.Hint)
	}
}

// label starts a line of a target's details.
func label(s style, word string) span { return span{s, fmt.Sprintf("  %-6s ", word)} }

// under starts a line that belongs to the resource above it.
func under(s style, text string) span { return span{s, strings.Repeat(" ", differenceIndent) + text} }

func verdictStyle(v drift.Verdict) style {
	switch v {
	case drift.VerdictDrifted:
		return alarm
	case drift.VerdictInSync:
		return allWell
	}
	return warning
}

// severityLabel starts a line, so it repeats no word that it does not know.
func severityLabel(s drift.Severity) span {
	switch s {
	case drift.High:
		return label(alarm, string(s))
	case drift.Medium:
		return label(yellow, string(s))
	case drift.Low:
		return label(plain, string(s))
	}
	return label(plain, "")
}
