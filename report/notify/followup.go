package notify

import (
	"context"
	"errors"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
)

// grace is the time for recording and alerting after a stop. Container
// schedulers commonly kill 30 seconds after SIGTERM.
const grace = 20 * time.Second

// A FollowUp does what follows a scan. The zero value does nothing. One may
// serve any number of scans, also at once.
type FollowUp struct {
	Notifier
	// History is a folder or an s3:// URL. Without one, every run alerts on all it finds.
	History string
	// Retention is [history.Options.Retention].
	Retention time.Duration
	// Recorded, if set, is told what a run changed in the history.
	Recorded func(*history.Changes)
}

// Run records a report in the history and sends the alerts. It does nothing with
// a shard's report. The code is [drift.ExitFailed] if there is an error and 0
// otherwise: add it to [drift.Report.ExitCode] with |.
//
// If the run cannot be recorded, the alerts go out as without a history. If ctx
// is cancelled or already done, as after a scan that was stopped, Run still has
// 20 seconds. It keeps to a deadline that lies ahead.
func (f *FollowUp) Run(ctx context.Context, rep *drift.Report) (code int, err error) {
	if rep.IsShard() {
		return 0, nil
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	if f.History != "" {
		err = f.record(ctx, rep)
	} else if len(f.Routes) > 0 {
		err = f.Send(ctx, rep)
	}
	if err != nil {
		return drift.ExitFailed, err
	}
	return 0, nil
}

// NotStarted is Run for a scan that could not begin, such as one whose engines
// could not be made. It returns the cause, joined with any error of its own.
func (f *FollowUp) NotStarted(ctx context.Context, cause error) error {
	now := time.Now().UTC()
	if _, err := f.Run(ctx, &drift.Report{StartedAt: now, FinishedAt: now, Error: drift.AsError(cause)}); err != nil {
		return errors.Join(cause, err)
	}
	return cause
}

func (f *FollowUp) record(ctx context.Context, rep *drift.Report) error {
	// A history that hangs must leave time for the alerts.
	limit := 5 * time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/2)
	}
	recording, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var changes *history.Changes
	h, err := history.Open(recording, f.History, &history.Options{Retention: f.Retention})
	if err == nil {
		defer h.Close()
		changes, err = h.Record(recording, rep)
	}
	if err != nil {
		err = drift.Errorf(drift.AsError(err).Kind, "recording the run: %w", err)
	}
	if changes != nil {
		if f.Recorded != nil {
			f.Recorded(changes)
		}
		return errors.Join(err, f.deliver(ctx, h, rep))
	}
	told := *rep
	if told.Error == nil {
		// The cause stays in the log: no scrubbing has seen it.
		told.Error = drift.Errorf(drift.ErrInternal, "the run could not be recorded in the history").
			WithHint("The run's log has the cause. Alerts repeat until it is fixed.")
	}
	return errors.Join(err, f.Send(ctx, &told))
}

func withGrace(parent context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := parent.Deadline()
	if parent.Err() != nil {
		deadline = time.Now().Add(grace)
	} else if !ok {
		deadline = time.Now().AddDate(0, 0, 1) // The steps have limits of their own.
	}
	ctx, cancel := context.WithDeadline(context.WithoutCancel(parent), deadline)
	stop := context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}
