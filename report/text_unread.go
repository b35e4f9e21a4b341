package report

import (
	"fmt"

	"github.com/driftscan/driftscan/drift"
)

// maxNoteGroups is how many different notes a target shows for one reason.
const maxNoteGroups = 10

// unread sums up the resources that were not checked, failures first.
func (p *page) unread(resources []*drift.Resource) {
	byReason := grouped(resources, reasonOf)
	for _, group := range byReason {
		if reason := group[0].Reason; reason.IsFailure() {
			p.byNotes(label(red, "failed"), string(reason), group)
		}
	}
	for _, group := range byReason {
		if reason := group[0].Reason; !reason.IsFailure() && reason != drift.ReasonUnmanaged {
			p.line(detailIndent, label(dim, "unread"), span{plain, fmt.Sprintf("%d %s: %s", len(group), reason, someOf(addresses(group)))})
		}
	}
}

// byNotes names resources, with one entry for all that have the same notes.
func (p *page) byNotes(start span, reason string, resources []*drift.Resource) {
	groups := grouped(resources, notesOf)
	for i, group := range groups {
		if i == maxNoteGroups {
			var rest []string
			for _, group := range groups[i:] {
				rest = append(rest, addresses(group)...)
			}
			p.line(detailIndent, start, span{plain, entry(reason, rest) + " (their notes are in the JSON report)"})
			return
		}
		p.line(detailIndent, start, span{plain, entry(reason, addresses(group))})
		if reason == "" {
			for _, note := range group[0].Notes {
				p.paragraph(differenceIndent, under(dim, gutter), note)
			}
		} else {
			p.notes(group[0].Notes)
		}
	}
}

func entry(reason string, names []string) string {
	if reason == "" {
		return "on " + someOf(names)
	}
	return fmt.Sprintf("%d %s: %s", len(names), reason, someOf(names))
}

func addresses(resources []*drift.Resource) []string {
	names := make([]string, len(resources))
	for i, res := range resources {
		names[i] = res.Address
	}
	return names
}
