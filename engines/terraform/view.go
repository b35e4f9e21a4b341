package terraform

import (
	"context"
	"errors"
	"slices"

	"github.com/driftscan/driftscan/drift"
)

// A view is an engine with selectors, all of which must match.
type view struct {
	*Engine
	selectors []drift.Selector
}

// Select returns a view of the engine that leaves out the roots and workspaces
// that the selector turns down, without scanning them. It needs no Close of its own.
func (e *Engine) Select(selector drift.Selector) drift.Engine {
	return view{Engine: e}.Select(selector)
}

// Targets finds the roots afresh by reading their files. It runs no program,
// but for git if there are refs.
func (e *Engine) Targets(ctx context.Context) ([]drift.Target, error) {
	return view{Engine: e}.Targets(ctx)
}

// Detect scans each workspace of a root.
func (e *Engine) Detect(ctx context.Context, target drift.Target) ([]drift.Result, error) {
	return view{Engine: e}.Detect(ctx, target)
}

func (v view) Select(selector drift.Selector) drift.Engine {
	return view{v.Engine, append(slices.Clone(v.selectors), selector)}
}

func (v view) Targets(ctx context.Context) ([]drift.Target, error) {
	found, err := v.discover(ctx)
	var targets []drift.Target
	for _, root := range found {
		if !slices.ContainsFunc(v.selectors, func(selector drift.Selector) bool { return !mayMatch(selector, root.labels) }) {
			targets = append(targets, root.target(anyWorkspace))
		}
	}
	return targets, err
}

func (v view) Detect(ctx context.Context, target drift.Target) ([]drift.Result, error) {
	s, err := v.session(ctx, target)
	if err != nil {
		return nil, err
	}
	defer v.release(s.root.export)
	results := s.scan(ctx)
	results = append(results, s.root.unplaced.settle(s)...)
	var errs []error
	for i := range results {
		results[i].Mode = v.opts.Mode
		s.secrets.ScrubResult(&results[i])
		if results[i].Error != nil {
			errs = append(errs, results[i].Error)
		}
	}
	return results, errors.Join(errs...)
}

// session returns one that has started nothing. The caller must release its root's export.
func (v view) session(ctx context.Context, target drift.Target) (*session, error) {
	root, alone, err := v.root(ctx, target.ID)
	if err != nil {
		return nil, err
	}
	return &session{
		engine: v.Engine, root: root, alone: alone, selectors: v.selectors, dir: root.Dir,
		log: v.opts.Logger.With("root", root.ID), secrets: new(drift.Secrets),
	}, nil
}

// unwanted reports whether a selector turns a workspace of the root down.
func (s *session) unwanted(workspace string) bool {
	labels := s.root.labelsIn(workspace)
	return slices.ContainsFunc(s.selectors, func(selector drift.Selector) bool { return !selector.Matches(labels) })
}
