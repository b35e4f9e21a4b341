package tfcli

import (
	"context"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// State returns the workspace's state.
func (c *CLI) State(ctx context.Context) (*tfout.State, error) {
	data, err := c.output(ctx, "state pull", c.withVarFiles(c.needsVariables(), "state", "pull")...)
	if err != nil {
		return nil, err
	}
	state, err := tfout.ParseState(data)
	if err != nil {
		return nil, drift.Errorf(drift.ErrUnsupported, "state pull: %w", err)
	}
	return state, nil
}
