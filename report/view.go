package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// A resourceView is what the formats for people say about a resource. Its text
// is not yet escaped.
type resourceView struct {
	*drift.Resource
	changes []differenceView
	remarks []remark
}

// A remark is a labelled line under a resource.
type remark struct{ label, text string }

func viewResource(res *drift.Resource) resourceView {
	view := resourceView{Resource: res, remarks: remarksOn(res)}
	for _, d := range res.Differences {
		view.changes = append(view.changes, viewDifference(d))
	}
	return view
}

// remarksOn is the one source of the lines that follow a resource's differences,
// in every format for people.
func remarksOn(res *drift.Resource) (remarks []remark) {
	isNoted := len(res.Notes) > 0 || slices.ContainsFunc(res.Differences, func(d drift.Difference) bool { return d.Note != "" })
	if text, ok := reasonTexts[res.Reason]; ok && !isNoted && res.Status.Drifted() {
		remarks = append(remarks, remark{"note", text})
	}
	for _, note := range res.Notes {
		remarks = append(remarks, remark{"note", note})
	}
	return append(remarks, whoRemarks(res.Attribution)...)
}

// reasonTexts explain why a resource was not checked, and the kinds of drift
// that are not a plain change in the cloud.
var reasonTexts = map[drift.Reason]string{
	drift.ReasonAbsorbed:        "an apply has copied this into the state, so no plan shows it",
	drift.ReasonDiffersFromCode: "it differs from the code, so an apply would change it",
	drift.ReasonReadFailed:      "the read failed",
	drift.ReasonNotReached:      "the scan stopped before the read",
	drift.ReasonStale:           "the only answer was out of date",
	drift.ReasonBusy:            "another operation was in the way",
	drift.ReasonUnsupported:     "the type has no drift detection",
	drift.ReasonNotApplied:      "in the code, and not deployed",
	drift.ReasonDeposed:         "replaced, and awaiting deletion",
	drift.ReasonNotTargeted:     "the scan was narrowed to others",
	drift.ReasonUnmanaged:       "no engine manages it",
}

const unexplained = "(the engine did not say what changed)"

func (r resourceView) isUnexplained() bool {
	return r.Status == drift.Modified && len(r.Differences)+len(r.Notes) == 0
}

// about returns the type, the id and the reason, where the address does not say them.
func (r resourceView) about() (parts []string) {
	if !strings.Contains(r.Address, r.Type) {
		parts = append(parts, r.Type)
	}
	if r.ID != "" && r.ID != r.Address {
		parts = append(parts, r.ID)
	}
	if r.Reason != "" {
		parts = append(parts, "("+string(r.Reason)+")")
	}
	return parts
}

// severity repeats no word that it does not know.
func (r resourceView) severity() drift.Severity {
	if r.Severity == drift.Low || r.Severity == drift.High {
		return r.Severity
	}
	return drift.Medium
}

// verb is "modified" or "deleted", for a drifted resource.
func (r resourceView) verb() string { return strings.ToLower(string(r.Status)) }

// position returns a source as file:line, or "".
func position(source drift.Source) string {
	if source.Line == 0 {
		return source.File
	}
	return fmt.Sprintf("%s:%d", source.File, source.Line)
}

// title names a finding where no heading names its target.
func (r resourceView) title(t target) string {
	return safetext.Inert(fmt.Sprintf("%s was %s in %s (%s)", r.Address, r.verb(), targetName(t.Target), r.severity()))
}

// A remedyView is one way to deal with a finding.
type remedyView struct {
	label string
	steps []drift.Step
}

// remedies gives a caution only once for a run of steps.
func (r resourceView) remedies() (all []remedyView) {
	for _, remedy := range []remedyView{{"revert", r.Remedy.Revert}, {"accept", r.Remedy.Accept}} {
		steps := slices.Clone(remedy.steps)
		for i := 1; i < len(steps); i++ {
			if remedy.steps[i-1].Caution == steps[i].Caution {
				steps[i].Caution = ""
			}
		}
		if len(steps) > 0 {
			all = append(all, remedyView{remedy.label, steps})
		}
	}
	return all
}

const commandElsewhere = "(the command is in the JSON report)"

// isPastable reports whether a command can be shown whole and unaltered.
func isPastable(command string) bool { return safetext.Inert(command) == command }

// suppressedText puts a suppressed difference into words.
func suppressedText(res *drift.Resource, d drift.Difference) string {
	if d.Path == "" {
		return cmp.Or(wholeResource(res, d), "(the whole resource)")
	}
	return DifferenceLine(d)
}

// wholeResource names the suppressed difference that has no path.
func wholeResource(res *drift.Resource, d drift.Difference) string {
	if d.Kind != drift.Remove {
		return ""
	}
	return "(" + cmp.Or(string(res.Reason), "deleted") + ")"
}
