package report

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// DifferenceLine puts a difference into one line of plain text, in the words
// that every format uses, such as
//
//	~ instance_type "t3.micro" -> "t3.large"
//
// Control and invisible characters appear as escapes, and a very long line is
// cut. The caller still has to escape the text for its own markup.
func DifferenceLine(d drift.Difference) string {
	view := viewDifference(d)
	parts := make([]string, len(view.Changes))
	for i, c := range view.Changes {
		parts[i] = c.String()
	}
	line := strings.Join(parts, "; ")
	if view.Withheld != "" {
		line += " (withheld: " + view.Withheld + ")"
	}
	return safetext.Inert(line)
}

// A differenceView is a difference in words.
type differenceView struct {
	Changes  []changeView
	Withheld string // the parts that were left out
	Note     string
}

// A changeView is one line of a difference. A side that is absent is empty.
type changeView struct {
	Mark     string // +, - or ~
	Name     string
	From, To string
	At       string // the path, where Name is not
}

func viewDifference(d drift.Difference) differenceView {
	withheld := d.Withheld()
	view := differenceView{Note: d.Note}
	for _, c := range changesOf(d, withheld) {
		line := changeView{Mark: "~", Name: c.path, From: c.from, To: c.to}
		if c.isRule && strings.HasPrefix(c.path, "/") {
			line.Name, line.At = directionOf(c.path), c.path
		}
		if c.from == "" && c.to != "" {
			line.Mark = "+"
		} else if c.from != "" && c.to == "" {
			line.Mark = "-"
		}
		view.Changes = append(view.Changes, line)
	}
	// A value that is withheld as a whole has said so already.
	view.Withheld = strings.Join(slices.DeleteFunc(withheld, func(path string) bool { return path == d.Path }), ", ")
	return view
}

func (c changeView) String() string {
	text := c.Mark + " " + c.Name
	switch {
	case c.From != "" && c.To != "":
		text += " " + c.From + " -> " + c.To
	case c.From != "" || c.To != "":
		text += " " + c.From + c.To
	}
	if c.At != "" {
		text += " at " + c.At
	}
	return text
}
