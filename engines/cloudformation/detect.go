package cloudformation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/drift"
)

// Detect runs drift detection on a target's stack and, at the same time, on the
// stacks nested in it. It gives one result for each, the target's own first.
// A nested stack that [Engine.Targets] returned as a target is left to that.
func (e *Engine) Detect(ctx context.Context, t drift.Target) ([]drift.Result, error) {
	e.mu.Lock()
	w := &walk{Engine: e, known: e.estate}
	e.mu.Unlock()

	results := []drift.Result{{}}
	if s, err := w.resolve(ctx, t.ID); err != nil {
		results[0].Error = err
	} else {
		results = w.visit(ctx, s)
	}
	results[0].Target = t
	var errs []error
	for _, r := range results {
		if r.Error != nil {
			errs = append(errs, fmt.Errorf("%s: %w", r.Target.ID, r.Error))
		}
	}
	return results, errors.Join(errs...)
}

// A walk is one call of Detect.
type walk struct {
	*Engine
	known     *estate
	visited   sync.Map
	templates templates
}

// resolve also takes a target that another process listed.
func (w *walk) resolve(ctx context.Context, id string) (stack, *drift.Error) {
	if err := w.opts.validate(); err != nil {
		return stack{}, drift.AsError(err)
	}
	if s, ok := w.known.targets[id]; ok {
		return s, nil
	}
	parts := strings.Split(id, "/")
	if len(parts) != 3 || !regionName.MatchString(parts[1]) || parts[2] == "" {
		return stack{}, failf(drift.ErrConfiguration, "the target %q is not of the form account/region/stack", id)
	}
	s, err := w.region(parts[1]).stack(ctx, parts[2])
	if err == nil && s.id() != id {
		err = failf(drift.ErrConfiguration, "with these credentials that name leads to another stack, %s", s.id())
	}
	return s, err
}

func (w *walk) visit(ctx context.Context, s stack) []drift.Result {
	w.visited.Store(s.arn, true)
	c := &check{stack: s, opts: &w.opts, client: w.region(s.region), templates: &w.templates, records: map[string]*record{}}

	var group group
	nested := map[string]*[]drift.Result{}
	descend := func() {
		for _, child := range w.children(ctx, c) {
			_, isTarget := w.known.targets[child.id()]
			if _, seen := w.visited.LoadOrStore(child.arn, true); !seen && !isTarget {
				results := new([]drift.Result)
				nested[child.arn] = results
				group.Go(func() { *results = w.visit(ctx, child) })
			}
		}
	}

	// The slot is given back before the wait for the children, who need one too.
	select {
	case w.slots <- struct{}{}:
		func() {
			defer func() { <-w.slots }()
			c.run(ctx, descend)
		}()
	case <-ctx.Done():
		c.fail(drift.AsError(ctx.Err()))
		descend()
	}
	group.Wait()

	var descendants []drift.Result
	for _, arn := range slices.Sorted(maps.Keys(nested)) {
		results := *nested[arn]
		if err := results[0].Error; err != nil && err.Kind == drift.ErrNotFound {
			c.childDeleted(arn)
			results = results[1:]
		}
		descendants = append(descendants, results...)
	}
	return append([]drift.Result{c.result()}, descendants...)
}

// children returns a stack's nested stacks, some perhaps twice. They know their
// parent, so they are found even when its resources cannot be listed.
func (w *walk) children(ctx context.Context, c *check) []stack {
	if w.opts.SkipNested {
		return nil
	}
	children := slices.Clone(w.known.children[c.arn])
	if !c.listed && len(children) == 0 && !hopeless(c.err) {
		all, _ := c.client.stacks(ctx, nil) // the parent has already failed
		children = childrenOf(c.stack, all)
	}
	for _, r := range c.records {
		if child, ok := parseStack(r.ID); ok && r.Type == nestedStackType && r.deployed {
			children = append(children, child)
		}
	}
	return children
}
