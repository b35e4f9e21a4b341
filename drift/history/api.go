// Package history keeps the report of every run, and says what is new,
// changed, ongoing, ignored and resolved since earlier runs.
package history

import (
	"context"
	"errors"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// Options adjusts [Open]. The zero value is the default.
type Options struct {
	// Retention is how long runs are kept. Zero keeps them for ever.
	Retention time.Duration
	// Now gives the time for reminders, and for refusing a report that is
	// dated more than an hour ahead. The default is time.Now.
	Now func() time.Time
}

// A History is safe for use by several goroutines, processes and machines at once.
type History struct{}

// Open opens the history in a folder or at an s3:// URL. The first Record creates it.
func Open(ctx context.Context, location string, opts *Options) (*History, error) {
	return nil, errors.ErrUnsupported
}

// Close releases the history.
func (h *History) Close() error { return nil }

// Record stores a report, redacted, and returns what it changed. In the same
// atomic step the news goes into the outbox of every sink: see [History.Deliver].
func (h *History) Record(ctx context.Context, rep *drift.Report) (*Changes, error) {
	return nil, errors.ErrUnsupported
}

// FromReport returns the findings of a report without a history: all are New.
// Values are withheld as in a history, also if the scan had ShowValues.
func FromReport(rep *drift.Report) *Changes { return &Changes{} }

// DeliverOptions adjusts [History.Deliver]. The zero value is the default.
type DeliverOptions struct {
	// Wants is the sink's route: it gets only the findings for which this is
	// true. Nil means all. A route that is widened later hears of what is open.
	Wants func(drift.Target, Finding) bool
	// Remind, if positive, also delivers a target that has open findings and no
	// news, once this long has passed since the sink last heard of it.
	Remind time.Duration
}

// A Delivery is what one sink has yet to hear. Each target has news or is a
// reminder, and also lists its other open findings, as Ongoing.
type Delivery struct {
	Changes
}

// Sent marks targets as delivered, so that they are not sent again even if the
// send function goes on to fail. It is safe for concurrent use.
func (d *Delivery) Sent(targets ...drift.Target) {}

// Deliver calls send, at most once, with what the named sink has yet to hear,
// and not at all if there is nothing. Call it after Record, for every sink.
//
// If send returns nil, everything counts as delivered. Otherwise Deliver
// returns its error, and all that was not marked with [Delivery.Sent] stays in
// the outbox for the next run. A sink that the history does not know hears of
// every open finding as New. While another run delivers to the same sink,
// Deliver waits, so that nothing is sent twice.
//
// The name is stored, so it must hold no secret, such as a webhook's URL.
func (h *History) Deliver(ctx context.Context, sink string, opts *DeliverOptions, send func(context.Context, *Delivery) error) error {
	return errors.ErrUnsupported
}
