package terraform

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
	"github.com/driftscan/driftscan/internal/pace"
)

// Name is the engine's name in targets and reports.
const Name = "terraform"

// Reads are not held back until a cloud throttles them.
const defaultReadsPerSecond, readBurst = 5000, 100

// An Engine scans the root modules at and below some paths.
type Engine struct {
	opts     Options
	paths    []string
	cwd      string
	env      tfcli.Env
	binaries binaries
	cache    cache
	pacer    *pace.Pacer

	mu    sync.Mutex
	roots map[string]roots.Root // by id, as last listed
}

var _ drift.Engine = (*Engine)(nil)

// New returns an engine for the roots at and below the paths, or with none, the
// current folder. It checks its arguments and runs nothing. opts may be nil.
func New(paths []string, opts *Options) (*Engine, error) {
	e := &Engine{opts: *cmp.Or(opts, &Options{})}
	e.opts.Logger = cmp.Or(e.opts.Logger, slog.New(slog.DiscardHandler))
	if e.opts.Parallelism < 0 || e.opts.Concurrency < 0 || e.opts.ReadsPerSecond < 0 {
		return nil, drift.Errorf(drift.ErrConfiguration, "parallelism, concurrency and the rate of reads cannot be negative")
	}
	ambient := tfcli.Ambient(e.opts.Env)
	e.env = ambient.Unattended()
	if len(e.opts.Workspaces) == 0 {
		e.opts.Workspaces = []string{cmp.Or(ambient["TF_WORKSPACE"], defaultWorkspace)}
	}
	e.opts.Workspaces = slices.Compact(slices.Sorted(slices.Values(e.opts.Workspaces)))

	var err error
	e.opts.Targets = slices.Clone(e.opts.Targets)
	for i, target := range e.opts.Targets {
		if e.opts.Targets[i], err = addr.Parse(target); err != nil {
			return nil, drift.Errorf(drift.ErrConfiguration, "target: %w", err).
				WithHint(`Write it as terraform state list does, and quote it for the shell: 'aws_subnet.a["b"]'.`)
		}
	}
	if e.cwd, err = os.Getwd(); err != nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "finding the current folder: %w", err)
	}
	rate := cmp.Or(e.opts.ReadsPerSecond, defaultReadsPerSecond)
	e.pacer = pace.New(rate, rate, readBurst)
	if e.cache.dir, e.cache.chosen = defaultCacheDir(e.env), e.opts.CacheDir != ""; e.cache.chosen {
		e.cache.dir, _ = filepath.Abs(e.opts.CacheDir) // the current folder is known
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		dir, err := folder(path)
		if err != nil {
			return nil, err
		}
		e.paths = append(e.paths, dir)
	}
	return e, nil
}

// folder returns the real path of a folder, so that it has one name however it is reached.
func folder(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", drift.Errorf(drift.ErrNotFound, "%s: %w", cmp.Or(path, `""`), errors.Unwrap(err))
	}
	if !info.IsDir() {
		return "", drift.Errorf(drift.ErrConfiguration, "%s is not a folder", path).WithHint("Name the folder that holds the .tf files.")
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Name returns [Name].
func (*Engine) Name() string { return Name }

// Concurrency returns how many roots to scan at once.
func (e *Engine) Concurrency() int {
	return cmp.Or(e.opts.Concurrency, min(runtime.GOMAXPROCS(0)+2, 8))
}

// Close releases what the engine keeps between roots. Call it after the last scan.
func (e *Engine) Close() error { return e.cache.close() }

// Targets finds the roots by reading their files. It runs no program.
func (e *Engine) Targets(ctx context.Context) ([]drift.Target, error) {
	found, err := roots.Find(ctx, e.paths)
	if err != nil {
		return nil, err
	}
	var targets []drift.Target
	var errs []error
	byID := map[string]roots.Root{}
	for _, root := range found {
		if root.Err != nil {
			errs = append(errs, scoped(root.ID, drift.Errorf(drift.ErrPermission, "the folder could not be searched: %w", errors.Unwrap(root.Err))))
			continue
		}
		byID[root.ID] = root
		targets = append(targets, drift.Target{Engine: Name, ID: root.ID})
	}
	for _, path := range e.paths {
		if !slices.ContainsFunc(found, func(root roots.Root) bool { return roots.Within(path, root.Dir) }) {
			errs = append(errs, scoped(e.shortPath(path), drift.Errorf(drift.ErrNotFound, "no Terraform root is at or below this folder").
				WithHint("A root has .tf files and a backend, a state file or a lock file.")))
		}
	}
	errs = append(errs, e.checkTargets(byID)...)
	e.mu.Lock()
	e.roots = byID
	e.mu.Unlock()
	return targets, errors.Join(errs...)
}

func scoped(scope string, err *drift.Error) error {
	err.Scope = scope
	return err
}

func (e *Engine) shortPath(path string) string {
	if rel, err := filepath.Rel(e.cwd, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// Detect scans each workspace of a root.
func (e *Engine) Detect(ctx context.Context, target drift.Target) ([]drift.Result, error) {
	root, alone, err := e.root(ctx, target.ID)
	if err != nil {
		return nil, err
	}
	s := &session{engine: e, root: root, alone: alone, log: e.opts.Logger.With("root", root.ID)}
	results := s.scan(ctx)
	var errs []error
	for i := range results {
		s.secrets.ScrubResult(&results[i])
		if results[i].Error != nil {
			errs = append(errs, results[i].Error)
		}
	}
	return results, errors.Join(errs...)
}

// root returns the root with an id, and whether it is the engine's only one.
func (e *Engine) root(ctx context.Context, id string) (root roots.Root, alone bool, err error) {
	lookUp := func() (ok bool) {
		e.mu.Lock()
		defer e.mu.Unlock()
		root, ok = e.roots[id]
		alone = len(e.roots) == 1
		return ok
	}
	if !lookUp() {
		_, _ = e.Targets(ctx) // the failures of other scopes are not this target's
		if !lookUp() {
			return root, false, cmp.Or(ctx.Err(), error(drift.Errorf(drift.ErrNotFound, "no root has the id %q", id)))
		}
	}
	return root, alone, nil
}
