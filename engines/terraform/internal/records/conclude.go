package records

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// conclude sets the result's error and notes.
func (b *builder) conclude(result *drift.Result) {
	counts := result.Counts()
	if counts.Deleted > 0 && counts.InSync+counts.Modified == 0 && !b.Narrowed {
		result.Notes = append(result.Notes, "Every resource that was read is gone. The scan may be looking in the wrong account or region.")
	}
	var planErr *drift.Error
	unread := slices.IndexFunc(result.Resources, drift.Resource.Failed)
	if b.Run.Failed {
		planErr = tfout.Failure("plan", b.Run.Stream.Diagnostics, b.Scrub)
		// The error of an instance whose block is gone names no address.
		if planErr.Kind == drift.ErrConfiguration && hasUnfinishedRead(b.Run.Stream) {
			planErr.Kind = drift.ErrRead
		}
		if unread < 0 && !b.WithCode && OnlyEvaluationFailed(b.Run) {
			result.Notes = append(result.Notes, "Every resource was read, but the code could not be evaluated: "+planErr.Message)
			planErr = nil
		}
	}
	if b.wasCutShort() {
		planErr = nil
	}
	result.Error = cmp.Or(planErr, drift.AsError(b.Run.Err), b.findings.incomplete, b.unmatchedTarget())
	if result.Error == nil && unread >= 0 {
		r := result.Resources[unread]
		result.Error = drift.Errorf(drift.ErrRead, "%s could not be read: %s", r.Address,
			cmp.Or(strings.Join(b.findings.notes[r.Address], "; "), "Terraform did not report reading it"))
	}
}

func (b *builder) unmatchedTarget() *drift.Error {
	for _, target := range b.Targets {
		if !slices.ContainsFunc(b.instances, func(i instance) bool { return addr.Contains(target, i.Address) }) {
			return drift.Errorf(drift.ErrNotFound, "the target %s matches nothing in the state", target).
				WithHint("Compare it with the output of terraform state list.")
		}
	}
	return nil
}

// OnlyEvaluationFailed reports whether a plan failed on the code alone, as when
// an expression uses an instance that was deleted out of band.
func OnlyEvaluationFailed(run *tfout.Run) bool {
	errs := tfout.Errors(run.Stream.Diagnostics)
	return run.Plan != nil && len(errs) > 0 && !hasUnfinishedRead(run.Stream) && !slices.ContainsFunc(errs, func(d tfout.Diagnostic) bool {
		return d.Address != "" || d.Kind() != drift.ErrConfiguration
	})
}

func hasUnfinishedRead(stream *tfout.Stream) bool {
	for address, started := range stream.Started {
		if started > stream.Completed[address] {
			return true
		}
	}
	return false
}
