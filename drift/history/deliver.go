package history

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/pace"
)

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

	mu   sync.Mutex
	sent map[string]bool
}

// Sent marks targets as delivered, so that they are not sent again even if the
// send function goes on to fail. It is safe for concurrent use.
func (d *Delivery) Sent(targets ...drift.Target) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sent == nil {
		d.sent = map[string]bool{}
	}
	for _, t := range targets {
		d.sent[targetKey(t)] = true
	}
}

func (d *Delivery) wasSent(t drift.Target) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.sent[targetKey(t)]
}

// Deliver calls send, at most once, with what the named sink has yet to hear,
// and not at all if there is nothing. Call it after Record, for every sink.
//
// If send returns nil, everything counts as delivered. Otherwise Deliver
// returns its error, and all that was not marked with [Delivery.Sent] stays in
// the outbox for the next run. A sink that the history does not know hears of
// every open finding as New. While another run delivers to the same sink,
// Deliver waits, so that nothing is sent twice. If that run was killed, the wait
// ends within 30 seconds, and what it had just sent may be sent again.
//
// The name is stored, so it must hold no secret, such as a webhook's URL.
func (h *History) Deliver(ctx context.Context, sink string, opts *DeliverOptions, send func(context.Context, *Delivery) error) error {
	if opts == nil {
		opts = &DeliverOptions{}
	}
	turn := &turn{h: h, sink: sink, holder: rand.Text()}
	if err := turn.take(ctx, *opts); err != nil || len(turn.news) == 0 {
		return err
	}
	err := turn.holding(ctx, send)
	// What was sent must be noted also if the caller has given up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), h.lease)
	defer cancel()
	return errors.Join(err, turn.note(ctx, err == nil, time.Time{}))
}

// A turn is one run's delivery to one sink.
type turn struct {
	h            *History
	sink, holder string
	revision     uint64
	delivery     *Delivery
	// news holds the keys apart from the delivery, which send may edit.
	news []targetNews
}

type targetNews struct {
	target drift.Target
	keys   []string
}

var errHeld = errors.New("another run is delivering")

// take waits until no other run has the sink, and takes it if anything is due.
func (t *turn) take(ctx context.Context, opts DeliverOptions) (err error) {
	defer t.h.locate(&err)
	for {
		_, err := t.h.update(ctx, func(next *head) error { return t.claim(next, opts) })
		if !errors.Is(err, errHeld) {
			return err
		}
		if err := pace.Sleep(ctx, t.h.lease/100); err != nil {
			return fmt.Errorf("%w to %s: %w", errHeld, t.sink, err)
		}
	}
}

func (t *turn) claim(next *head, opts DeliverOptions) error {
	s := next.sink(t.sink)
	// A lease that ends too far ahead came from a wrong clock.
	if left := time.Until(s.Lease.Until); s.Lease.Holder != t.holder && left > 0 && left < 10*t.h.lease {
		return errHeld
	}
	s.Run, s.At, s.Lease = next.Runs, next.Last.At, lease{}
	due := s.due(next, opts, t.h.opts.Now())
	t.revision, t.news = next.Revision, nil
	t.delivery = &Delivery{Changes: Changes{Run: next.Last.ID, At: next.Last.At, Targets: due}}
	for _, target := range due {
		news := targetNews{target: target.Target}
		for _, f := range target.Findings {
			news.keys = append(news.keys, f.Key)
		}
		t.news = append(t.news, news)
	}
	if len(due) > 0 {
		s.Lease = lease{t.holder, time.Now().UTC().Add(t.h.lease)}
	}
	return nil
}

// holding runs send, and meanwhile renews the lease and notes its progress.
func (t *turn) holding(ctx context.Context, send func(context.Context, *Delivery) error) error {
	var renewing sync.WaitGroup
	defer renewing.Wait()
	done := make(chan struct{})
	defer close(done)
	renewing.Go(func() {
		for {
			select {
			case <-time.After(t.h.lease / 3):
				// If this fails the lease runs out, and at worst an alert goes twice.
				_ = t.note(ctx, false, time.Now().UTC().Add(t.h.lease))
			case <-done:
				return
			}
		}
	})
	return send(ctx, t.delivery)
}

// note stores what has been sent, and keeps the sink until that time.
func (t *turn) note(ctx context.Context, all bool, until time.Time) (err error) {
	defer t.h.locate(&err)
	_, err = t.h.update(ctx, func(next *head) error {
		s := next.sink(t.sink)
		for _, news := range t.news {
			if all || t.delivery.wasSent(news.target) {
				s.delivered(news.target, news.keys, t.revision, t.h.opts.Now().UTC())
			}
		}
		switch {
		case s.Lease.Holder != t.holder:
		case until.IsZero():
			s.Lease = lease{}
		default:
			s.Lease.Until = until
		}
		return nil
	})
	return err
}
