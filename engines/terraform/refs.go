package terraform

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/git"
	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	"github.com/driftscan/driftscan/internal/lists"
	"github.com/driftscan/driftscan/internal/worktree"
)

// An export holds one ref of every scanned repository, each at its own path
// below dir, so that roots are named as in the working tree. The methods of a
// nil export describe the working tree.
type export struct {
	group     *proc.Group
	dir       string
	revisions map[string]git.Revision // by repository
	users     atomic.Int64
}

// place returns where a path of the working tree is in the export.
func (x *export) place(path string) string {
	if x == nil {
		return path
	}
	return filepath.Join(x.dir, path[len(filepath.VolumeName(path)):])
}

// origin undoes place.
func (x *export) origin(path string) string {
	if x == nil {
		return path
	}
	return strings.TrimPrefix(path, x.dir)
}

func (x *export) hold() {
	if x != nil {
		x.users.Add(1)
	}
}

// release removes each export that no listing or scan holds any more.
func (e *Engine) release(exports ...*export) {
	for _, x := range exports {
		if x != nil && x.users.Add(-1) == 0 {
			if err := x.group.Close(); err != nil {
				e.opts.Logger.Error("the export of a ref could not be removed", "error", err)
			}
		}
	}
}

// export returns a held export of ref: the last one, if the ref has not moved.
func (e *Engine) export(ctx context.Context, ref string) (_ *export, err error) {
	revisions, err := e.resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	x := e.exports[ref]
	x.hold()
	e.mu.Unlock()
	if x != nil && maps.Equal(x.revisions, revisions) {
		return x, nil
	}
	e.release(x)

	x = &export{revisions: revisions}
	if x.group, err = proc.NewGroup(""); err != nil {
		return nil, err
	}
	x.dir, err = folder(x.group.Dir)
	for top, revision := range revisions {
		if err == nil {
			err = git.Repository{Dir: top, Env: e.env}.Export(ctx, x.place(top), revision)
		}
	}
	if err != nil {
		return nil, errors.Join(err, x.group.Close())
	}
	x.hold()
	return x, nil
}

func (e *Engine) resolve(ctx context.Context, ref string) (_ map[string]git.Revision, err error) {
	var tops []string
	for _, path := range e.paths {
		top := worktree.Top(path)
		if top == "" {
			return nil, drift.Errorf(drift.ErrConfiguration, "%s is in no Git repository, so it has no refs", e.shortPath(path))
		}
		tops = append(tops, top)
	}
	revisions := map[string]git.Revision{}
	for _, top := range lists.Distinct(tops) {
		// A submodule is exported with the repository that holds it.
		if slices.ContainsFunc(tops, func(outer string) bool { return outer != top && roots.Within(outer, top) }) {
			continue
		}
		if revisions[top], err = (git.Repository{Dir: top, Env: e.env}).Resolve(ctx, ref); err != nil {
			return nil, err
		}
	}
	return revisions, nil
}
