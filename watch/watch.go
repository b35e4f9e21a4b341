// Package watch scans on cron schedules until it is stopped, and serves metrics
// and a health check meanwhile.
package watch

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/pace"
)

const (
	defaultJitter  = 30 * time.Second
	defaultStagger = 200 * time.Millisecond
)

// Options adjusts [New]. Nil means the defaults.
type Options struct {
	// Jitter is the longest random delay of a cycle, so that schedules and machines
	// do not all start on the minute. It is never more than a tenth of the time to
	// the next cycle. The default is 30 seconds; a negative value means none.
	Jitter time.Duration
	// Stagger is the least time between the starts of two targets, over all
	// schedules. The default is 200 milliseconds; a negative value means none.
	Stagger time.Duration
	// RunAtStart has every schedule run once at the start, without jitter.
	RunAtStart bool
	// Logger gets a line for each cycle.
	Logger *slog.Logger
}

// A Job is the work of one cycle: it calls [Cycle.Scan], and does what should follow,
// such as recording and alerting. An error makes the cycle count as failed, and is
// logged. The jobs of different schedules may run at once.
type Job func(ctx context.Context, c *Cycle) error

// A Watcher runs a job whenever a schedule is due.
type Watcher struct {
	job       Job
	opts      Options
	gate      *gate
	schedules []*running

	mu      sync.Mutex // also for the status of each schedule
	targets latest
}

// A running is a schedule in a Watcher.
type running struct {
	Schedule
	times  cron.Schedule
	log    *slog.Logger
	status Status
	// failure is that of the last scan as a whole.
	failure *drift.Error
}

// New checks the schedules, and starts nothing.
func New(schedules []Schedule, job Job, opts *Options) (*Watcher, error) {
	if len(schedules) == 0 {
		return nil, drift.Errorf(drift.ErrConfiguration, "there is no schedule")
	}
	w := &Watcher{job: job, opts: *cmp.Or(opts, &Options{})}
	w.gate = newGate(cmp.Or(w.opts.Stagger, defaultStagger))
	log := cmp.Or(w.opts.Logger, slog.New(slog.DiscardHandler))
	taken := map[string]bool{}
	for _, s := range schedules {
		times, err := s.compile()
		if err != nil {
			return nil, err
		}
		if s.Name = s.name(); taken[s.Name] {
			return nil, drift.Errorf(drift.ErrConfiguration, "two schedules are called %q", s.Name).WithHint("Give each a name of its own.")
		}
		taken[s.Name] = true
		w.schedules = append(w.schedules, &running{Schedule: s, times: times, log: log.With("schedule", s.Name), status: Status{Name: s.Name}})
	}
	return w, nil
}

// Run runs the schedules until ctx ends, which also cancels the scans. It returns
// when every job has. A cycle that fails does not stop it. Call it once.
func (w *Watcher) Run(ctx context.Context) {
	var group sync.WaitGroup
	for _, s := range w.schedules {
		group.Go(func() { w.follow(ctx, s) })
	}
	group.Wait()
}

// follow runs one cycle at a time. What falls due meanwhile is left out, since a
// queue would only grow.
func (w *Watcher) follow(ctx context.Context, s *running) {
	due := time.Now().Round(0)
	if w.opts.RunAtStart && ctx.Err() == nil {
		w.cycle(ctx, s)
	}
	for ctx.Err() == nil {
		missed := 0
		for due = s.times.Next(due); !due.IsZero() && due.Before(time.Now()); due = s.times.Next(due) {
			missed++
		}
		w.mu.Lock()
		s.status.Next, s.status.Missed = due.UTC(), s.status.Missed+missed
		w.mu.Unlock()
		if missed > 0 {
			s.log.WarnContext(ctx, "cycles were left out, since the last had not finished", "missed", missed)
		}
		if due.IsZero() {
			s.log.ErrorContext(ctx, "the schedule is not due again within five years")
			<-ctx.Done()
			return
		}
		s.log.InfoContext(ctx, "waiting", "next", due.UTC())
		if sleepUntil(ctx, due.Add(w.jitter(s.times.Next(due).Sub(due)))) {
			w.cycle(ctx, s)
		}
	}
}

func (w *Watcher) jitter(interval time.Duration) time.Duration {
	if most := min(cmp.Or(w.opts.Jitter, defaultJitter), interval/10); most > 0 {
		return rand.N(most) //nolint:gosec // nothing secret
	}
	return 0
}

// sleepUntil looks at the clock every minute, since a timer stands still while
// the machine is suspended.
func sleepUntil(ctx context.Context, t time.Time) (reached bool) {
	for ctx.Err() == nil && time.Now().Before(t) {
		_ = pace.Sleep(ctx, min(time.Until(t), time.Minute))
	}
	return ctx.Err() == nil
}
