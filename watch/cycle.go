package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// A Cycle is one run of one schedule.
type Cycle struct {
	// Schedule is the one that is due, with its Name filled in.
	Schedule Schedule

	watcher *Watcher
	seen    observation
}

// Scan is [drift.Scanner.Scan], narrowed by the schedule's selector, with staggered
// starts. A target that another schedule is scanning waits for its turn. The report
// goes into the metrics when the job returns, and must not be changed after that.
// Call Scan once in a cycle. The scanner is not changed, so cycles may share one;
// its Admit is not used.
func (c *Cycle) Scan(ctx context.Context, scanner *drift.Scanner) (*drift.Report, error) {
	w, own := c.watcher, *scanner
	own.Selector, _ = drift.ParseSelector(scanner.Selector.String() + "," + c.Schedule.Selector.String()) // both were read before
	var mu sync.Mutex
	own.Admit = func(ctx context.Context, t drift.Target) (func(), error) {
		done, err := w.gate.enter(ctx, keyOf(t))
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			c.seen.started[keyOf(t)] = time.Now()
		}
		return done, err
	}
	rep, err := own.Scan(ctx)
	c.seen.Report = rep
	return rep, err
}

func (w *Watcher) cycle(ctx context.Context, s *running) {
	began := time.Now()
	w.mu.Lock()
	s.status.Running, s.status.Next = true, s.times.Next(began).UTC()
	w.mu.Unlock()
	s.log.InfoContext(ctx, "scanning")

	c := &Cycle{Schedule: s.Schedule, watcher: w, seen: observation{schedule: s.Schedule, began: began, started: map[key]time.Time{}}}
	err := w.work(ctx, c)
	if c.seen.Report == nil {
		err = cmp.Or(err, errors.New("the job did not scan"))
		c.seen.Report = &drift.Report{StartedAt: began, FinishedAt: time.Now(), Error: drift.AsError(err)}
	}
	rep := c.seen.Report
	if first := firstFailure(rep); !errors.Is(err, first) {
		err = errors.Join(first, err)
	}
	log := s.log.With("took", time.Since(began).Round(time.Millisecond), "status", rep.Status(), "targets", len(rep.Results))

	w.mu.Lock()
	w.targets.add(c.seen)
	s.failure = rep.Error
	s.status.finish(err != nil)
	w.mu.Unlock()
	switch {
	case err == nil:
		log.InfoContext(ctx, "finished")
	case ctx.Err() != nil:
		log.WarnContext(ctx, "stopped", "error", err)
	default:
		log.ErrorContext(ctx, "failed", "error", err)
	}
}

// work runs the job so that a panic ends only its cycle.
func (w *Watcher) work(ctx context.Context, c *Cycle) (err error) {
	defer func() {
		if p := recover(); p != nil { // its value may hold a secret
			err = fmt.Errorf("the job panicked with a value of type %T", p)
		}
	}()
	return w.job(ctx, c)
}

func firstFailure(rep *drift.Report) error {
	if rep.Error != nil {
		return rep.Error
	}
	for _, result := range rep.Results {
		if result.Error != nil {
			return fmt.Errorf("%s: %w", result.Target.ID, result.Error)
		}
	}
	return nil
}
