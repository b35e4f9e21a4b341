package report

import (
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// whoRemarks puts a resource's audit events into words.
func whoRemarks(a *drift.Attribution) (remarks []remark) {
	if a == nil {
		return nil
	}
	for _, e := range a.Events {
		remarks = append(remarks, remark{"who", AuditLine(e)})
	}
	if a.Incomplete != "" {
		remarks = append(remarks, remark{"who", "the lookup is incomplete: " + a.Incomplete})
	} else if len(a.Events) == 0 {
		remarks = append(remarks, remark{"who", "no event was found, which does not mean that nobody changed it"})
	}
	return remarks
}

// AttributionLines returns the lines that reports show for an attribution, which may be nil.
func AttributionLines(a *drift.Attribution) (all []string) {
	for _, remark := range whoRemarks(a) {
		all = append(all, safetext.Inert(remark.label+": "+remark.text))
	}
	return all
}

// AuditLine puts an event into one line of plain text, as [DifferenceLine] does a difference.
func AuditLine(e drift.AuditEvent) string {
	text := timeText(e.Time) + " " + e.Name + " by " + e.Identity
	if e.SourceIdentity != "" {
		text += " (" + e.SourceIdentity + ")"
	}
	if e.SourceAddress != "" {
		text += " from " + e.SourceAddress
	}
	if e.Console {
		text += ", in the console"
	}
	if e.Deploy {
		text += ", as a deployment"
	}
	return safetext.Inert(text)
}
