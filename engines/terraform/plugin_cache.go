package terraform

import (
	"context"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	"github.com/driftscan/driftscan/engines/terraform/internal/store"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// pluginCache returns the user's plugin cache, or "". One that lies in the
// checkout may not be shared, since init writes to it.
func (s *session) pluginCache() (dir string, shared bool) {
	dir = config.PluginCacheDir(s.env, s.cli.Binary.IsTofu)
	return dir, filepath.IsAbs(dir) && !roots.Within(s.root.checkout(), dir)
}

// withPluginCache runs an init with cli. It takes turns with other scans on the
// user's plugin cache, which is not safe for two writers, or else puts private
// in its place.
func (s *session) withPluginCache(ctx context.Context, cli *tfcli.CLI, private string, init func() error) error {
	if dir, shared := s.pluginCache(); !shared {
		if err := s.replacePluginCache(cli, private); err != nil {
			return err
		}
	} else if unlock, err := store.Lock(ctx, filepath.Join(dir, ".driftscan.lock")); err == nil {
		defer unlock() // where the lock cannot be made, init cannot write either
	}
	return init()
}

// replacePluginCache has cli use private, if the user has a plugin cache.
func (s *session) replacePluginCache(cli *tfcli.CLI, private string) error {
	if dir, _ := s.pluginCache(); dir == "" {
		return nil
	}
	cli.Env = cli.Env.With(tfcli.Env{"TF_PLUGIN_CACHE_DIR": private})
	return os.MkdirAll(private, 0o700)
}

func (s *session) privatePluginCache() string { return filepath.Join(s.cli.Group.Dir, "plugins") }
