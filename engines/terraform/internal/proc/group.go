// Package proc runs programs so that none outlives the scan that started it.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
	// Sockets is Dir, or where that path is too long for a socket, another such folder.
	Sockets string

	watchdog watchdog
}

// maxSocketDir leaves room for a provider's socket, whose path holds about 104 bytes.
const maxSocketDir = 80

// NewGroup makes a group whose folder is in parent, or if that is "", in the
// system's temporary folder.
func NewGroup(parent string) (*Group, error) {
	parent, err := filepath.Abs(cmp.Or(parent, os.TempDir())) // its programs run in other folders
	if err != nil {
		return nil, err
	}
	g := &Group{}
	if g.Dir, err = os.MkdirTemp(parent, "driftscan-"); err != nil {
		return nil, err
	}
	if g.Sockets = g.Dir; len(g.Dir) > maxSocketDir && runtime.GOOS != "windows" {
		if g.Sockets, err = os.MkdirTemp("/tmp", "driftscan-"); err != nil {
			return nil, errors.Join(fmt.Errorf("the path of %s is too long for a socket: %w", parent, err), g.remove())
		}
	}
	if err := g.watchdog.start(g.Dir, g.Sockets); err != nil {
		return nil, errors.Join(err, g.remove())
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
	return g.remove()
}

func (g *Group) remove() error { return errors.Join(os.RemoveAll(g.Dir), os.RemoveAll(g.Sockets)) }
