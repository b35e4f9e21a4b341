package tfcli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// Workspaces lists the workspaces that exist.
func (c *CLI) Workspaces(ctx context.Context) ([]string, error) {
	const name = "workspace list"
	if c.needsVariables() { // terraform-exec refuses TF_VAR_*
		data, err := c.output(ctx, name, c.withVarFiles(c.Binary.alwaysTakesVariables(), "workspace", "list", "-no-color")...)
		var names []string
		for line := range strings.Lines(string(data)) {
			if words := strings.Fields(strings.TrimPrefix(line, "* ")); len(words) == 1 {
				names = append(names, words[0])
			}
		}
		return names, err
	}

	tf, err := tfexec.NewTerraform(c.Dir, c.Binary.Path)
	if err != nil {
		return nil, err
	}
	if err := tf.SetEnv(tfexec.CleanEnv(c.Environment())); err != nil {
		return nil, err
	}
	_ = tf.SetWaitDelay(proc.Grace) // fails on Windows, where a cancelled command is killed at once
	var stderr bytes.Buffer
	tf.SetStderr(&stderr)
	names, _, err := tf.WorkspaceList(ctx, tfexec.Reattach(c.Reattach))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), error(tfout.Failure(name, tfout.ParseText(stderr.Bytes()), c.Scrub)))
	}
	if len(names) == 0 {
		return nil, errors.New(name + " printed nothing")
	}
	return names, nil
}

func reattachValue(info tfexec.ReattachInfo) string {
	data, _ := json.Marshal(info) // strings and numbers always marshal
	return string(data)
}
