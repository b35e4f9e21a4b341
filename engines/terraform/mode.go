package terraform

import (
	"cmp"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

func checkedMode(mode drift.Mode) (drift.Mode, error) {
	if mode = cmp.Or(mode, drift.ModeRefresh); mode != drift.ModeRefresh && mode != drift.ModePlan {
		return "", drift.Errorf(drift.ErrConfiguration, "the mode %q is neither %s nor %s", mode, drift.ModeRefresh, drift.ModePlan)
	}
	return mode, nil
}

// learnPlannedValues learns the secrets that are in no state yet.
func (s *session) learnPlannedValues(plan *tfout.Plan, declared *config.Declarations) {
	for _, entry := range plan.Changes {
		if change := entry.Change; !change.Actions.NoOp() {
			marks := diff.MaskOf(change.AfterSensitive)
			s.learnObject(change.After, declared.Blocks[addr.Block(entry.Address)], func(name string) bool { return marks.Member(name).Any() })
			s.secrets.Collect(drift.Sensitive(diff.Marked(change.After, change.AfterSensitive)))
		}
	}
}

// withdrawChanges forgets a plan that was made while an apply moved the state.
func withdrawChanges(result *drift.Result) {
	if result.Error == nil || result.Error.Kind != drift.ErrBusy {
		return
	}
	result.Changes = 0
	for i := range result.Resources {
		if r := &result.Resources[i]; r.Planned {
			r.Planned, r.Remedy = false, drift.Remedy{}
		}
	}
}
