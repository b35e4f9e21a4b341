package terraform

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	"github.com/driftscan/driftscan/engines/terraform/internal/terragrunt"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// unit is what a session keeps about a Terragrunt unit.
type unit struct {
	copy *terragrunt.Copy
	// binary is the one that Terragrunt was told of.
	binary *tfcli.Binary
	// setup is what Terragrunt last made ready.
	setup terragrunt.Setup
	// asked is the TF_WORKSPACE that Terragrunt got, and workspace the one that it passed on.
	asked, workspace string
}

// serves reports whether what Terragrunt made ready holds for a workspace. The
// inputs and the dependencies' outputs may differ in another.
func (u unit) serves(workspace string) bool {
	return cmp.Or(workspace, defaultWorkspace) == cmp.Or(u.workspace, defaultWorkspace) || workspace == anyWorkspace && u.asked == ""
}

// prepareUnit has Terragrunt make the unit ready, and points the session at the result.
func (s *session) prepareUnit(ctx context.Context, workspace string) error {
	if _, err := os.Stat(filepath.Join(s.root.Dir, roots.UnitFile)); err != nil {
		return drift.Errorf(drift.ErrUnsupported, "this Terragrunt folder has no %s that can be read", roots.UnitFile).
			WithHint("For a stack, run terragrunt stack generate first. The JSON form cannot be scanned.")
	}
	name := cmp.Or(s.engine.opts.Terragrunt, "terragrunt")
	path, err := s.env.LookPath(name)
	if err != nil {
		return drift.Errorf(drift.ErrConfiguration, "this is a Terragrunt unit, and the program %s was not found", name).
			WithHint("Install it and put it on PATH, or exclude the unit.")
	}
	s.dir, s.unit = s.root.Dir, unit{copy: s.unit.copy}
	if err := s.read(); err != nil {
		return err
	}
	if s.unit.binary, err = s.binary(ctx); err != nil {
		return err
	}
	if s.unit.copy == nil {
		if s.unit.copy, err = terragrunt.NewCopy(ctx, s.root.Dir, s.root.Top, s.group.Dir, s.env, s.engine.opts.TerragruntHooks); err != nil {
			return err
		}
	}
	env := s.env
	if workspace != anyWorkspace && workspace != defaultWorkspace {
		s.unit.asked, s.unit.workspace = workspace, workspace
		env = env.With(tfcli.Env{"TF_WORKSPACE": workspace})
	}
	setup, err := terragrunt.Run{
		Path: path, Group: s.group, Copy: s.unit.copy, Env: env, Binary: s.unit.binary, Scrub: s.secrets.Scrub, Outputs: s.outputs,
	}.Prepare(ctx)
	if err != nil {
		return err
	}
	if err := s.adopt(setup); err != nil {
		return err
	}
	if !s.unit.serves(workspace) {
		return drift.Errorf(drift.ErrConfiguration, "the unit sets TF_WORKSPACE to %q, and %q was asked for", s.unit.workspace, workspace)
	}
	return nil
}

// adopt makes the folder that Terragrunt prepared the session's code.
func (s *session) adopt(setup terragrunt.Setup) error {
	s.dir, s.env, s.unit.setup, s.unit.workspace = setup.Dir, setup.Env.Unattended(), setup, setup.Env["TF_WORKSPACE"]
	s.learnEnv(s.env)
	return s.read()
}

// effective lays the session's own settings over those from Terragrunt.
func (s *session) effective() settings {
	all, setup := s.settings, s.unit.setup
	all.varFiles = slices.Concat(setup.VarFiles, all.varFiles)
	all.backendFiles = slices.Concat(setup.BackendConfigFiles, all.backendFiles)
	all.backend = map[string]string{}
	maps.Copy(all.backend, setup.BackendConfig)
	maps.Copy(all.backend, s.settings.backend)
	return all
}

// outputs reads a dependency's outputs in a session of its own, and so with the
// guards of any root. The sensitive ones become secrets of the unit.
func (s *session) outputs(ctx context.Context, setup terragrunt.Setup) ([]byte, error) {
	group, err := proc.NewGroup("")
	if err != nil {
		return nil, err
	}
	d := &session{engine: s.engine, root: s.root, log: s.log, secrets: s.secrets, group: group, unit: unit{binary: s.unit.binary}}
	defer d.close()
	dir, _, _ := strings.Cut(setup.Dir, string(filepath.Separator)+".terragrunt-cache")
	data, err := d.readOutputs(ctx, setup, dir)
	if err != nil {
		failure := *drift.AsError(err)
		failure.Message = "dependency " + filepath.Base(dir) + ": " + failure.Message
		return nil, &failure
	}
	var outputs map[string]struct {
		Sensitive bool
		Value     json.RawMessage
	}
	_ = json.Unmarshal(data, &outputs) // Terragrunt refuses what is not JSON
	for name, output := range outputs {
		if output.Sensitive {
			s.secrets.Collect(drift.Sensitive(output.Value))
		}
		s.secrets.Collect(drift.ValueOf(map[string]any{name: output.Value}))
	}
	return data, nil
}

func (s *session) readOutputs(ctx context.Context, setup terragrunt.Setup, unitDir string) ([]byte, error) {
	// Terragrunt may give only the backend. Without the unit's lock file, init would
	// download the newest version of each provider in the state.
	if lock, err := os.ReadFile(filepath.Join(unitDir, config.LockFile)); err == nil {
		if err := os.WriteFile(filepath.Join(setup.Dir, config.LockFile), lock, 0o600); err != nil {
			return nil, err
		}
	}
	if err := s.adopt(setup); err != nil {
		return nil, err
	}
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	workspace := cmp.Or(s.unit.workspace, defaultWorkspace)
	if err := s.mustExist(ctx, workspace); err != nil {
		return nil, err
	}
	s.cli.Workspace = workspace
	return s.cli.Outputs(ctx)
}
