package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// reasonTexts explain the kinds of drift that are not a plain change in the cloud.
var reasonTexts = map[drift.Reason]string{
	drift.ReasonAbsorbed:        "an apply has copied this into the state, so no plan shows it",
	drift.ReasonDiffersFromCode: "it differs from the code, so an apply would change it",
}

// A remedyPrinter writes the steps that several findings share only once.
type remedyPrinter struct {
	*page
	firstFor map[string]string // by the steps, the address that they were written for
}

func (p remedyPrinter) remedy(res *drift.Resource) {
	p.steps("revert: ", res.Address, res.Remedy.Revert)
	p.steps("accept: ", res.Address, res.Remedy.Accept)
}

func (p remedyPrinter) steps(heading, address string, steps []drift.Step) {
	if len(steps) == 0 {
		return
	}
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
	for i, step := range steps {
		p.paragraph(indent, under(cyan, heading), step.Text)
		if step.Caution != "" && (i == 0 || steps[i-1].Caution != step.Caution) {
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
	case escaped(cut(command)) != command:
		p.line(indent, span{dim, strings.Repeat(" ", indent) + "(the command is in the JSON report)"})
	default:
		p.put(dim, strings.Repeat(" ", indent)+"$ ")
		p.put(bold, command)
		p.newline()
	}
}

// An ignoredDrift is one difference that a rule accepts.
type ignoredDrift struct{ what, why string }

func ignoredIn(result *drift.Result) (all []ignoredDrift) {
	for i := range result.Resources {
		res := &result.Resources[i]
		for _, d := range res.Suppressed {
			if !d.Ignored {
				continue
			}
			what := d.Path
			if what == "" && d.Kind == drift.Remove {
				what = "(" + cmp.Or(string(res.Reason), "deleted") + ")"
			}
			all = append(all, ignoredDrift{strings.TrimSpace(res.Address + " " + what), d.Why})
		}
	}
	return slices.Compact(all)
}

func (p *page) ignored(all []ignoredDrift) {
	for _, group := range grouped(all, func(d ignoredDrift) string { return d.why }) {
		names := make([]string, len(group))
		for i, d := range group {
			names[i] = d.what
		}
		p.line(detailIndent, label(cyan, "muted"), span{plain, someOf(names)}, span{dim, "  " + group[0].why})
	}
}

func (p *page) ruleNotices(notices []drift.RuleNotice) {
	if len(notices) == 0 {
		return
	}
	p.newline()
	p.line(0, span{warning, "Ignore rules to review"})
	for _, n := range notices {
		problem := string(n.Problem)
		switch n.Problem {
		case drift.RuleExpired:
			problem = "expired on " + n.Expires.Format(time.DateOnly)
		case drift.RuleUnused:
			problem = "matched nothing"
		case drift.RuleUnpinnable:
			problem = "cannot be pinned to a withheld value"
		}
		p.line(detailIndent, label(yellow, "rule"), span{plain, n.Source + " " + problem + ": " + n.Match}, span{dim, "  (" + n.Reason + ")"})
	}
}
