package report

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// maxReminder is how many bytes of a step's text recall it.
const maxReminder = 60

// A remedyPrinter writes the steps that several findings share only once.
type remedyPrinter struct {
	*page
	firstFor map[string]string // by the steps, the address that they were written for
	lastAs   map[string]string // by a step's text, the rest of it when it was last written
}

func (p remedyPrinter) remedy(res resourceView) {
	if !res.Remedy.IsZero() {
		p.line(detailIndent, label(cyan, "fix"), span{bold, res.Address})
	}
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
		rest := fmt.Sprintf("%q%q", step.Command, step.Caution)
		if p.lastAs[step.Text] == rest && (step.Command != "" || len(step.Text) > maxReminder) {
			p.line(indent, under(cyan, heading), span{dim, "as above: " + safetext.Clip(step.Text, maxReminder)})
			heading = blank
			continue
		}
		p.lastAs[step.Text] = rest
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
		p.put(plain, command)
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
