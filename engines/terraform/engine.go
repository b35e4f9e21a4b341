package terraform

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/host"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
	"github.com/driftscan/driftscan/internal/accents"
	"github.com/driftscan/driftscan/internal/lists"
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
	layout   layout
	ambient  tfcli.Env // this process's
	env      tfcli.Env // for what belongs to no root
	binaries binaries
	cache    cache
	limits   *host.Limits
	// hasSockets is set where a socket can be kept private.
	hasSockets bool

	mu      sync.Mutex
	roots   map[string]estateRoot // by id, as last listed
	exports map[string]*export    // by ref, as last listed
}

var (
	_ drift.SelectingEngine  = (*Engine)(nil)
	_ drift.DescribingEngine = (*Engine)(nil)
)

// New returns an engine for the roots at and below the paths, or with none, the
// current folder. It checks its arguments and runs nothing. opts may be nil.
func New(paths []string, opts *Options) (*Engine, error) {
	e := &Engine{opts: *cmp.Or(opts, &Options{}), hasSockets: runtime.GOOS != "windows"}
	e.opts.Logger = cmp.Or(e.opts.Logger, slog.New(slog.DiscardHandler))
	if e.opts.Parallelism < 0 || e.opts.Concurrency < 0 || e.opts.ReadsPerSecond < 0 {
		return nil, drift.Errorf(drift.ErrConfiguration, "parallelism, concurrency and the rate of reads cannot be negative")
	}
	e.ambient = tfcli.Ambient(nil)
	e.env = e.ambient.With(e.opts.Env).Unattended()
	var err error
	if e.opts.Mode, err = checkedMode(e.opts.Mode); err != nil {
		return nil, err
	}
	if e.layout, err = newLayout(&e.opts); err != nil {
		return nil, err
	}
	e.opts.Refs = lists.Distinct(e.opts.Refs)
	for _, ref := range e.opts.Refs {
		if ref == "" || ref[0] == '-' || strings.ContainsFunc(ref, unicode.IsControl) {
			return nil, drift.Errorf(drift.ErrConfiguration, "%q is not the name of a Git ref", ref)
		}
	}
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
	e.limits = host.NewLimits(pace.New(rate, rate, readBurst), max(1, runtime.GOMAXPROCS(0)/2))
	if e.cache.dir, e.cache.chosen = defaultCacheDir(e.env), e.opts.CacheDir != ""; e.cache.chosen {
		e.cache.dir, _ = filepath.Abs(e.opts.CacheDir) // the current folder is known
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		dir, err := folder(accents.AsSaved(path))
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

// Close releases what the engine keeps between roots, such as the exports of
// refs. Call it after the last scan.
func (e *Engine) Close() error {
	e.remember(nil, nil)
	return e.cache.close()
}
