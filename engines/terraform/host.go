package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/host"
	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
	"github.com/driftscan/driftscan/engines/terraform/internal/store"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// initHosted initialises the root with its providers attached through the host.
// Wherever the host cannot be sure to do what Terraform would, it returns a
// doubt, and the root must take the plain route.
func (s *session) initHosted(ctx context.Context, opts tfcli.InitOptions) (doubt, err error) {
	if doubt = s.startHost(ctx); doubt != nil {
		return doubt, nil
	}
	s.cli.Reattach = s.host.Reattach()
	if s.skipInit(opts) {
		return nil, nil
	}
	err = s.runInit(ctx, opts)
	if errors.Is(err, tfcli.ErrLockFile) || errors.Is(err, tfcli.ErrOverrides) {
		return err, nil
	}
	if err == nil {
		err = s.loadTree()
	}
	if err != nil {
		return nil, err
	}
	return s.tree.CheckLock(s.lock, s.cli.Binary.Registry()), nil
}

func (s *session) startHost(ctx context.Context) error {
	isForeign := func(p config.LockedProvider) bool {
		return !strings.HasPrefix(p.Address, s.cli.Binary.Registry()+"/") &&
			(strings.HasPrefix(p.Address, "registry.opentofu.org/") || strings.HasPrefix(p.Address, "registry.terraform.io/hashicorp/"))
	}
	switch {
	case s.engine.opts.NoProviderHost:
		return errors.New("the provider host is turned off")
	case !s.engine.hasSockets:
		return errors.New("this platform has no private sockets")
	case !s.hasLock:
		return errors.New("there is no lock file")
	case slices.ContainsFunc(s.lock, isForeign):
		return errors.New("the lock file is for the other of terraform and tofu")
	}
	providers := make([]host.Provider, len(s.lock))
	group, groupCtx := errgroup.WithContext(ctx)
	for i, locked := range s.lock {
		group.Go(func() (err error) {
			if providers[i], err = s.provider(groupCtx, locked); err != nil {
				return fmt.Errorf("%s: %w", locked.Address, err)
			}
			return nil
		})
	}
	err := group.Wait()
	if err == nil {
		s.host, err = host.Start(ctx, s.cli.Group.Sockets, providers, s.engine.limits)
	}
	return err
}

// rehost gives the providers the TF_WORKSPACE that they would inherit from Terraform.
func (s *session) rehost(ctx context.Context, workspace string) error {
	if s.host == nil || workspace == cmp.Or(s.hosted, defaultWorkspace) {
		return nil
	}
	s.host.Close()
	s.cli.Workspace, s.hosted, s.host = workspace, workspace, nil
	if s.openErr = s.startHost(ctx); s.openErr == nil {
		s.cli.Reattach = s.host.Reattach()
	}
	return s.openErr
}

// provider gets a locked provider from the cache.
func (s *session) provider(ctx context.Context, locked config.LockedProvider) (host.Provider, error) {
	cache, err := s.engine.cache.open(s.root.checkout())
	if err != nil {
		return host.Provider{}, err
	}
	pkg, err := cache.Provider(ctx, locked, s.cli.Binary.Platform, s.installer())
	if err != nil {
		return host.Provider{}, err
	}
	launch := plugin.Launch{Group: s.cli.Group, Executable: pkg.Executable, Dir: s.dir, Env: s.cli.Environment()}
	return host.Provider{Address: locked.Address, Launch: launch, Schema: func(ctx context.Context) (*plugin.Schema, error) {
		return cache.Schema(ctx, pkg, func() (*plugin.Schema, error) { return neutralSchema(ctx, launch) })
	}}, nil
}

// neutralSchema asks for a schema that every root will get, and that must
// therefore owe nothing to this root's folder or environment.
func neutralSchema(ctx context.Context, launch plugin.Launch) (*plugin.Schema, error) {
	launch.Dir, launch.Env = launch.Group.Dir, tfcli.Env{"PATH": launch.Env["PATH"], "HOME": launch.Group.Dir, "GOGC": "400"}
	process, err := plugin.Start(ctx, launch)
	if err != nil {
		return nil, err
	}
	defer process.Close()
	return process.Schema(ctx)
}

// installer has Terraform fetch providers, so that mirrors, private registries
// and signatures work as they do for the user.
func (s *session) installer() store.Installer {
	_, shared := s.pluginCache()
	return store.Installer{NeedsHashes: shared, Run: func(ctx context.Context, site store.Site) error {
		cli := *s.cli
		return s.withPluginCache(ctx, &cli, site.PluginCache, func() error { return cli.Install(ctx, site.Root, site.DataDir) })
	}}
}

// leaveHost undoes initHosted.
func (s *session) leaveHost() error {
	if s.host == nil {
		return nil
	}
	s.host.Close()
	s.host, s.cli.Reattach = nil, nil
	return s.clearData()
}

// plan makes a plan by the root's route. state is the workspace's.
func (s *session) plan(ctx context.Context, opts tfcli.PlanOptions, state *tfout.State) *tfout.Run {
	if s.host == nil {
		return s.cli.Plan(ctx, opts)
	}
	types := s.tree.Types()
	for _, object := range state.Objects {
		types[object.Type] = true
	}
	s.host.Prepare(types)
	run := s.cli.Plan(ctx, opts)
	if s.initSkipped {
		s.needsInit = s.needsInit || tfcli.HasOverrides(run)
	} else if mayBeSchemaFault(run) {
		s.log.InfoContext(ctx, "planning again without the cached schemas")
		s.host.ForgetSchemas()
		run = s.cli.Plan(ctx, opts)
	}
	s.host.Settle(run, state.Managed())
	s.log.DebugContext(ctx, "planned through the provider host", "reads", s.host.Reads())
	return run
}

// mayBeSchemaFault reports whether the code was refused before any read, for a
// cause that another schema could lift.
func mayBeSchemaFault(run *tfout.Run) bool {
	return run.Err == nil && len(run.Stream.Started) == 0 && slices.ContainsFunc(tfout.Errors(run.Stream.Diagnostics), func(d tfout.Diagnostic) bool {
		return d.Kind() == drift.ErrConfiguration && !strings.Contains(d.Summary, "required variable")
	})
}
