package notify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

const (
	timeLayout     = "2006-01-02 15:04 UTC"
	maxName        = 150 // bytes of a target's id in a title
	maxLine        = 500 // bytes of any other line
	maxDifferences = 10  // lines for one resource
)

// Title says in one line what happened. quote makes the target's id safe for
// wherever the title goes.
func (a Alert) Title(quote func(string) string) string {
	name := "the whole scan"
	if a.Target.Engine != "" {
		name = quote(safetext.Clip(a.Target.ID, maxName))
	}
	has := func(kind history.Kind, is func(history.Status) bool) bool {
		return slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.Kind == kind && is(f.Status) })
	}
	resolved := func(s history.Status) bool { return s == history.Resolved }
	unresolved := func(s history.Status) bool { return s != history.Resolved }
	var title string
	switch {
	case has(history.KindState, history.Status.Open):
		title = "The state of " + name + " cannot be trusted"
	case a.Drifted:
		title = "Drift in " + name
	case a.Failed:
		title = "Drift detector failed on " + name
	case has(history.KindDrift, unresolved), has(history.KindPlan, unresolved), has(history.KindFailure, unresolved):
		title = "No longer reported: findings in " + name
	case has(history.KindDrift, resolved), has(history.KindPlan, resolved):
		title = "Resolved: drift in " + name
	case has(history.KindFailure, resolved):
		title = "Drift detector works again on " + name
	default:
		title = "Nothing left to report in " + name
	}
	if a.Drifted && a.Failed {
		title += ", and the detector failed"
	}
	if a.Reminder {
		title = "Reminder: " + title
	}
	return title
}

// A Link is a place that an alert points to.
type Link struct {
	Name string
	// URL holds no space, quote, bracket or bar, so it can stand in any markup.
	URL string
}

// Links returns the runbook, the report and the plan, as far as there are any.
func (a Alert) Links() (links []Link) {
	for _, link := range []Link{{"Runbook", a.RunbookURL}, {"Report", a.ReportURL}, {"Plan", a.PlanURL}} {
		if link.URL != "" && (link.Name != "Plan" || isLink(link.URL)) {
			links = append(links, Link{link.Name, percentEncoded(strings.TrimSpace(link.URL))})
		}
	}
	return links
}

func percentEncoded(url string) string {
	var out strings.Builder
	for _, b := range []byte(url) {
		if b <= ' ' || b > '~' || strings.IndexByte("<>|()\"'`\\", b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

// Text returns the facts and the findings as lines of plain text, in at most
// limit bytes, which should be 2,000 or more. Hidden characters appear as
// escapes. escape, if not nil, is applied to each line before it is measured.
func (a Alert) Text(limit int, escape func(string) string) string {
	const roomForCut = 80
	var out strings.Builder
	add := func(lines ...string) bool {
		for _, line := range lines {
			line = safetext.Inert(safetext.Clip(line, 2*maxLine))
			if escape != nil {
				line = escape(line)
			}
			line = safetext.Clip(line, min(maxLine, limit/8))
			if out.Len()+len(line) >= limit-roomForCut {
				return false
			}
			out.WriteString(line + "\n")
		}
		return true
	}
	add(a.facts()...)
	for i, f := range a.Findings {
		if !add(f.lines()...) {
			fmt.Fprintf(&out, "... cut short: see the report for the last %d of %d findings", len(a.Findings)-i, len(a.Findings))
			break
		}
	}
	return strings.TrimSpace(out.String())
}

func (a Alert) facts() (lines []string) {
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%-8s%s", name, value))
		}
	}
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(a.Target.Labels)) {
		if key != "region" {
			labels = append(labels, key+"="+a.Target.Labels[key])
		}
	}
	if a.Target.Engine != "" {
		add("Target", a.Target.ID+" ("+a.Target.Engine+")")
	}
	add("Path", a.Path)
	add("Region", a.Region)
	add("Labels", strings.Join(labels, ", "))
	add("Time", a.Time.Format(timeLayout))
	if c := a.Counts; c != (history.Counts{}) {
		add("Counts", fmt.Sprintf("%d modified, %d deleted, %d in sync, %d not checked", c.Modified, c.Deleted, c.InSync, c.NotChecked))
	}
	if !isLink(a.PlanURL) { // a path or an s3:// URL, which no browser opens
		add("Plan", a.PlanURL)
	}
	return append(lines, "")
}

func (f Finding) lines() []string {
	head := fmt.Sprintf("[%s] %s", f.Severity, f.Status)
	switch {
	case f.Missed:
		head += " before it could be reported"
	case f.Status == history.Ongoing:
		head += " since " + f.Since.Format(timeLayout)
	}
	var details []string
	switch {
	case f.Kind == history.KindFailure:
		head, details = head+": the detector failed", f.failureLines()
	case f.Resource != nil:
		head += ": " + f.Resource.Address
		if f.Resource.ID != "" {
			head += " (" + f.Resource.ID + ")"
		}
		if f.Status.Open() || f.Missed {
			head, details = head+" "+strings.ToLower(string(f.Resource.Status)), f.Resource.lines()
		}
	default:
		return []string{head + ": " + f.Message}
	}
	lines := []string{head}
	for _, detail := range append(details, f.Message) {
		if detail != "" {
			lines = append(lines, "    "+detail)
		}
	}
	return lines
}

func (f Finding) failureLines() (lines []string) {
	if f.Error != nil {
		lines = append(lines, string(f.Error.Kind)+": "+strings.Join(strings.Fields(f.Error.Message), " "))
	}
	if !f.Status.Open() {
		return lines
	}
	if f.Error != nil {
		lines = append(lines, f.Error.Hint)
	}
	if f.Unread > 0 {
		lines = append(lines, fmt.Sprintf("Resources not read: %d", f.Unread))
	}
	return append(lines, "This is not drift. Until it is fixed, drift here can go unseen.")
}

func (r *Resource) lines() (lines []string) {
	for i, d := range r.Differences {
		if i == maxDifferences {
			lines = append(lines, fmt.Sprintf("... and %d more", len(r.Differences)-i))
			break
		}
		lines = append(lines, report.DifferenceLine(d))
	}
	return append(lines, report.AttributionLines(r.Attribution)...)
}
