package terraform

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// state returns the selected workspace's state. A plain file in its usual place
// is read without starting Terraform.
func (s *session) state(ctx context.Context) (*tfout.State, error) {
	if s.module.Backend == nil {
		dir := s.dir
		if s.cli.Workspace != defaultWorkspace {
			dir = filepath.Join(dir, "terraform.tfstate.d", s.cli.Workspace)
		}
		data, _ := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
		if state, err := tfout.ParseState(data); err == nil && len(state.Objects) > 0 {
			return state, nil
		}
	}
	return s.cli.State(ctx)
}

// readOthers reports whether the plan read something that the state lacks, as
// it would if it had been given a later one.
func readOthers(run *tfout.Run, state *tfout.State) bool {
	known := make(map[string]bool, len(state.Objects))
	for _, object := range state.Objects {
		known[cmp.Or(run.Stream.Moves[object.Address], object.Address)] = true
	}
	for address := range run.Stream.Started {
		if !known[address] {
			return true
		}
	}
	return false
}

// confirm withdraws what was read if the state moved meanwhile. The scan holds
// no lock, and an apply's own changes would look like drift.
func (s *session) confirm(ctx context.Context, before *tfout.State, result *drift.Result) {
	if ctx.Err() != nil {
		return
	}
	after, err := s.state(ctx)
	if err != nil {
		result.Error = cmp.Or(result.Error, drift.AsError(err))
		return
	}
	if after.Lineage == before.Lineage && after.Serial == before.Serial {
		return
	}
	result.Error = drift.Errorf(drift.ErrBusy, "the state changed during the scan (serial %d, then %d)", before.Serial, after.Serial).
		WithHint("An apply was running. Scan again when it has finished.")
	result.Error.Transient = true
	for i, r := range result.Resources {
		if r.Status != drift.NotChecked {
			r.Status, r.Reason = drift.NotChecked, drift.ReasonStale
			r.Differences, r.Suppressed, r.Remedy = nil, nil, drift.Remedy{}
			result.Resources[i] = r
		}
	}
}
