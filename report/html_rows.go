package report

import (
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// An htmlRow is a resource for assets/page.js, which draws only the rows in view.
type htmlRow struct {
	Target   int            `json:"target"` // an index into the page's targets
	Address  string         `json:"address"`
	About    string         `json:"about,omitempty"`
	Source   string         `json:"source,omitempty"`
	Status   drift.Status   `json:"status"`
	Severity drift.Severity `json:"severity,omitempty"`
	Changes  []htmlChange   `json:"changes,omitempty"`
	Lines    []htmlLine     `json:"lines,omitempty"`
	Muted    []htmlLine     `json:"suppressed,omitempty"`
	Remedy   []htmlLine     `json:"remedy,omitempty"`
}

type htmlChange struct {
	Mark     string `json:"mark"`
	Name     string `json:"name"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	Note     string `json:"note,omitempty"`
}

type htmlLine struct {
	Label   string `json:"label"`
	Text    string `json:"text"`
	Caution string `json:"caution,omitempty"`
	Command string `json:"command,omitempty"`
}

// htmlRows lists the drift first, then what was not checked, then the rest.
func htmlRows(targets []target, findings []finding) []htmlRow {
	index := map[*target]int{}
	for i := range targets {
		index[&targets[i]] = i
	}
	rows := []htmlRow{}
	for _, f := range findings {
		rows = append(rows, newHTMLRow(index[f.target], f.Resource))
	}
	for i, t := range targets {
		for _, res := range t.unread {
			rows = append(rows, newHTMLRow(i, res))
		}
	}
	for i, t := range targets {
		for j := range t.Resources {
			if res := &t.Resources[j]; res.Status == drift.InSync {
				rows = append(rows, newHTMLRow(i, res))
			}
		}
	}
	return rows
}

func newHTMLRow(target int, res *drift.Resource) htmlRow {
	view := viewResource(res)
	row := htmlRow{Target: target, Address: safetext.Inert(res.Address), About: safetext.Inert(strings.Join(view.about(), "  ")), Source: safetext.Inert(position(view.Source)), Status: res.Status}
	if res.Status.Drifted() {
		row.Severity = view.severity()
	} else if res.Status != drift.InSync {
		row.Status = drift.NotChecked
	}
	if res.Unmanaged() {
		row.About += "  " + string(view.severity())
	}
	for _, d := range view.changes {
		for _, c := range d.Changes {
			row.Changes = append(row.Changes, htmlChange{Mark: c.Mark, Name: safetext.Inert(strings.TrimSpace(c.Name + " " + c.At)), Expected: safetext.Inert(c.From), Actual: safetext.Inert(c.To)})
		}
		var notes lines
		notes.paragraph("withheld: ", d.Withheld)
		notes.paragraph("note: ", d.Note)
		if len(d.Changes) > 0 {
			row.Changes[len(row.Changes)-1].Note = notes.String()
		}
	}
	if view.isUnexplained() {
		row.Lines = append(row.Lines, htmlLine{Label: "note", Text: unexplained})
	}
	for _, remark := range view.remarks {
		row.Lines = append(row.Lines, htmlLine{Label: remark.label, Text: htmlParagraph(remark.text)})
	}
	for _, d := range res.Suppressed {
		label := "explained"
		if d.Ignored {
			label = "muted"
		}
		row.Muted = append(row.Muted, htmlLine{Label: label, Text: safetext.Inert(suppressedText(res, d) + " (" + d.Why + ")")})
	}
	for _, remedy := range view.remedies() {
		for _, step := range remedy.steps {
			line := htmlLine{remedy.label, htmlParagraph(step.Text), htmlParagraph(step.Caution), step.Command}
			if !isPastable(step.Command) {
				line.Text, line.Command = line.Text+" "+commandElsewhere, ""
			}
			row.Remedy, remedy.label = append(row.Remedy, line), ""
		}
	}
	return row
}

func htmlParagraph(message string) string {
	var l lines
	l.paragraph("", message)
	return l.String()
}
