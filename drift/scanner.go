package drift

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Scanner runs engines and joins their results into one report. Only Engines
// is required. It may run any number of scans, also at once.
type Scanner struct {
	Engines []Engine

	// Rules ignore accepted drift and extend the severity table.
	Rules Rules

	// Selector narrows the scan to the targets whose labels match. It is an error
	// if none does.
	Selector Selector

	// Narrowed says that the engines were given only some of the estate, such as
	// one of its folders, so that nothing is called unmanaged. See [Scope.Narrowed].
	Narrowed bool

	// Shard narrows it to one share of those, which may be empty. [Merge] joins
	// the reports of all shards.
	Shard Shard

	// Request says what the engines were asked for, such as their paths, stacks
	// and regions, in any form that is the same in every run and on every machine.
	// The report holds its digest: see [Scope.Request].
	Request string

	// TargetTimeout limits the time for one target, retries included, and for
	// an engine to list its targets. The default is one hour. To limit the
	// whole scan, give Scan a context with a deadline.
	TargetTimeout time.Duration

	// Retries is how often a transient failure is tried again. The default is
	// 3; a negative number means never.
	Retries int

	// RetryDelay is the mean wait before the first retry. Each later wait is
	// twice as long, up to a minute, and all are jittered. The default is 2 seconds.
	RetryDelay time.Duration

	// ShowValues discloses the values that are withheld only as a precaution.
	// What is marked sensitive or shaped like a credential stays withheld.
	ShowValues bool

	// Admit, if set, is called before each target starts, and may wait: the
	// target's time limit begins when it returns. done is called when the target has
	// finished. An error fails the target, which is then not scanned.
	Admit func(ctx context.Context, t Target) (done func(), err error)

	// Progress, if set, receives events, one at a time. The scan waits for it.
	Progress func(Event)
}

// Scan lists and scans the targets of every engine. The report is never nil.
//
// The failure of a target is part of the report and is not returned: see
// [Report.Failed] and [Report.ExitCode]. The error is [Report.Error], set when
// the options are not valid, there was nothing to scan, Progress panicked, or ctx
// ended too soon. The report still holds all that was learned, and each
// unfinished target has an error.
func (s *Scanner) Scan(ctx context.Context) (*Report, error) {
	report := &Report{StartedAt: now()}
	if report.Error = s.validate(); report.Error != nil {
		report.FinishedAt = report.StartedAt
		return report, report.Error
	}
	run := &scan{Scanner: s, rules: s.Rules.compile(report.StartedAt), progress: progress{deliver: s.Progress}}

	byEngine := make([][]Result, len(s.Engines))
	listings := run.listAll(ctx, func(i int, l listing) { byEngine[i] = run.engine(ctx, l) })
	report.Scope = s.scopeOf(listings)
	report.Results = slices.Concat(append(byEngine, duplicatesOf(listings))...)
	report.conclude(run.rules)
	report.FinishedAt = now()
	switch {
	case ctx.Err() != nil && (report.Failed() || len(report.Results) == 0):
		report.Error = AsError(ctx.Err())
	case run.progress.err != nil:
		report.Error = run.progress.err
	case len(report.Results) == 0 && (s.Shard.Count < 2 || len(report.Scope.Targets) == 0):
		report.Error = nothingFound(s.Selector)
	default:
		return report, nil
	}
	return report, report.Error
}

func (s *Scanner) validate() *Error {
	if !s.Shard.IsZero() {
		if err := s.Shard.validate(); err != nil {
			return err
		}
	}
	return AsError(s.Rules.Validate())
}

// conclude orders the results and runs the passes that need the whole estate.
func (r *Report) conclude(rules compiledRules) {
	sorted := slices.SortedStableFunc(slices.Values(r.Results), func(a, b Result) int { return a.Target.Compare(b.Target) })
	r.Results, r.RuleNotices = rules.apply(sorted)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// A scan is one run of a Scanner.
type scan struct {
	*Scanner
	rules    compiledRules
	progress progress
}

// engine scans the shard's part of a listing. Every shard reports the failures
// of listing, since any might have held the targets that were missed.
func (s *scan) engine(ctx context.Context, l listing) []Result {
	targets := l.in(s.Shard)
	s.progress.send(Event{Kind: Discovered, Target: Target{Engine: l.name}, Total: len(targets) + len(l.failures)})
	for i := range l.failures {
		s.finish(l.failures[i].Target, l.failures[i:i+1], 0)
	}

	byTarget := make([][]Result, len(targets))
	l.each(targets, func(i int, target Target) {
		start := time.Now()
		byTarget[i] = s.detect(ctx, l, target)
		s.finish(target, byTarget[i], time.Since(start))
	})
	return slices.Concat(l.failures, slices.Concat(byTarget...))
}

// each calls f for the targets, as many at once as the engine allows.
func (l listing) each(targets []Target, f func(int, Target)) {
	var group errgroup.Group
	group.SetLimit(l.limit)
	for i, target := range targets {
		group.Go(func() error {
			f(i, target)
			return nil
		})
	}
	_ = group.Wait() // failures are results, so that one cannot stop the others
}

func (s *scan) detect(ctx context.Context, l listing, target Target) []Result {
	if err := ctx.Err(); err != nil {
		return settled(target, nil, err)
	}
	if s.Admit != nil {
		done, err := s.Admit(ctx, target)
		if err != nil {
			return settled(target, nil, err)
		}
		defer done()
	}
	s.progress.send(Event{Kind: Started, Target: target})
	var best []Result
	s.retry(ctx, target, func(ctx context.Context) []Result {
		results, err := guard(ctx, func(ctx context.Context) ([]Result, error) { return l.engine.Detect(ctx, target) })
		if unselected := l.selects && len(results) == 0 && AsError(err) == nil; !unselected {
			results = settled(target, results, err)
		}
		best = merged(best, results)
		return results
	})
	return best
}

// finish makes a target's results safe to show, in place. Claims and rules wait
// for the whole estate, so the event gets a copy to which they are applied.
func (s *scan) finish(target Target, results []Result, elapsed time.Duration) {
	for i := range results {
		result := &results[i]
		new(Secrets).ScrubResult(result)
		slices.SortStableFunc(result.Resources, func(a, b Resource) int { return strings.Compare(a.Address, b.Address) })
		for j := range result.Resources {
			res := &result.Resources[j]
			res.Severity, res.Fingerprint = "", ""
			res.Differences = byPath(disclosed(res.Differences, s.ShowValues))
			res.Suppressed = byPath(disclosed(res.Suppressed, s.ShowValues))
		}
	}
	if s.Progress != nil {
		results, _ = s.rules.apply(results)
	}
	s.progress.send(Event{Kind: Finished, Target: target, Done: 1, Results: results, Elapsed: elapsed})
}

func byPath(diffs []Difference) []Difference {
	slices.SortStableFunc(diffs, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return diffs
}
