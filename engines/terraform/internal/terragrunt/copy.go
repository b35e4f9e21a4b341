package terragrunt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/git"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
	"github.com/driftscan/driftscan/internal/worktree"
)

// A Copy is the tree that holds a unit, made safe for Terragrunt to run in.
type Copy struct {
	from, to, private string
	unit              string // below to
	hooks             bool
}

// NewCopy makes a copy in the folder private. top is the root's.
func NewCopy(ctx context.Context, unit, top, private string, env tfcli.Env, hooks bool) (*Copy, error) {
	unit, err := filepath.EvalSymlinks(unit)
	if err != nil {
		return nil, err
	}
	c := &Copy{from: treeOf(unit, top), private: private, hooks: hooks}
	c.to = filepath.Join(private, "copy", filepath.Base(c.from))
	if repository := (git.Repository{Dir: c.from, Env: env}); worktree.IsTop(c.from) {
		if err := repository.Mirror(ctx, c.to); err != nil {
			return nil, err
		}
	}
	err = filepath.WalkDir(c.from, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = c.copy(path, entry)
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			err = nil // if the unit needs it, Terragrunt will say so
		}
		return cmp.Or(ctx.Err(), err)
	})
	if err != nil {
		return nil, err
	}
	c.unit = c.place(unit)
	return c, nil
}

// redirect leads a variable such as CI_PROJECT_DIR to the copy. Code that builds
// paths from it would otherwise run the original files, in the checkout.
func (c *Copy) redirect(env tfcli.Env) {
	for name, value := range env {
		if filepath.Clean(value) == c.from && name != "HOME" {
			env[name] = c.to
		}
	}
}

// treeOf returns the unit's repository. Outside one, it is top, or a folder
// above it that has a file for units to include.
func treeOf(unit, top string) string {
	if !roots.Within(top, unit) {
		top = cmp.Or(worktree.Top(unit), unit)
	}
	if worktree.Top(top) != "" {
		return top
	}
	for dir := top; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range []string{"root.hcl", roots.UnitFile} {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				top = dir
			}
		}
	}
	return top
}

func (c *Copy) place(path string) string {
	return filepath.Join(c.to, strings.TrimPrefix(path, c.from))
}

func (c *Copy) copy(path string, entry fs.DirEntry) error {
	// CI may keep the temporary folder, and so other scans' copies, in the checkout.
	isPrivate := filepath.Dir(path) == filepath.Dir(c.private) && strings.HasPrefix(entry.Name(), "driftscan-")
	switch skip := path != c.from && (roots.IsToolFolder(entry.Name()) || isPrivate); {
	case skip && entry.IsDir():
		return filepath.SkipDir
	case skip:
		return nil
	case entry.IsDir():
		return os.MkdirAll(c.place(path), 0o700)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil //nolint:nilerr // a link that leads nowhere
	case info.IsDir():
		return c.link(path)
	case !info.Mode().IsRegular():
		return nil
	case strings.HasSuffix(path, ".hcl") || strings.HasSuffix(path, ".hcl.json"):
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if strings.HasSuffix(path, ".hcl") && config.TooDeep(text) > 0 {
			text = []byte(unsafeFile)
		}
		return os.WriteFile(c.place(path), c.reroute(disarm(text, path, c.hooks), path), 0o600)
	}
	return copyFile(path, c.place(path), info.Mode().Perm()|0o600)
}

// link copies a link to a folder. One that leaves the tree is left out, since
// Terragrunt could write through it.
func (c *Copy) link(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || !roots.Within(c.from, target) {
		return err
	}
	return os.Symlink(c.place(target), c.place(path))
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
