package terraform

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// lockPoll is how often a file lock that another scan holds is tried again.
const lockPoll = 50 * time.Millisecond

// init runs init without a write to the checkout, and loads the modules.
func (s *session) init(ctx context.Context) error {
	backendFiles, err := s.backendFiles()
	if err != nil {
		return err
	}
	return s.initPlain(ctx, tfcli.InitOptions{BackendConfigFiles: backendFiles})
}

// initPlain has Terraform install the providers that it will start.
func (s *session) initPlain(ctx context.Context, opts tfcli.InitOptions) error {
	err := tfcli.ErrLockFile
	if s.hasLock {
		err = s.initLocked(ctx, opts)
	}
	if errors.Is(err, tfcli.ErrLockFile) {
		err = s.initInShadow(ctx, opts)
	}
	if err != nil {
		return err
	}
	return s.loadTree()
}

func (s *session) loadTree() (err error) {
	if s.tree, err = config.LoadTree(s.module, s.cli.Dir, s.cli.DataDir()); err != nil {
		return drift.Errorf(drift.ErrConfiguration, "%w", err)
	}
	return nil
}

// initLocked takes turns with other scans on the user's plugin cache, which is
// not safe for two writers.
func (s *session) initLocked(ctx context.Context, opts tfcli.InitOptions) error {
	switch cache := config.PluginCacheDir(s.cli.Env, s.cli.Binary.IsTofu); {
	case cache == "":
	case !filepath.IsAbs(cache) || roots.Within(s.root.Top, cache):
		if err := s.usePrivatePluginCache(); err != nil {
			return err
		}
	default:
		lock := flock.New(filepath.Join(cache, ".driftscan.lock"))
		defer lock.Close()
		// Where the lock cannot be made, init cannot write either.
		if _, err := lock.TryLockContext(ctx, lockPoll); ctx.Err() != nil {
			return err
		}
	}
	return s.cli.Init(ctx, opts)
}

func (s *session) usePrivatePluginCache() error {
	if config.PluginCacheDir(s.cli.Env, s.cli.Binary.IsTofu) == "" {
		return nil
	}
	dir := filepath.Join(s.cli.Group.Dir, "plugins")
	s.cli.Env = s.cli.Env.With(tfcli.Env{"TF_PLUGIN_CACHE_DIR": dir})
	return os.MkdirAll(dir, 0o700)
}

// initInShadow lets init write a lock file, into a stand-in for the root. Such
// an init may replace what a plugin cache holds, so it gets its own.
func (s *session) initInShadow(ctx context.Context, opts tfcli.InitOptions) (err error) {
	if s.cli.Dir, err = shadow(s.root.Dir, filepath.Join(s.cli.Group.Dir, "shadow")); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(s.cli.DataDir()), s.usePrivatePluginCache()); err != nil {
		return err
	}
	opts.WriteLockFile = true
	if err := s.cli.Init(ctx, opts); err != nil {
		return err
	}
	used, _ := config.ReadLock(s.cli.Dir)
	for _, p := range used {
		if !slices.ContainsFunc(s.lock, func(locked config.LockedProvider) bool { return locked.Address == p.Address }) {
			s.notes = append(s.notes, fmt.Sprintf("%s is unpinned: no lock file names it, so the scan used %s, which may not be the version that was applied.",
				p.Address, p.Version))
		}
	}
	return nil
}
