package terraform

import (
	"context"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/records"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// largeState is a number of objects.
const largeState = 2000

// scanWorkspace scans a workspace that exists.
func (s *session) scanWorkspace(ctx context.Context, workspace string) drift.Result {
	s.cli.Workspace = workspace
	state, err := s.state(ctx)
	if err != nil {
		return drift.Result{Error: drift.AsError(err)}
	}
	s.cli.Large = len(state.Objects) > largeState
	in := records.Input{
		Objects: state.Managed(), Declared: s.tree.Declare(s.inputs, workspace), Scrub: s.secrets.Scrub,
		Attributes: s.tree.Attributes(s.inputs, workspace),
		Validate:   func() []tfout.Diagnostic { return s.cli.Validate(ctx) },
		WithCode:   s.engine.opts.Mode == drift.ModePlan, Invocation: s.invocation(workspace),
	}
	s.learnState(state, in.Declared)
	if len(s.engine.opts.Targets) > 0 {
		in.Narrowed, in.Targets = true, s.ownTargets(in.Objects)
	}

	var result drift.Result
	var planFile []byte
	switch {
	case len(in.Objects) == 0 && !s.settings.allowEmptyState:
		result.Error = errNoState(state, workspace)
	case len(in.Objects) == 0 && !in.WithCode || in.Narrowed && len(in.Targets) == 0:
		s.needsInit = true // no plan repeats its checks
		in.Run = &tfout.Run{Stream: tfout.ParseStream(nil)}
		result = records.Build(in)
	default:
		best := s.refresh(ctx, &in, state)
		result, planFile = best.Result, best.file
		if result.Status() != drift.VerdictInSync || readOthers(in.Run, state) {
			s.confirm(ctx, state, &result)
			withdrawChanges(&result)
		}
	}
	s.addSources(result.Resources)
	if state.Lineage != "" {
		result.State = &drift.State{Lineage: state.Lineage, Serial: state.Serial, Digest: digestOf(state)}
	}
	s.keep(ctx, workspace, planFile, &result)
	return result
}

func errNoState(state *tfout.State, workspace string) *drift.Error {
	err := drift.Errorf(drift.ErrNoState, "workspace %q has no state", workspace)
	if state.Lineage != "" {
		err = drift.Errorf(drift.ErrNoState, "the state of workspace %q manages no resources", workspace)
	}
	return err.WithHint("Check the backend configuration and the workspace. If nothing is deployed here, allow an empty state.")
}

// refresh reads the resources, and plans again where another kind of plan
// would read more of them.
func (s *session) refresh(ctx context.Context, in *records.Input, state *tfout.State) planned {
	plan := func(opts tfcli.PlanOptions) planned {
		opts.WithFile = s.engine.opts.KeepPlans != nil
		if in.Run = s.plan(ctx, opts, state); in.Run.Plan != nil {
			s.learnPlan(in.Run.Plan, in.Declared)
		}
		return planned{records.Build(*in), in.Run.File}
	}
	opts := tfcli.PlanOptions{Normal: in.WithCode, Parallelism: s.engine.opts.Parallelism}
	// A target that the state lacks may be the new address of a move.
	if !slices.ContainsFunc(in.Targets, func(target string) bool { return !holds(in.Objects, target) }) {
		opts.Targets = in.Targets
	}
	result := plan(opts)

	// -target fails on a move that it leaves out, and show on a resource that was
	// not read and has an older schema.
	if len(opts.Targets) > 0 && result.Failed() && ctx.Err() == nil && (in.Run.Plan == nil || records.OnlyEvaluationFailed(in.Run)) {
		opts.Targets = nil
		result = better(result, plan(opts))
	}
	// A refresh-only plan cannot evaluate what refers to a missing instance.
	if !opts.Normal && result.Failed() && ctx.Err() == nil && records.OnlyEvaluationFailed(in.Run) {
		opts.Normal = true
		result = better(result, plan(opts))
	}
	return result
}

// better returns the second result unless it read less than the first.
func better(first, second planned) planned {
	read := func(r planned) int {
		c := r.Counts()
		return c.InSync + c.Modified + c.Deleted
	}
	if read(second) < read(first) {
		return first
	}
	return second
}
