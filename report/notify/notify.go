// Package notify sends alerts about drift and about a broken detector, as
// docs/alerts.md describes. It has the sinks for Slack and for a signed webhook;
// those for SNS and GitHub issues are packages below it.
package notify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
)

// A Sink delivers alerts to one place.
type Sink interface {
	// Send calls sent for each alert that has arrived, and returns nil only if all
	// have. Its error is printed, so it must hold no secret.
	Send(ctx context.Context, alerts []Alert, sent func(Alert)) error
}

// A Tracker is a Sink that keeps something open for each target, such as an
// issue. Without a history nothing is known to be resolved, so after Send it is
// given an alert without findings for each target that was read and is clear.
type Tracker interface {
	Sink
	Clear(ctx context.Context, alerts []Alert) error
}

// A Notifier sends alerts along routes.
type Notifier struct {
	Routes []Route
	// Contact goes into every alert, unless the route has its own.
	Contact Contact
	// Timeout limits the time for sending. The default is 10 minutes.
	Timeout time.Duration
}

// Validate refuses routes that could not work. Call it before a long scan.
func (n *Notifier) Validate() error {
	for i, r := range n.Routes {
		err := cmp.Or(r.validate(), r.Contact.or(n.Contact).validate())
		if slices.ContainsFunc(n.Routes[:i], func(other Route) bool { return other.Name == r.Name }) {
			err = errors.New("another route has the same name")
		}
		if err != nil {
			return drift.Errorf(drift.ErrConfiguration, "alert route %q: %w", r.Name, err)
		}
	}
	return nil
}

// Send tells every route of every finding in a report, with no memory of what
// it has heard. A shard's report is refused: alert after the merge.
func (n *Notifier) Send(ctx context.Context, rep *drift.Report) error {
	if rep.IsShard() {
		return drift.Errorf(drift.ErrConfiguration, "a shard's report cannot be alerted on").WithHint("Merge the shards first.")
	}
	changes := history.FromReport(rep)
	return n.eachRoute(ctx, func(ctx context.Context, r Route) error {
		alerts := r.alerts(changes.Targets)
		err := r.send(ctx, alerts, func(Alert) {})
		if tracker, ok := r.Sink.(Tracker); ok && err == nil {
			return tracker.Clear(ctx, r.clear(rep, alerts))
		}
		return err
	})
}

// deliver tells every route what it has yet to hear from a history. What fails is
// left for the next call. A route is told of rep instead where the history fails
// before it has said what is owed: a disk may fill up just after the record.
func (n *Notifier) deliver(ctx context.Context, h *history.History, rep *drift.Report) error {
	return n.eachRoute(ctx, func(ctx context.Context, r Route) error {
		opts, asked := &history.DeliverOptions{Wants: r.wants, Remind: r.Remind}, false
		err := h.Deliver(ctx, r.Name, opts, func(ctx context.Context, d *history.Delivery) error {
			asked = true
			return r.send(ctx, r.alerts(d.Targets), func(a Alert) { d.Sent(a.Target) })
		})
		if err == nil || asked || ctx.Err() != nil {
			return err
		}
		return errors.Join(err, r.send(ctx, r.alerts(history.FromReport(rep).Targets), func(Alert) {}))
	})
}

// eachRoute runs the routes at once, so that a stuck one takes no time from the rest.
func (n *Notifier) eachRoute(ctx context.Context, send func(context.Context, Route) error) error {
	if err := n.Validate(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(n.Timeout, 10*time.Minute))
	defer cancel()
	errs := make([]error, len(n.Routes))
	var group sync.WaitGroup
	for i, r := range n.Routes {
		r.Contact = r.Contact.or(n.Contact)
		group.Go(func() {
			defer func() {
				// Go would exit with 2, which means drift. The value may hold a secret.
				if p := recover(); p != nil {
					errs[i] = drift.Errorf(drift.ErrInternal, "alert route %q: panic with a value of type %T", r.Name, p)
				}
			}()
			if err := send(ctx, r); err != nil {
				errs[i] = drift.Errorf(drift.AsError(err).Kind, "alert route %q: %w", r.Name, err)
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}
