package tfcli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// A CLI runs commands in one folder, with a data folder of its own.
type CLI struct {
	Binary *Binary
	Group  *proc.Group
	Dir    string
	Env    Env
	// Workspace must be "" or one that Workspaces has listed: Terraform creates
	// the state of any other.
	Workspace string
	VarFiles  []string
	// EarlyVariables is set for a root that needs its variables outside plan.
	EarlyVariables bool
	// Large is set for a root so large that its memory matters more than its speed.
	Large bool
	// Reattach names the providers that are already running.
	Reattach tfexec.ReattachInfo
	// Scrub removes known secrets from an error.
	Scrub  func(string) string
	Logger *slog.Logger

	dataDir string // for Install
}

// DataDir returns the commands' TF_DATA_DIR.
func (c *CLI) DataDir() string { return cmp.Or(c.dataDir, filepath.Join(c.Group.Dir, "data")) }

// Environment returns the variables that Terraform, and so a provider, gets.
func (c *CLI) Environment() Env {
	env := c.Env.With(Env{"TF_DATA_DIR": c.DataDir(), "PWD": c.Dir})
	env["TMPDIR"] = c.Group.Sockets // a provider listens there, and a killed program leaves its files
	// These are short-lived Go programs, which allocate much as they start.
	if env["GOGC"] == "" && env["GOMEMLIMIT"] == "" && !c.Large {
		env["GOGC"], env["GOMEMLIMIT"] = "1600", "1GiB"
	}
	if c.Workspace != "" {
		env["TF_WORKSPACE"] = c.Workspace
	}
	return env
}

type output struct {
	stdout, stderr []byte
	code           int
}

func (c *CLI) command(ctx context.Context, args ...string) *exec.Cmd {
	env := c.Environment()
	if len(c.Reattach) > 0 {
		env["TF_REATTACH_PROVIDERS"] = reattachValue(c.Reattach)
	}
	cmd := c.Group.Command(ctx, c.Binary.Path, args...)
	cmd.Dir, cmd.Env = c.Dir, env.List()
	return cmd
}

// run returns an error only if the command did not run to its end.
func (c *CLI) run(ctx context.Context, cmd *exec.Cmd) (output, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	out := output{stdout.Bytes(), stderr.Bytes(), cmd.ProcessState.ExitCode()}
	c.Logger.DebugContext(ctx, "ran a command", "command", cmd.Args[1], "exit", out.code, "elapsed", time.Since(start))
	if ctx.Err() != nil {
		return out, ctx.Err()
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return out, drift.Errorf(drift.ErrInternal, "%s: %w", cmd.Args[1], err)
	}
	return out, nil
}

// output returns the stdout of a command that must succeed.
func (c *CLI) output(ctx context.Context, name string, args ...string) ([]byte, error) {
	out, err := c.run(ctx, c.command(ctx, args...))
	if err == nil && out.code != 0 {
		return nil, tfout.Failure(name, tfout.ParseText(out.stderr), c.Scrub)
	}
	return out.stdout, err
}

// withVarFiles adds the var files to the arguments if the command takes them.
func (c *CLI) withVarFiles(takes bool, args ...string) []string {
	if takes {
		for _, path := range c.VarFiles {
			args = append(args, "-var-file="+path)
		}
	}
	return args
}

func (c *CLI) needsVariables() bool { return c.EarlyVariables || c.Binary.alwaysTakesVariables() }
