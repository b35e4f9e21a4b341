package report

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// A remedyPrinter writes the steps that several findings share only once.
type remedyPrinter struct {
	*page
	firstFor map[string]string // by the steps, the address that they were written for
}

func (p remedyPrinter) remedy(res resourceView) {
	for _, remedy := range res.remedies() {
		p.steps(remedy.label+": ", res.Address, remedy.steps)
	}
}

func (p remedyPrinter) steps(heading, address string, steps []drift.Step) {
	const indent = differenceIndent + len("revert: ")
	key := heading
	for _, step := range steps {
		key += fmt.Sprintf("%q%q%q", step.Text, step.Command, step.Caution)
	}
	if first, ok := p.firstFor[key]; ok {
		p.line(indent, under(cyan, heading), span{plain, "as for " + first})
		return
	}
	p.firstFor[key] = address
	blank := strings.Repeat(" ", len(heading))
	for _, step := range steps {
		p.paragraph(indent, under(cyan, heading), step.Text)
		if step.Caution != "" {
			p.paragraph(indent, under(yellow, blank+"caution: "), step.Caution)
		}
		p.command(indent, step.Command)
		heading = blank
	}
}

// command writes a command so that it can be pasted: unwrapped, and whole or not at all.
func (p *page) command(indent int, command string) {
	switch {
	case command == "":
	case !isPastable(command):
		p.line(indent, span{dim, strings.Repeat(" ", indent) + commandElsewhere})
	default:
		p.put(dim, strings.Repeat(" ", indent)+"$ ")
		p.put(bold, command)
		p.newline()
	}
}

func (p *page) muted(t target) {
	for _, entry := range t.muted() {
		p.line(detailIndent, label(cyan, "muted"), span{plain, entry.what}, span{dim, "  " + entry.why})
	}
}

func (p *page) ruleNotices(notices []drift.RuleNotice) {
	if len(notices) == 0 {
		return
	}
	p.newline()
	p.line(0, span{warning, "Ignore rules to review"})
	for _, n := range notices {
		p.line(detailIndent, label(yellow, "rule"), span{plain, noticeText(n)}, span{dim, "  (" + n.Reason + ")"})
	}
}
