package terraform

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// This file decides which workspaces of a root are scanned.

const defaultWorkspace = "default"

// workspaces returns those that were named, or else those that the root uses,
// less those that the selector turns down.
func (s *session) workspaces(ctx context.Context) ([]string, error) {
	base, err := s.engine.layout.settings(s.root, anyWorkspace)
	if err != nil {
		return nil, err
	}
	if named := s.engine.named(base); len(named) > 0 {
		return slices.DeleteFunc(named, s.unwanted), nil
	}
	if base.backendVaries {
		return nil, errBackendVaries()
	}
	s.settings = base
	if !s.hasLocalWorkspaces() {
		if err := s.use(ctx, anyWorkspace); err != nil {
			return nil, err
		}
		if s.unit.workspace != "" {
			return slices.DeleteFunc([]string{s.unit.workspace}, s.unwanted), nil
		}
	}
	existing, err := s.existing(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(existing), func(name string) bool {
		return s.unwanted(name) || name == defaultWorkspace && len(existing) > 1 && s.defaultIsUnused(ctx)
	}), nil
}

func errBackendVaries() error {
	return drift.Errorf(drift.ErrConfiguration, "the backend settings depend on the workspace, so no one backend can list the workspaces").
		WithHint("Name this root's workspaces. If each backend holds only a default workspace, make them variants.")
}

// named returns the workspaces that the options or TF_WORKSPACE name.
func (e *Engine) named(base settings) []string {
	if name := e.ambient.With(base.env)["TF_WORKSPACE"]; name != "" && len(base.workspaces) == 0 {
		return []string{name}
	}
	return base.workspaces
}

// hasLocalWorkspaces reports whether the workspaces are the folders in
// terraform.tfstate.d, which no process is needed to list.
func (s *session) hasLocalWorkspaces() bool {
	if s.root.IsUnit && s.cli == nil {
		return false
	}
	backend, settings := s.module.Backend, s.effective()
	_, moved := settings.backend["workspace_dir"]
	return backend == nil || backend.Type == "local" && backend.Args["workspace_dir"] == nil && !moved && len(settings.backendFiles) == 0
}

// existing lists the workspaces of the backend in use.
func (s *session) existing(ctx context.Context) (_ []string, err error) {
	switch {
	case s.listed != nil:
	case s.hasLocalWorkspaces():
		entries, err := os.ReadDir(filepath.Join(s.dir, "terraform.tfstate.d"))
		if err != nil && !os.IsNotExist(err) {
			return nil, drift.Errorf(drift.ErrPermission, "listing the workspaces: %w", err)
		}
		names := []string{defaultWorkspace}
		for _, entry := range entries {
			if entry.IsDir() && entry.Name() != defaultWorkspace {
				names = append(names, entry.Name())
			}
		}
		return names, nil
	case s.module.Backend.Type == "http": // it has none, and fails when asked
		return []string{defaultWorkspace}, nil
	default:
		s.cli.Workspace = ""
		s.listed, err = s.cli.Workspaces(ctx)
	}
	return s.listed, err
}

// defaultIsUnused looks without the settings of a workspace, which nobody has
// written for an unused one. In doubt the answer is no, and its scan says more.
func (s *session) defaultIsUnused(ctx context.Context) bool {
	if s.lacksLocalDefault() {
		return true
	}
	if s.use(ctx, anyWorkspace) != nil {
		return false
	}
	s.cli.Workspace = defaultWorkspace
	state, err := s.state(ctx)
	return err == nil && len(state.Managed()) == 0
}

func (s *session) lacksLocalDefault() bool {
	info, err := os.Stat(filepath.Join(s.dir, "terraform.tfstate"))
	return s.module.Backend == nil && (os.IsNotExist(err) || err == nil && info.Size() == 0)
}

// mustExist keeps a mistyped name from Terraform, which would create its state.
func (s *session) mustExist(ctx context.Context, workspace string) error {
	if workspace == defaultWorkspace {
		return nil
	}
	existing, err := s.existing(ctx)
	if err == nil && !slices.Contains(existing, workspace) {
		return drift.Errorf(drift.ErrNotFound, "workspace %q does not exist (found: %s)", workspace, strings.Join(existing, ", "))
	}
	return err
}

// selectedNote warns of a workspace that the checkout has selected and the scan leaves out.
func (s *session) selectedNote(scanned []string) []string {
	selected, _ := os.ReadFile(filepath.Join(s.root.Dir, ".terraform", "environment"))
	name := strings.TrimSpace(string(selected))
	if name == "" || name == defaultWorkspace || slices.Contains(scanned, name) || s.unwanted(name) {
		return nil
	}
	return []string{"The workspace " + name + " is selected in this checkout, and was not scanned."}
}
