// Package proc runs programs so that none outlives the scan that started it.
package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"
)

// Grace is how long a program has to stop by itself once it is interrupted.
const Grace = 2 * time.Second

// A Group is a private folder and the processes that work in it, with all that
// they start. Both go when the group is closed. On Unix they also go when this
// process dies, however it dies.
type Group struct {
	// Dir has the mode 0700.
	Dir string

	watchdog watchdog
}

// NewGroup makes a group whose folder is in parent, or if that is "", in the
// system's temporary folder.
func NewGroup(parent string) (*Group, error) {
	dir, err := os.MkdirTemp(parent, "driftscan-")
	if err != nil {
		return nil, err
	}
	g := &Group{Dir: dir}
	if err := g.watchdog.start(dir); err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return g, nil
}

// Command returns a command that runs in the group. When ctx ends it is
// interrupted, and after Grace it is killed.
func (g *Group) Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.WaitDelay = Grace
	g.watchdog.adopt(cmd)
	return cmd
}

// Close kills what is still running and removes the folder.
func (g *Group) Close() error {
	g.watchdog.killAll()
	return os.RemoveAll(g.Dir)
}
