package drift

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/driftscan/driftscan/internal/pace"
)

const (
	defaultTimeout    = time.Hour
	defaultRetries    = 3
	defaultRetryDelay = 2 * time.Second
	// stopGrace is how long an engine has to clean up once its context ends.
	stopGrace = 30 * time.Second
)

// retry calls attempt, under the time limit, until none of its results has a
// transient error or the retries are used up.
func (s *scan) retry(ctx context.Context, target Target, attempt func(context.Context) []Result) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.TargetTimeout, defaultTimeout))
	defer cancel()
	delay := cmp.Or(s.RetryDelay, defaultRetryDelay)
	waits := backoff.ExponentialBackOff{
		InitialInterval:     delay,
		RandomizationFactor: 0.5,
		Multiplier:          2,
		MaxInterval:         max(delay, time.Minute),
	}
	for left := cmp.Or(s.Retries, defaultRetries); ; left-- {
		results := attempt(ctx)
		i := slices.IndexFunc(results, func(r Result) bool { return r.Error != nil && r.Error.Transient })
		if i < 0 || left <= 0 || ctx.Err() != nil {
			return
		}
		wait := waits.NextBackOff()
		s.progress.send(Event{Kind: Retrying, Target: target, Error: new(Secrets).scrubError(results[i].Error), Wait: wait})
		if pace.Sleep(ctx, wait) != nil {
			return
		}
	}
}

// guard calls an engine's method so that neither a panic nor a refusal to stop
// takes the rest of the scan with it.
func guard[T any](ctx context.Context, call func(context.Context) ([]T, error)) ([]T, error) {
	type outcome struct {
		items []T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		out := outcome{err: Errorf(ErrInternal, "the engine stopped without an answer")}
		defer func() { done <- out }() // also after runtime.Goexit
		if err := recovered("the engine", func() { out.items, out.err = call(ctx) }); err != nil {
			out.err = err
		}
	}()

	select {
	case out := <-done:
		return out.items, out.err
	case <-ctx.Done():
	}
	select {
	case out := <-done:
		return out.items, out.err
	case <-time.After(stopGrace):
		return nil, ctx.Err()
	}
}

// recovered calls f and turns a panic into an error.
func recovered(who string, f func()) (err *Error) {
	defer func() {
		// A panic's value may be anything that f held, so only the runtime's
		// own messages are repeated.
		switch p := recover().(type) {
		case nil:
		case runtime.Error:
			err = Errorf(ErrInternal, "%s panicked: %v", who, p)
		default:
			err = Errorf(ErrInternal, "%s panicked with a value of type %T", who, p)
		}
	}()
	f()
	return nil
}
