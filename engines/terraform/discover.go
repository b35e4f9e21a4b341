package terraform

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
)

// An estateRoot is one target: a root at one ref, in one variant.
type estateRoot struct {
	roots.Root
	labels    map[string]string
	overrides []override // those that apply, or may to some workspace
	ref       string
	export    *export   // nil in the working tree
	unplaced  *unplaced // nil unless it is a unit that may declare a target
}

// labelsIn returns a copy of the labels, with the workspace unless it is anyWorkspace.
func (r estateRoot) labelsIn(workspace string) map[string]string {
	if workspace == anyWorkspace && len(r.labels) == 0 {
		return nil
	}
	labels := maps.Clone(r.labels)
	if workspace != anyWorkspace {
		labels[labelWorkspace] = workspace
	}
	return labels
}

func (r estateRoot) target(workspace string) drift.Target {
	target := drift.Target{Engine: Name, ID: r.ID, Labels: r.labelsIn(workspace)}
	if workspace != anyWorkspace && workspace != defaultWorkspace {
		target.ID += "#" + workspace
	}
	return target
}

// checkout returns the top of the user's own tree, in which nothing may be written.
func (r estateRoot) checkout() string { return r.export.origin(r.Top) }

// discover finds the roots afresh, and remembers them in place of the last ones.
func (e *Engine) discover(ctx context.Context) ([]estateRoot, error) {
	var all []estateRoot
	var errs []error
	exports := map[string]*export{}
	if len(e.opts.Refs) == 0 {
		all, errs = e.search(ctx, "", nil)
	}
	for _, ref := range e.opts.Refs {
		x, err := e.export(ctx, ref)
		if err != nil {
			errs = append(errs, scoped("@"+ref, drift.AsError(err)))
			continue
		}
		found, failures := e.search(ctx, ref, x)
		exports[ref], all, errs = x, append(all, found...), append(errs, failures...)
	}
	if err := ctx.Err(); err != nil {
		e.release(slices.Collect(maps.Values(exports))...)
		return nil, err
	}
	// Where only some folders are searched, a glob may be meant for the others.
	searchedAll := len(errs) == 0 && !slices.ContainsFunc(all, func(root estateRoot) bool { return !slices.Contains(e.paths, root.checkout()) })
	for _, glob := range e.layout.include {
		if searchedAll && !slices.ContainsFunc(all, func(root estateRoot) bool { return roots.Globs{glob}.Match(root.Path) }) {
			errs = append(errs, scoped(glob, drift.Errorf(drift.ErrNotFound, "no root matches the glob %s", glob).
				WithHint("A glob is matched against the path from the top of the repository.")))
		}
	}
	all = slices.DeleteFunc(all, func(root estateRoot) bool { return !e.layout.keeps(root.Path) })
	errs = append(errs, e.checkTargets(all)...)

	byID := make(map[string]estateRoot, len(all))
	for _, root := range all {
		if _, taken := byID[root.ID]; taken {
			errs = append(errs, scoped(root.ID, drift.Errorf(drift.ErrConfiguration, "two roots have this id").WithHint("Rename the folder with # or @.")))
		}
		byID[root.ID] = root
	}
	e.remember(byID, exports)
	return all, errors.Join(errs...)
}

// search finds the roots in the working tree, or with x, in the export of ref.
func (e *Engine) search(ctx context.Context, ref string, x *export) (all []estateRoot, errs []error) {
	var paths []string
	for _, path := range e.paths {
		if _, err := folder(x.place(path)); err == nil || x == nil {
			paths = append(paths, x.place(path))
		}
	}
	found, _ := roots.Find(ctx, paths) // it fails only with ctx
	suffix := ""
	if ref != "" {
		suffix = "@" + ref
	}
	for _, root := range found {
		if root.ID += suffix; root.Err == nil {
			all = append(all, e.layout.label(estateRoot{Root: root, ref: ref, export: x})...)
		} else if !e.layout.exclude.Match(root.Path) {
			errs = append(errs, scoped(root.ID, drift.Errorf(drift.ErrPermission, "the folder could not be searched: %w", errors.Unwrap(root.Err))))
		}
	}
	for _, path := range e.paths {
		if !slices.ContainsFunc(found, func(root roots.Root) bool { return roots.Within(x.place(path), root.Dir) }) {
			errs = append(errs, scoped(e.shortPath(path)+suffix, drift.Errorf(drift.ErrNotFound, "no Terraform root is at or below this folder").
				WithHint("A root has .tf files and a backend, a state file or a lock file.")))
		}
	}
	return all, errs
}

// remember takes over the exports, and lets go of the last ones.
func (e *Engine) remember(byID map[string]estateRoot, exports map[string]*export) {
	e.mu.Lock()
	last := e.exports
	e.roots, e.exports = byID, exports
	e.mu.Unlock()
	e.release(slices.Collect(maps.Values(last))...)
}

func scoped(scope string, err *drift.Error) error {
	err.Scope = scope
	return err
}

func (e *Engine) shortPath(path string) string {
	if rel, err := filepath.Rel(e.cwd, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// root returns the root with an id, and whether it is the engine's only one.
// The caller must release its export.
func (e *Engine) root(ctx context.Context, id string) (root estateRoot, alone bool, err error) {
	lookUp := func() (ok bool) {
		e.mu.Lock()
		defer e.mu.Unlock()
		root, ok = e.roots[id]
		alone = len(e.roots) == 1
		root.export.hold()
		return ok
	}
	if !lookUp() {
		_, _ = e.discover(ctx) // the failures of other scopes are not this target's
		if !lookUp() {
			return root, false, cmp.Or(ctx.Err(), error(drift.Errorf(drift.ErrNotFound, "no root has the id %q", id)))
		}
	}
	return root, alone, nil
}
