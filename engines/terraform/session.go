package terraform

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/host"
	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
	"github.com/driftscan/driftscan/internal/accents"
)

// A session is one scan of one root. Its workspaces share one init for as long
// as their settings allow, and the downloaded modules in any case.
type session struct {
	engine    *Engine
	root      estateRoot
	alone     bool // the engine has no other root
	selectors []drift.Selector
	log       *slog.Logger
	secrets   *drift.Secrets
	group     *proc.Group
	unit      unit
	shadow    string // the stand-in for the code, once there is one
	needsInit bool   // skipping it has left a doubt

	settings settings // for the workspace in use
	env      tfcli.Env
	dir      string // holds the code: the root, or what Terragrunt made of it
	module   *config.Module
	lock     []config.LockedProvider
	hasLock  bool
	inputs   config.Inputs

	// These belong to the init in use.
	opened      *settings
	openErr     error
	tree        config.Tree
	cli         *tfcli.CLI
	host        *host.Host // nil on the plain route
	hosted      string     // the workspace in the providers' environment
	listed      []string   // the backend's workspaces, once they are known
	notes       []string   // for every workspace
	initSkipped bool
}

// scan returns one result for each workspace.
func (s *session) scan(ctx context.Context) []drift.Result {
	s.learnEnv(s.engine.env)
	var workspaces []string
	var err error
	if s.group, err = proc.NewGroup(""); err == nil {
		defer s.close()
		err = s.read()
	}
	if err == nil {
		workspaces, err = s.workspaces(ctx)
	}
	if err != nil {
		return []drift.Result{{Target: s.root.target(anyWorkspace), Error: drift.AsError(err)}}
	}
	var results []drift.Result
	selected := s.selectedNote(workspaces)
	for _, workspace := range workspaces {
		result := s.visit(ctx, workspace)
		if s.startsOver(ctx, result) {
			result = s.visit(ctx, workspace)
		}
		result.Target = s.root.target(workspace)
		result.Notes = slices.Concat(selected, s.notes, result.Notes)
		results = append(results, result)
	}
	s.excuseTargets(results)
	return results
}

// visit gets ready for a workspace, and scans it.
func (s *session) visit(ctx context.Context, workspace string) drift.Result {
	err := s.use(ctx, workspace)
	if err == nil {
		err = s.mustExist(ctx, workspace)
	}
	if err == nil {
		err = s.rehost(ctx, workspace)
	}
	if err != nil {
		return drift.Result{Error: drift.AsError(err)}
	}
	return s.scanWorkspace(ctx, workspace)
}

func (s *session) close() {
	if s.host != nil {
		s.host.Close()
	}
	if err := s.group.Close(); err != nil {
		s.log.Error("the private folder could not be removed", "error", err)
	}
}

// use gets ready for a workspace. With another environment, backend or binary,
// that takes another init and other provider processes.
func (s *session) use(ctx context.Context, workspace string) (err error) {
	if s.settings, err = s.engine.layout.settings(s.root, workspace); err != nil {
		return err
	}
	// A failure that came before the init may be owed to the last var files.
	usesVariables := s.cli == nil || s.module.InitMayUseVariables()
	if s.opened != nil && s.opened.sameInit(s.settings, usesVariables) && (!s.root.IsUnit || s.unit.serves(workspace)) {
		if s.openErr == nil {
			s.cli.VarFiles, err = s.loadVariables()
		}
		return cmp.Or(ctx.Err(), s.openErr, err)
	}
	if err := cmp.Or(ctx.Err(), s.forgetInit()); err != nil {
		return err
	}
	s.opened, s.env = new(s.settings), s.engine.ambient.With(s.settings.env).Unattended()
	s.learnEnv(s.env)
	if s.openErr = nil; s.root.IsUnit {
		s.openErr = s.prepareUnit(ctx, workspace)
	}
	if s.openErr == nil {
		s.openErr = s.start(ctx)
	}
	return s.openErr
}

// forgetInit ends the providers, and removes the record of the backend, from
// which the next init would want to migrate.
func (s *session) forgetInit() (err error) {
	if s.host != nil {
		s.host.Close()
	}
	if s.cli != nil {
		if err = os.RemoveAll(filepath.Join(s.cli.DataDir(), "terraform.tfstate")); err != nil {
			return err
		}
	}
	s.opened, s.cli, s.host, s.hosted, s.listed, s.notes, s.initSkipped = nil, nil, nil, "", nil, nil, false
	return nil
}

// start initialises the code that read has loaded.
func (s *session) start(ctx context.Context) error {
	varFiles, err := s.loadVariables()
	if err != nil {
		return err
	}
	binary, err := s.binary(ctx)
	if err != nil {
		return err
	}
	if s.module.NeedsTofu && !binary.IsTofu {
		return errNeedsTofu()
	}
	s.cli = &tfcli.CLI{
		Binary: binary, Group: s.group, Dir: s.dir, Env: s.env, VarFiles: varFiles,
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

// loadVariables reads the values of the variables, and returns the var files.
func (s *session) loadVariables() ([]string, error) {
	varFiles, err := s.locate("var file", s.effective().varFiles)
	if err != nil {
		return nil, err
	}
	if s.inputs, err = s.module.LoadInputs(s.env, varFiles); err != nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "%w", err)
	}
	s.learnVariables()
	return varFiles, nil
}

// read loads the root's own files, and refuses a root that is not safe to scan.
func (s *session) read() (err error) {
	if s.module, err = config.Load(s.dir); err != nil {
		return drift.Errorf(drift.ErrConfiguration, "%w", err).WithHint("Run terraform validate in the root to see the whole error.")
	}
	s.lock, err = config.ReadLock(s.dir)
	if s.hasLock = err == nil; err != nil && !errors.Is(err, fs.ErrNotExist) {
		return drift.Errorf(drift.ErrConfiguration, "%w", err)
	}
	if s.root.IsUnit && s.dir == s.root.Dir {
		return nil // Terragrunt has yet to give it its backend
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
			inCwd := filepath.Join(s.engine.cwd, name)
			candidates = []string{s.root.Dir + string(filepath.Separator) + name, s.root.export.place(inCwd), inCwd}
		}
		i := slices.IndexFunc(candidates, func(path string) bool {
			_, err := os.Stat(accents.AsSaved(path))
			return err == nil
		})
		if i < 0 {
			return nil, drift.Errorf(drift.ErrConfiguration, "the %s %s does not exist", what, name).
				WithHint("A relative path is looked for in the root, and then in the current folder.")
		}
		paths = append(paths, accents.AsSaved(candidates[i]))
	}
	return paths, nil
}
