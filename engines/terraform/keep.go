package terraform

import (
	"context"

	"github.com/driftscan/driftscan/drift"
)

// A PlanStore keeps plan files. A plan holds the whole state, the variables and
// the backend's settings, so it is as secret as they are. Package planstore has
// one for folders and buckets.
type PlanStore interface {
	// Keep stores the plan of one workspace, and says where it is. The link and the
	// error go into reports and alerts, so they must hold no secret. Keep may be
	// called concurrently.
	Keep(ctx context.Context, target drift.Target, plan []byte) (link string, err error)
}

// A planned is a result with the plan that it was read from.
type planned struct {
	drift.Result
	file []byte // nil unless plans are kept
}

// keep stores the plan of a workspace that has drifted. Any other plan would be
// one more copy of the state, with nothing to show.
func (s *session) keep(ctx context.Context, workspace string, file []byte, result *drift.Result) {
	if s.engine.opts.KeepPlans == nil || result.Status() != drift.VerdictDrifted {
		return
	}
	if file == nil {
		result.Notes = append(result.Notes, "Terraform saved no plan, so none was kept.")
		return
	}
	link, err := s.engine.opts.KeepPlans.Keep(ctx, s.root.target(workspace), file)
	if err == nil {
		result.Plan = link
		return
	}
	failure := drift.Errorf(drift.AsError(err).Kind, "the plan could not be kept: %w", err).
		WithHint("The findings are not affected. Check that the place for plans can be written to.")
	if result.Error == nil {
		result.Error = failure
	} else {
		result.Notes = append(result.Notes, failure.Message)
	}
}
