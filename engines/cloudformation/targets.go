package cloudformation

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/pace"
)

// Targets returns a target for each stack and StackSet that the options select.
// A stack's id is account/region/name, and each part is also a label: account,
// region and stack. A StackSet's is account/region/stackset:name, with the label
// stack_set. Every call looks afresh, for accounts too.
//
// Beside the targets that it found, it returns a [*drift.Error] for each account
// or region that could not be listed, and for each name or glob that fits nothing.
func (e *Engine) Targets(ctx context.Context) ([]drift.Target, error) { return e.discover(ctx, nil) }

// discover remembers all that it finds, since scans with other filters share the engine.
func (e *Engine) discover(ctx context.Context, f filter) ([]drift.Target, error) {
	if err := e.opts.validate(); err != nil {
		return nil, err
	}
	d := &discovery{opts: &e.opts, entries: e.enter(ctx), complete: true}
	for _, en := range d.entries {
		if en.err != nil {
			d.fail(en.err.Scope, *en.err)
		} else {
			d.listings = append(d.listings, e.opts.plan(en.account)...)
		}
	}
	for _, l := range inParallel(e.Concurrency(), d.listings, func(l *listing) *listing { return e.list(ctx, l) }) {
		if d.errs = append(d.errs, l.errs...); l.err != nil {
			d.fail(l.scope(), *l.err)
		}
	}
	found := &estate{entries: d.entries, sets: e.describeSets(ctx, d)}
	found.arrange(&e.opts, d.listings)
	d.checkMatches(found)

	e.estate.Store(found)
	e.forgetPlaces(d.listings)
	return found.list(&e.opts, f), errors.Join(d.errs...)
}

func (e *Engine) forgetPlaces(keep []*listing) {
	current := map[place]bool{}
	for _, l := range keep {
		current[place{l.via.id, l.region}] = true
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.pacers, func(p place, _ *pace.Pacer) bool { return !current[p] })
}

// A discovery is one call of Targets.
type discovery struct {
	opts     *Options
	entries  []entry
	listings []*listing
	errs     []error
	// complete says that every account and region answered.
	complete bool
}

func (d *discovery) fail(scope string, err drift.Error) {
	d.errs, d.complete = append(d.errs, scoped(scope, &err)), false
}

// checkMatches reports what the options ask for and nothing fits. A place that
// failed may have it, and has an error of its own.
func (d *discovery) checkMatches(found *estate) {
	report := func(scope string, err *drift.Error) {
		if err != nil {
			d.errs = append(d.errs, scoped(scope, err))
		}
	}
	anywhere := func(has func(*listing) bool) bool { return !d.complete || slices.ContainsFunc(d.listings, has) }
	for _, name := range d.opts.Stacks {
		fits := func(s stack) bool { return matches(name, s.name) && !found.isNested(s) }
		if !isGlob(name) {
			report(name, d.absence(name))
		} else if !anywhere(func(l *listing) bool { return slices.ContainsFunc(l.all, fits) }) {
			report(name, failf(drift.ErrNotFound, "no top-level stack matches %q", name))
		}
	}
	if d.opts.DelegatedAdmin && !anywhere(func(l *listing) bool { return l.delegated }) {
		d.fail("(delegated administrator)", *errNotDelegated())
	}
	for _, name := range d.opts.StackSets {
		fits := func(s *stackSet) bool { return matches(name, s.name) }
		if name != "*" && !anywhere(func(l *listing) bool { return slices.ContainsFunc(l.sets, fits) }) {
			report(stackSetMark+name, failf(drift.ErrNotFound, "no StackSet matches %q", name).
				WithHint("Scan the region in which it was created, from its own account or as a delegated administrator."))
		}
	}
	if len(d.opts.Tags) > 0 && len(d.errs)+len(found.targets)+len(found.sets) == 0 {
		report("(tags)", failf(drift.ErrNotFound, "nothing that is selected has all of the tags").
			WithHint("Keys and values are case-sensitive."))
	}
}

// absence returns an error if every place that was asked said that it has no
// stack of this name or ARN.
func (d *discovery) absence(name string) *drift.Error {
	s, isARN := parseStack(name)
	if !isARN && !isPlainName(name) {
		return errMalformedName()
	}
	var asked []string
	var err *drift.Error
	for _, l := range d.listings {
		if slices.Contains(l.names, name) {
			if err = l.absent[name]; err == nil {
				return nil
			}
			asked = append(asked, l.region)
		}
	}
	switch shutOut := slices.ContainsFunc(d.entries, func(en entry) bool { return en.err != nil }); {
	case shutOut && (err == nil || !isARN):
		return nil
	case err == nil && isARN:
		return errOtherAccount(s.account)
	case err != nil && err.Kind == drift.ErrNotFound:
		err.Message = "stack " + strconv.Quote(name) + " does not exist in " + strings.Join(distinct(asked), ", ")
	}
	return err
}

func scoped(scope string, err *drift.Error) *drift.Error {
	err.Scope = cmp.Or(scope, `""`)
	return err
}
