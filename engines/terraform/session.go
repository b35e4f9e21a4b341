package terraform

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/host"
	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

const defaultWorkspace = "default"

// A session is one scan of one root.
type session struct {
	engine  *Engine
	root    roots.Root
	alone   bool // the engine has no other root
	log     *slog.Logger
	secrets drift.Secrets

	module  *config.Module
	lock    []config.LockedProvider
	hasLock bool
	inputs  config.Inputs
	tree    config.Tree
	cli     *tfcli.CLI
	host    *host.Host // nil on the plain route
	notes   []string   // for every workspace
}

// scan returns one result for each workspace.
func (s *session) scan(ctx context.Context) []drift.Result {
	group, err := proc.NewGroup("")
	if err == nil {
		defer s.close(group)
		err = s.open(ctx, group)
	}
	workspaces, existing := s.engine.opts.Workspaces, []string{defaultWorkspace}
	if err == nil && !slices.Equal(workspaces, existing) {
		existing, err = s.cli.Workspaces(ctx)
	}
	var results []drift.Result
	for _, workspace := range workspaces {
		var result drift.Result
		switch {
		case err != nil:
			result.Error = drift.AsError(err)
		case !slices.Contains(existing, workspace):
			result.Error = drift.Errorf(drift.ErrNotFound, "workspace %q does not exist (found: %s)", workspace, strings.Join(existing, ", "))
		default:
			result = s.scanWorkspace(ctx, workspace)
		}
		result.Target = drift.Target{Engine: Name, ID: s.root.ID, Labels: map[string]string{"workspace": workspace}}
		if workspace != defaultWorkspace {
			result.Target.ID += "#" + workspace
		}
		result.Notes = slices.Concat(s.notes, result.Notes)
		results = append(results, result)
	}
	return results
}

func (s *session) close(group *proc.Group) {
	if s.host != nil {
		s.host.Close()
	}
	if err := group.Close(); err != nil {
		s.log.Error("the private folder could not be removed", "error", err)
	}
}

// open reads the root and initialises it.
func (s *session) open(ctx context.Context, group *proc.Group) error {
	s.learnEnv(s.engine.env)
	if err := s.read(); err != nil {
		return err
	}
	varFiles, err := s.locate("var file", s.engine.opts.VarFiles)
	if err != nil {
		return err
	}
	if s.inputs, err = s.module.LoadInputs(s.engine.env, varFiles); err != nil {
		return drift.Errorf(drift.ErrConfiguration, "%w", err)
	}
	s.learnVariables()
	binary, err := s.binary(ctx)
	if err != nil {
		return err
	}
	if s.module.NeedsTofu && !binary.IsTofu {
		return errNeedsTofu()
	}
	s.cli = &tfcli.CLI{
		Binary: binary, Group: group, Dir: s.root.Dir, Env: s.engine.env, VarFiles: varFiles,
		EarlyVariables: s.module.HasConstVariables(), Scrub: s.secrets.Scrub, Logger: s.log,
	}
	if err := s.init(ctx); err != nil {
		return err
	}
	if s.tree.NeedsTofu() && !binary.IsTofu {
		return errNeedsTofu()
	}
	return nil
}

// read loads the root's own files, and refuses a root that is not safe to scan.
func (s *session) read() (err error) {
	if err := refuseTerragrunt(s.root.Dir); err != nil {
		return err
	}
	if s.module, err = config.Load(s.root.Dir); err != nil {
		return drift.Errorf(drift.ErrConfiguration, "%w", err).WithHint("Run terraform validate in the root to see the whole error.")
	}
	s.lock, err = config.ReadLock(s.root.Dir)
	if s.hasLock = err == nil; err != nil && !errors.Is(err, fs.ErrNotExist) {
		return drift.Errorf(drift.ErrConfiguration, "%w", err)
	}
	selected, _ := os.ReadFile(filepath.Join(s.root.Dir, ".terraform", "environment"))
	if name := strings.TrimSpace(string(selected)); name != "" && !slices.Contains(s.engine.opts.Workspaces, name) {
		s.notes = append(s.notes, "The workspace "+name+" is selected in this checkout, and was not scanned.")
	}
	return refuseWrites(s.module)
}

// locate returns the absolute paths of files that the options name.
func (s *session) locate(what string, names []string) ([]string, error) {
	var paths []string
	for _, name := range names {
		candidates := []string{name}
		if !filepath.IsAbs(name) {
			// Not joined: the system follows a linked root before it takes a "..".
			candidates = []string{s.root.Dir + string(filepath.Separator) + name, filepath.Join(s.engine.cwd, name)}
		}
		i := slices.IndexFunc(candidates, func(path string) bool {
			_, err := os.Stat(path)
			return err == nil
		})
		if i < 0 {
			return nil, drift.Errorf(drift.ErrConfiguration, "the %s %s does not exist", what, name).
				WithHint("A relative path is looked for in the root, and then in the current folder.")
		}
		paths = append(paths, candidates[i])
	}
	return paths, nil
}
