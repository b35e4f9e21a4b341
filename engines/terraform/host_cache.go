package terraform

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	"github.com/driftscan/driftscan/engines/terraform/internal/store"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// cache opens the engine's store on first use.
type cache struct {
	// dir is "" if the user has no cache folder.
	dir string
	// chosen is set if the user named dir.
	chosen bool

	mu        sync.Mutex
	lasting   *store.Store
	temporary *store.Store
	group     *proc.Group // holds temporary
}

func defaultCacheDir(env tfcli.Env) string {
	if dir := env["XDG_CACHE_HOME"]; filepath.IsAbs(dir) {
		return filepath.Join(dir, "driftscan")
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "driftscan")
	}
	return ""
}

// open returns the store for a root in a checkout. Where the default folder
// cannot be made, or lies in the checkout because CI has put HOME there, it is
// one that lasts until close.
func (c *cache) open(checkout string) (_ *store.Store, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chosen || c.dir != "" && !roots.Within(checkout, c.dir) {
		if c.lasting == nil {
			c.lasting, err = store.Open(c.dir)
		}
		if err == nil || c.chosen {
			return c.lasting, err
		}
	}
	if c.group == nil {
		if c.group, err = proc.NewGroup(""); err != nil {
			return nil, err
		}
		c.temporary, err = store.Open(c.group.Dir)
	}
	return c.temporary, err
}

func (c *cache) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	group := c.group
	if c.group, c.temporary = nil, nil; group == nil {
		return nil
	}
	return group.Close()
}
