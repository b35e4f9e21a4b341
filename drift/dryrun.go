package drift

import (
	"context"
	"errors"
	"slices"
)

// A Description says what a scan would do for one target.
type Description struct {
	Target Target `json:"target"`
	// Steps is empty if the engine is not a [DescribingEngine].
	Steps []string `json:"steps,omitempty"`
	// Error is set if the target is already known to fail.
	Error *Error `json:"error,omitempty"`
}

// DryRun says what Scan would do, and detects nothing. It fails as
// [Scanner.Discover] does. If targets cannot be described, it returns all the
// descriptions along with their errors, joined.
func (s *Scanner) DryRun(ctx context.Context) ([]Description, error) {
	run := &scan{Scanner: s}
	listings, err := run.discover(ctx)
	if err != nil {
		return nil, err
	}
	all := []Description{}
	for _, l := range listings {
		targets := l.in(s.Shard)
		described := make([]Description, len(targets))
		l.each(targets, func(i int, target Target) { described[i] = run.describe(ctx, l.engine, target) })
		all = append(all, described...)
	}
	slices.SortFunc(all, func(a, b Description) int { return a.Target.Compare(b.Target) })
	var errs []error
	for _, d := range all {
		if d.Error != nil {
			errs = append(errs, about(d.Target.ID, d.Error))
		}
	}
	return all, errors.Join(errs...)
}

func (s *scan) describe(ctx context.Context, engine Engine, target Target) Description {
	d := Description{Target: target}
	if describing, ok := engine.(DescribingEngine); ok {
		s.retry(ctx, target, func(ctx context.Context) []Result {
			steps, err := guard(ctx, func(ctx context.Context) ([]string, error) { return describing.Describe(ctx, target) })
			d.Steps, d.Error = new(Secrets).scrubAll(steps), new(Secrets).scrubError(AsError(err))
			return []Result{{Error: d.Error}}
		})
	}
	return d
}
