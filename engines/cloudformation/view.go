package cloudformation

import (
	"context"
	"slices"

	"github.com/driftscan/driftscan/drift"
)

// A filter is selectors, all of which must match.
type filter []drift.Selector

func (f filter) keeps(t drift.Target) bool {
	return !slices.ContainsFunc(f, func(s drift.Selector) bool { return !s.Matches(t.Labels) })
}

// A view is an engine with a filter.
type view struct {
	*Engine
	filter filter
}

// Select returns a view of the engine that keeps to what the selector matches.
// A StackSet's instances are matched one by one, by their own labels. A nested
// stack goes with its target.
func (e *Engine) Select(s drift.Selector) drift.Engine { return view{e, filter{s}} }

func (v view) Select(s drift.Selector) drift.Engine {
	return view{v.Engine, append(slices.Clip(v.filter), s)}
}

func (v view) Targets(ctx context.Context) ([]drift.Target, error) { return v.discover(ctx, v.filter) }

func (v view) Detect(ctx context.Context, t drift.Target) ([]drift.Result, error) {
	return v.detect(ctx, t, v.filter)
}
