package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// init runs init without a write to the checkout, and loads the modules.
func (s *session) init(ctx context.Context) error {
	backendFiles, err := s.backendFiles()
	if err != nil {
		return err
	}
	opts := tfcli.InitOptions{BackendConfigFiles: backendFiles}
	doubt, err := s.initHosted(ctx, opts)
	if doubt == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	s.log.InfoContext(ctx, "taking the plain route", "why", s.secrets.Scrub(doubt.Error()))
	if err := s.leaveHost(); err != nil {
		return err
	}
	return s.initPlain(ctx, opts)
}

// initPlain has Terraform install the providers that it will start.
func (s *session) initPlain(ctx context.Context, opts tfcli.InitOptions) error {
	err := tfcli.ErrLockFile
	if s.hasLock {
		err = s.withPluginCache(ctx, s.cli, s.privatePluginCache(), func() error { return s.runInit(ctx, opts) })
	}
	if errors.Is(err, tfcli.ErrLockFile) {
		err = s.initInShadow(ctx, opts)
	}
	if err != nil {
		return err
	}
	return s.loadTree()
}

// clearData empties the data folder but for the modules, which are downloaded once.
func (s *session) clearData() (err error) {
	entries, _ := os.ReadDir(s.cli.DataDir()) // there may be none yet
	for _, entry := range entries {
		if entry.Name() != "modules" {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.cli.DataDir(), entry.Name())))
		}
	}
	return err
}

func (s *session) loadTree() (err error) {
	if s.tree, err = config.LoadTree(s.module, s.dir, s.cli.DataDir()); err != nil {
		return drift.Errorf(drift.ErrConfiguration, "%w", err)
	}
	return nil
}

// initInShadow lets init write a lock file, into a stand-in for the root. Such
// an init may replace what a plugin cache holds, so it gets its own.
func (s *session) initInShadow(ctx context.Context, opts tfcli.InitOptions) (err error) {
	base := filepath.Join(s.group.Dir, "shadow")
	if s.shadow == "" || s.root.IsUnit { // else it has the lock file of an earlier workspace
		if err := errors.Join(os.RemoveAll(base), s.clearData()); err != nil {
			return err
		}
		if s.shadow, err = shadow(s.dir, base); err != nil {
			return err
		}
	}
	s.cli.Dir = s.shadow
	if err := s.replacePluginCache(s.cli, s.privatePluginCache()); err != nil {
		return err
	}
	opts.WriteLockFile = true
	if err := s.runInit(ctx, opts); err != nil {
		return err
	}
	if err := config.RespellLocalModules(s.dir, s.cli.DataDir()); err != nil {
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
