package tfcli

import (
	"context"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// Outputs returns the workspace's outputs as JSON, with the sensitive ones.
func (c *CLI) Outputs(ctx context.Context) ([]byte, error) {
	return c.output(ctx, "output", c.withVarFiles(c.Binary.alwaysTakesVariables(), "output", "-json")...)
}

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
