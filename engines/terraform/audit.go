package terraform

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
)

var _ drift.AuditingEngine = (*Engine)(nil)

// Audit lists each ignore_changes in a root and its modules, and says if the
// root has no lock file. It runs no program. A module from elsewhere is read from
// the root's .terraform folder, and without that it is listed as unread.
func (e *Engine) Audit(ctx context.Context, target drift.Target) ([]drift.BlindSpot, error) {
	s, err := view{Engine: e}.session(ctx, target)
	if err != nil {
		return nil, err
	}
	defer e.release(s.root.export)
	a := &auditor{}
	a.top, _ = filepath.EvalSymlinks(s.root.Top) // if it is gone, so is the root
	// What has not been downloaded shows as unread.
	a.downloaded, _ = config.LoadTree(nil, s.root.Dir, filepath.Join(s.root.Dir, ".terraform"))
	a.visit("", s.root.Dir)
	if s.root.IsUnit {
		sources := roots.UnitSources(s.root.Dir)
		for _, dir := range sources {
			a.visit("", dir)
		}
		if len(sources) == 0 && !a.foundCode {
			a.spots = append(a.spots, drift.BlindSpot{Kind: drift.UnreadModule, Source: s.inRepository(s.root.Dir, roots.UnitFile, 0)})
		}
	}
	if _, err := config.ReadLock(s.root.Dir); err != nil {
		a.spots = append(a.spots, drift.BlindSpot{Kind: drift.NoLockFile})
	}
	return a.spots, errors.Join(a.errs...)
}

type auditor struct {
	top        string
	downloaded config.Tree
	visited    []string
	foundCode  bool
	spots      []drift.BlindSpot
	errs       []error
}

// visit audits the module in dir, whose path of call names is key.
func (a *auditor) visit(key, dir string) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		a.errs = append(a.errs, drift.Errorf(drift.ErrConfiguration, "module %s: %w", key, errors.Unwrap(err)))
		return
	}
	if slices.Contains(a.visited, dir) {
		return
	}
	a.visited = append(a.visited, dir)
	module, err := config.Load(dir)
	if err != nil {
		a.errs = append(a.errs, drift.Errorf(drift.ErrConfiguration, "%w", err))
	}
	a.foundCode = a.foundCode || len(module.Resources)+len(module.Calls) > 0
	for address, ignored := range module.Ignored() {
		a.spots = append(a.spots, drift.BlindSpot{
			Kind: drift.IgnoredChanges, Source: a.source(ignored.Range.Filename, ignored.Range.Start.Line), Address: address,
			Type: module.Resources[address].Type, All: ignored.All, Attributes: ignored.Paths, Explained: ignored.Explained,
		})
	}
	for name, call := range module.Calls {
		childKey := addr.Join(key, name)
		switch from, isLocal := call.LocalSource(); {
		case isLocal:
			a.visit(childKey, filepath.Join(dir, from))
		case a.downloaded[childKey] != nil:
			a.visit(childKey, a.downloaded[childKey].Dir)
		default:
			a.spots = append(a.spots, drift.BlindSpot{
				Kind: drift.UnreadModule, Source: a.source(call.Range.Filename, call.Range.Start.Line), Address: "module." + name,
			})
		}
	}
}

// source may lead out of the repository, to a module beside it.
func (a *auditor) source(file string, line int) drift.Source {
	if relative, err := filepath.Rel(a.top, file); err == nil {
		file = relative
	}
	return drift.Source{File: filepath.ToSlash(file), Line: line}
}
