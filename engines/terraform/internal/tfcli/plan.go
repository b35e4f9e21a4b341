package tfcli

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// PlanOptions adjusts Plan.
type PlanOptions struct {
	// Normal makes a plan that also compares the code with what was read.
	Normal      bool
	Targets     []string
	Parallelism int
	// WithFile asks for the contents of the plan's file.
	WithFile bool
}

func (c *CLI) planArgs(opts PlanOptions, file string) []string {
	args := []string{"plan", "-input=false", "-lock=false", "-json", "-out=" + file}
	if !opts.Normal {
		args = append(args, "-refresh-only")
	}
	if c.Binary.IsTofu {
		// When a signal stops it, it saves the local state that it read, even over a later one.
		args = append(args, "-state-out="+file+".state", "-backup=-")
	}
	if opts.Parallelism > 0 {
		args = append(args, "-parallelism="+strconv.Itoa(opts.Parallelism))
	}
	for _, target := range opts.Targets {
		args = append(args, "-target="+target)
	}
	return c.withVarFiles(true, args...)
}

// Plan makes a plan, decodes it and deletes its file.
func (c *CLI) Plan(ctx context.Context, opts PlanOptions) *tfout.Run {
	// A new name each time, so that a plan that saves nothing shows nothing.
	dir, err := os.MkdirTemp(c.Group.Dir, "plan")
	if err != nil {
		return &tfout.Run{Stream: tfout.ParseStream(nil), Err: err}
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "tfplan")

	cmd := c.command(ctx, c.planArgs(opts, file)...)
	// An interrupted plan may save the state that it read, even over a later one.
	cmd.Cancel = func() error { return cmd.Process.Kill() }
	out, err := c.run(ctx, cmd)
	run := &tfout.Run{Normal: opts.Normal, Stream: tfout.ParseStream(out.stdout), Failed: out.code != 0, Err: err}
	if err == nil && run.Stream.Interrupted {
		run.Err = drift.Errorf(drift.ErrCanceled, "plan: Terraform was interrupted")
	}
	if run.Err != nil {
		run.Stream.Summarised = false
		return run
	}
	if run.Failed && len(tfout.Errors(run.Stream.Diagnostics)) == 0 {
		run.Stream.Diagnostics = append(run.Stream.Diagnostics, tfout.ParseText(out.stderr)...)
	}
	if _, err := os.Stat(file); err != nil {
		run.Failed = true
		return run
	}
	if run.Plan, run.Err = c.show(ctx, file); run.Err == nil && opts.WithFile {
		run.File, run.Err = os.ReadFile(file)
	}
	return run
}

func (c *CLI) show(ctx context.Context, file string) (*tfout.Plan, error) {
	args := c.withVarFiles(c.Binary.alwaysTakesVariables(), "show", "-json", "-no-color")
	data, err := c.output(ctx, "show", append(args, file)...)
	if err != nil {
		return nil, err
	}
	plan, err := tfout.ParsePlan(data)
	if err != nil {
		return nil, drift.Errorf(drift.ErrUnsupported, "show: %w", err)
	}
	return plan, nil
}

// Validate returns what Terraform has to say about the code without reading anything.
func (c *CLI) Validate(ctx context.Context) []tfout.Diagnostic {
	out, _ := c.run(ctx, c.command(ctx, c.withVarFiles(c.needsVariables(), "validate", "-json")...))
	var report struct{ Diagnostics []tfout.Diagnostic }
	_ = json.Unmarshal(out.stdout, &report) // no answer excuses no warning
	return report.Diagnostics
}
