package drift

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
)

// Discover lists the targets that Scan would scan, ordered by engine and id. It
// detects nothing. If any part of the listing fails, or finds a target twice, or
// nothing is found, it returns no targets and an *Error for each cause, joined.
// Only a shard's list can be empty.
func (s *Scanner) Discover(ctx context.Context) ([]Target, error) {
	listings, err := (&scan{Scanner: s}).discover(ctx)
	if err != nil {
		return nil, err
	}
	targets := []Target{}
	for _, l := range listings {
		targets = append(targets, l.in(s.Shard)...)
	}
	slices.SortFunc(targets, Target.Compare)
	return targets, nil
}

// discover is the listing that allows no failure.
func (s *scan) discover(ctx context.Context) ([]listing, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	listings := s.listAll(ctx, func(int, listing) {})
	var errs []error
	for _, failure := range failuresOf(listings) {
		errs = append(errs, about(failure.Error.Scope, failure.Error))
	}
	if len(errs) == 0 && len(s.scopeOf(listings).Targets) == 0 {
		return nil, nothingFound(s.Selector)
	}
	return listings, errors.Join(errs...)
}

// about returns a scrubbed copy of e whose message names the subject.
func about(subject string, e *Error) *Error {
	if e = new(Secrets).scrubError(e); !strings.Contains(e.Message, subject) {
		return located(e, subject)
	}
	return e
}

func nothingFound(selector Selector) *Error {
	if !selector.IsZero() {
		return Errorf(ErrNotFound, "nothing to scan: no target matches the selector %s", selector).
			WithHint("Discovery without the selector shows each target's labels.")
	}
	return Errorf(ErrNotFound, "nothing to scan: no engine found a target").
		WithHint("Check the paths, stacks and regions that were given.")
}

// A listing is what one engine found.
type listing struct {
	engine   Engine // with the selector applied, if it applies it itself
	name     string
	limit    int
	selects  bool
	targets  []Target // the selected ones, of all shards
	failures []Result // one for each scope that could not be listed
}

func (l listing) in(shard Shard) []Target {
	return slices.DeleteFunc(slices.Clone(l.targets), func(t Target) bool { return !shard.Holds(t) })
}

// listAll lists all engines at once. Each goes on to then as soon as it is
// listed, so that a slow listing holds up no other engine.
func (s *scan) listAll(ctx context.Context, then func(index int, l listing)) []listing {
	listings := make([]listing, len(s.Engines))
	var group sync.WaitGroup
	for i, engine := range s.Engines {
		group.Go(func() {
			listings[i] = s.list(ctx, engine)
			then(i, listings[i])
		})
	}
	group.Wait()
	return listings
}

func (s *scan) list(ctx context.Context, engine Engine) listing {
	l := listing{engine: engine, name: "(unnamed)"}
	if err := recovered("the engine", func() {
		l.name, l.limit = engine.Name(), concurrencyOf(engine)
		if e, ok := engine.(SelectingEngine); ok && !s.Selector.IsZero() {
			l.engine, l.selects = e.Select(s.Selector), true
		}
	}); err != nil {
		l.failures = listFailures(l.name, err)
		return l
	}
	var found []Target
	s.retry(ctx, Target{Engine: l.name}, func(ctx context.Context) []Result {
		listed, err := guard(ctx, func(ctx context.Context) ([]Target, error) { return l.engine.Targets(ctx) })
		if l.failures = listFailures(l.name, err); len(l.failures) > 0 {
			listed = mergedTargets(found, listed)
		}
		found = listed
		return l.failures
	})
	for _, target := range found {
		if target.Engine = l.name; l.selects || s.Selector.Matches(target.Labels) {
			l.targets = append(l.targets, target)
		}
	}
	return l
}

func listFailures(engine string, err error) []Result {
	var failures []Result
	for _, e := range splitErrors(err) {
		failures = append(failures, Result{Target: Target{Engine: engine, ID: cmp.Or(e.Scope, discoveryID)}, Error: e})
	}
	return failures
}

// discoveryID is the id of a failure of listing that names no scope.
const discoveryID = "(discovery)"

// duplicatesOf returns a failure for each id that was found more than once, by
// one engine or by two of one name.
func duplicatesOf(listings []listing) (failures []Result) {
	seen := map[[2]string]int{}
	for _, l := range listings {
		for _, t := range l.targets {
			key := [2]string{t.Engine, t.ID}
			if seen[key]++; seen[key] == 2 {
				failures = append(failures, listFailures(t.Engine, Errorf(ErrConfiguration, "two targets have the id %s", t.ID).
					WithHint("Check for paths, accounts or regions that are given twice."))...)
			}
		}
	}
	return failures
}

func failuresOf(listings []listing) (failures []Result) {
	for _, l := range listings {
		failures = append(failures, l.failures...)
	}
	return append(failures, duplicatesOf(listings)...)
}
