package cloudformation

import (
	"cmp"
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
//
// A StackSet gives one result for each of its instances. It has one of its own
// only if its detection could not be run, or it has no instance to report.
func (e *Engine) Detect(ctx context.Context, t drift.Target) ([]drift.Result, error) {
	return e.detect(ctx, t, nil)
}

func (e *Engine) detect(ctx context.Context, t drift.Target, f filter) ([]drift.Result, error) {
	var results []drift.Result
	if w, err := e.resolve(ctx, t.ID); err != nil {
		results = []drift.Result{{Target: t, Error: err}}
	} else if w.filter = f; w.set != nil {
		results = w.detectSet(ctx)
	} else {
		results = w.visit(ctx, w.top)
		for i := range results {
			results[i].Target = w.known.label(&w.opts, w.top, results[i].Target)
		}
		results[0].Target = t
	}
	var errs []error
	for _, r := range results {
		if r.Error != nil {
			errs = append(errs, fmt.Errorf("%s: %w", r.Target.ID, r.Error))
		}
	}
	return results, errors.Join(errs...)
}

// A walk is one call of Detect, for a StackSet or else for the stack top.
type walk struct {
	*Engine
	known  *estate
	filter filter
	client *region
	top    stack
	set    *stackSet

	visited   sync.Map
	templates templates
}

// isTarget reports whether the scan has a target of its own for a stack.
func (w *walk) isTarget(s stack) bool {
	listed, ok := w.known.targets[s.id()]
	return ok && w.filter.keeps(w.known.label(&w.opts, listed, listed.target()))
}

// resolve also takes a target that another process listed.
func (e *Engine) resolve(ctx context.Context, id string) (*walk, *drift.Error) {
	if err := e.opts.validate(); err != nil {
		return nil, err
	}
	parts := strings.Split(id, "/")
	if len(parts) != 3 || !regionName.MatchString(parts[1]) || parts[2] == "" {
		return nil, failf(drift.ErrConfiguration, "the target %q is not of the form account/region/stack", id)
	}
	if strings.HasPrefix(parts[2], stackSetMark) {
		return e.resolveSet(ctx, id)
	}
	a, err := e.account(ctx, parts[0])
	if err != nil {
		return nil, err
	}
	w := &walk{Engine: e, known: e.estate.Load(), client: e.region(a, parts[1])}
	if w.top = w.known.targets[id]; w.top.arn == "" {
		if w.top, err = w.client.stack(ctx, parts[2]); err == nil && w.top.id() != id {
			err = failf(drift.ErrConfiguration, "with these credentials that name leads to another stack, %s", w.top.id())
		}
	}
	return w, err
}

// resolveSet needs a whole discovery, which decides what belongs to the set.
func (e *Engine) resolveSet(ctx context.Context, id string) (*walk, *drift.Error) {
	known := e.estate.Load()
	if known.sets[id] == nil {
		_, err := e.Targets(ctx)
		if known = e.estate.Load(); known.sets[id] == nil {
			return nil, cmp.Or(drift.AsError(err), failf(drift.ErrNotFound, "the options select no such StackSet"))
		}
	}
	set := known.sets[id]
	return &walk{Engine: e, known: known, set: set, client: e.region(set.via, set.region)}, nil
}

func (w *walk) visit(ctx context.Context, s stack) []drift.Result {
	w.visited.Store(s.arn, true)
	c := &check{stack: s, opts: &w.opts, client: w.client, templates: &w.templates, records: map[string]*record{}}

	var group group
	nested := map[string]*[]drift.Result{}
	descend := func() {
		for _, child := range w.children(ctx, c) {
			if _, seen := w.visited.LoadOrStore(child.arn, true); !seen && !w.isTarget(child) {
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
