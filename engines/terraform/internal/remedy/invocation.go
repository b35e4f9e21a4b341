package remedy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/shellquote"
)

// An Invocation is how a person runs Terraform on one workspace of a root.
type Invocation struct {
	Binary, Dir, Workspace string
	// Terragrunt is the program that runs Binary, if the root is a unit.
	Terragrunt string
	// Ref is the Git ref that was scanned, if not the working tree.
	Ref string
	// VarFiles and BackendFiles are absolute, or relative to Dir.
	VarFiles, BackendFiles []string
	// InitTakesVariables is set if init may need VarFiles too.
	InitTakesVariables bool
	// IsTofu is set for OpenTofu, which may need VarFiles to open the state.
	IsTofu bool
	// BackendSettings and Env name what the scan was given. No step holds their values.
	BackendSettings, Env []string
}

func (v Invocation) command(arguments ...string) string {
	program := []string{v.Binary, "-chdir=" + v.Dir}
	if v.Terragrunt != "" {
		program = []string{v.Terragrunt, "run", "--working-dir=" + v.Dir, "--tf-path=" + v.Binary, "--"}
	}
	// The default workspace is named too, since the checkout may have selected another.
	return shellquote.Join(slices.Concat([]string{"env", "TF_WORKSPACE=" + v.Workspace}, program, arguments)...)
}

// operation returns a plan or an apply, of one resource or, with "", of the root.
func (v Invocation) operation(target string, arguments ...string) string {
	arguments = append(arguments, flags("-var-file=", v.VarFiles)...)
	if target != "" {
		arguments = append(arguments, "-target="+target)
	}
	return v.command(arguments...)
}

func (v Invocation) untaint(address string) string {
	if !v.IsTofu { // Terraform refuses -var-file here
		v.VarFiles = nil
	}
	return v.command(slices.Concat([]string{"untaint"}, flags("-var-file=", v.VarFiles), []string{address})...)
}

// preparation returns the steps that come before any other Terraform command.
func (v Invocation) preparation() []drift.Step {
	var steps []drift.Step
	if v.Ref != "" {
		steps = append(steps, drift.Step{Text: fmt.Sprintf("Check out %s, the ref that was scanned.", v.Ref)})
	}
	if len(v.Env) > 0 {
		steps = append(steps, drift.Step{Text: fmt.Sprintf("Set %s as the scan's settings do.", strings.Join(v.Env, ", "))})
	}
	// Without its settings, an init could succeed and lead to another state.
	if len(v.BackendSettings) > 0 {
		return append(steps, drift.Step{Text: fmt.Sprintf("Run init -reconfigure in %s, with the scan's backend configuration, including %s.",
			v.Dir, strings.Join(v.BackendSettings, ", "))})
	}
	arguments := []string{"init"}
	if len(v.BackendFiles) > 0 { // the checkout may be set up for another backend, whose state must not migrate
		arguments = slices.Concat(arguments, []string{"-reconfigure"}, flags("-backend-config=", v.BackendFiles))
	}
	if v.InitTakesVariables {
		arguments = append(arguments, flags("-var-file=", v.VarFiles)...)
	}
	return append(steps, drift.Step{Text: "Initialise the root.", Command: v.command(arguments...)})
}

func flags(prefix string, values []string) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = prefix + value
	}
	return all
}
