package github

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
	"github.com/driftscan/driftscan/report/notify"
)

// A mark is the hidden first line of an issue.
type mark struct {
	target   string // a digest of the route and the target
	findings string // a digest of what is open
	mode     drift.Mode
}

var markLine = regexp.MustCompile(`^<!-- driftscan target=(\w+) findings=(\w+) mode=(\w*) -->`)

func readMark(body string) (mark, bool) {
	m := markLine.FindStringSubmatch(body)
	if m == nil {
		return mark{}, false
	}
	return mark{m[1], m[2], drift.Mode(m[3])}, true
}

func markOf(a notify.Alert) mark {
	var open []string
	for _, f := range a.Findings {
		if f.Status.Open() {
			open = append(open, f.Identity())
		}
	}
	slices.Sort(open)
	return mark{digest(a.Route, a.Target.Engine, a.Target.ID), digest(open...), a.Mode}
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:16])
}

func title(a notify.Alert) string {
	a.Reminder = false
	return a.Title(func(id string) string {
		return "`" + safetext.Clip(safetext.Unticked(safetext.Inert(id)), maxTitle-100) + "`"
	})
}

func body(a notify.Alert) string {
	a.Reminder = false
	m := markOf(a)
	return fmt.Sprintf("<!-- driftscan target=%s findings=%s mode=%s -->\n\n%s", m.target, m.findings, m.mode, markdown(a))
}

// markdown has all that comes from the cloud in code, where GitHub makes no
// mention, reference or link. An indented block cannot be ended from within.
func markdown(a notify.Alert) string {
	const roomForMark = 200
	head, foot := "### "+a.Title(safetext.Code)+"\n\n    ", "\n"
	if a.OnCall != "" {
		foot += "\n- On call: " + safetext.Code(a.OnCall)
	}
	for _, link := range a.Links() {
		foot += "\n- [" + link.Name + "](" + link.URL + ")"
	}
	indent := func(line string) string { return "    " + line }
	return head + a.Text(maxBody-roomForMark-len(head)-len(foot), indent) + foot
}
