package drift

import (
	"cmp"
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

	// Progress, if set, receives events, one at a time. The scan waits for it.
	Progress func(Event)
}

// Scan lists and scans the targets of every engine. The report is never nil.
//
// The failure of a target is part of the report and is not returned: see
// [Report.Failed] and [Report.ExitCode]. The error is [Report.Error], set when
// the rules are not valid, there was nothing to scan, Progress panicked, or ctx
// ended too soon. The report still holds all that was learned, and each
// unfinished target has an error.
func (s *Scanner) Scan(ctx context.Context) (*Report, error) {
	report := &Report{StartedAt: now()}
	if report.Error = AsError(s.Rules.Validate()); report.Error != nil {
		report.FinishedAt = report.StartedAt
		return report, report.Error
	}
	run := &scan{Scanner: s, rules: s.Rules.compile(report.StartedAt), progress: progress{deliver: s.Progress}}

	byEngine := make([][]Result, len(s.Engines))
	var group errgroup.Group
	for i, engine := range s.Engines {
		group.Go(func() error {
			byEngine[i] = run.engine(ctx, engine)
			return nil
		})
	}
	_ = group.Wait() // failures are results, so that one cannot stop the others

	report.Results = slices.Concat(byEngine...)
	slices.SortStableFunc(report.Results, func(a, b Result) int {
		return cmp.Or(strings.Compare(a.Target.Engine, b.Target.Engine), strings.Compare(a.Target.ID, b.Target.ID))
	})
	report.Results, report.RuleNotices = run.rules.apply(report.Results)
	report.FinishedAt = now()
	switch {
	case ctx.Err() != nil && (report.Failed() || len(report.Results) == 0):
		report.Error = AsError(ctx.Err())
	case run.progress.err != nil:
		report.Error = run.progress.err
	case len(report.Results) == 0:
		report.Error = Errorf(ErrNotFound, "nothing to scan: no engine found a target").
			WithHint("Check the paths, stacks and regions that were given.")
	default:
		return report, nil
	}
	return report, report.Error
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// A scan is one run of a Scanner.
type scan struct {
	*Scanner
	rules    compiledRules
	progress progress
}

func (s *scan) engine(ctx context.Context, engine Engine) []Result {
	var targets []Target
	var failures []Result
	name, limit := "(unnamed)", defaultConcurrency
	if err := recovered("the engine", func() { name, limit = engine.Name(), concurrencyOf(engine) }); err != nil {
		failures = listFailures(name, err)
	} else {
		targets, failures = s.list(ctx, engine, name)
	}
	s.progress.send(Event{Kind: Discovered, Target: Target{Engine: name}, Total: len(targets) + len(failures)})
	for i := range failures {
		s.finish(failures[i].Target, failures[i:i+1], 0)
	}

	byTarget := make([][]Result, len(targets))
	var group errgroup.Group
	group.SetLimit(limit)
	for i, target := range targets {
		target.Engine = name
		group.Go(func() error {
			start := time.Now()
			byTarget[i] = s.detect(ctx, engine, target)
			s.finish(target, byTarget[i], time.Since(start))
			return nil
		})
	}
	_ = group.Wait()
	return append(failures, slices.Concat(byTarget...)...)
}

// list returns an engine's targets, and a failed result for each scope that it
// could not list.
func (s *scan) list(ctx context.Context, engine Engine, name string) (targets []Target, failures []Result) {
	s.retry(ctx, Target{Engine: name}, func(ctx context.Context) []Result {
		listed, err := guard(ctx, engine.Targets)
		if failures = listFailures(name, err); len(failures) > 0 {
			listed = mergedTargets(targets, listed)
		}
		targets = listed
		return failures
	})
	return targets, failures
}

func listFailures(engine string, err error) []Result {
	var failures []Result
	for _, e := range splitErrors(err) {
		failures = append(failures, Result{Target: Target{Engine: engine, ID: cmp.Or(e.Scope, "(discovery)")}, Error: e})
	}
	return failures
}

func (s *scan) detect(ctx context.Context, engine Engine, target Target) []Result {
	if err := ctx.Err(); err != nil {
		return settled(target, nil, err)
	}
	s.progress.send(Event{Kind: Started, Target: target})
	var best []Result
	s.retry(ctx, target, func(ctx context.Context) []Result {
		results, err := guard(ctx, func(ctx context.Context) ([]Result, error) { return engine.Detect(ctx, target) })
		results = settled(target, results, err)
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
