package drift

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	defaultTimeout    = time.Hour
	defaultRetries    = 3
	defaultRetryDelay = 2 * time.Second
	// stopGrace is how long an engine has to clean up once its context ends.
	stopGrace = 30 * time.Second
)

// retry calls attempt, under the time limit, until none of the results has a
// transient error or the retries are used up.
func (s *scan) retry(ctx context.Context, target Target, attempt func(context.Context) []Result) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.TargetTimeout, defaultTimeout))
	defer cancel()
	waits := backoff.ExponentialBackOff{
		InitialInterval:     cmp.Or(s.RetryDelay, defaultRetryDelay),
		RandomizationFactor: 0.5,
		Multiplier:          2,
		MaxInterval:         time.Minute,
	}
	for left := cmp.Or(s.Retries, defaultRetries); ; left-- {
		results := attempt(ctx)
		i := slices.IndexFunc(results, func(r Result) bool { return r.Error != nil && r.Error.Transient })
		if i < 0 || left <= 0 || ctx.Err() != nil {
			return
		}
		wait := waits.NextBackOff()
		s.progress.send(Event{Kind: Retrying, Target: target, Error: new(Secrets).scrubError(results[i].Error), Wait: wait})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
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
		defer func() {
			// A panic's value may be anything the engine held, so only the
			// runtime's own messages are repeated.
			switch p := recover().(type) {
			case nil:
			case runtime.Error:
				out.err = Errorf(ErrInternal, "the engine panicked: %v", p)
			default:
				out.err = Errorf(ErrInternal, "the engine panicked with a value of type %T", p)
			}
			done <- out
		}()
		out.items, out.err = call(ctx)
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

// merged joins two attempts at one target, so that a retry that fails sooner
// than its predecessor loses nothing that was already read.
func merged(earlier, later []Result) []Result {
	if !slices.ContainsFunc(later, Result.Failed) {
		return later
	}
	for _, old := range earlier {
		i := slices.IndexFunc(later, func(r Result) bool { return r.Target.ID == old.Target.ID })
		switch {
		case i < 0:
			later = append(later, old)
		case !old.Failed() && later[i].Failed():
			later[i] = old
		case later[i].Failed():
			later[i].Resources = mergedResources(old.Resources, later[i].Resources)
		}
	}
	return later
}

func mergedResources(earlier, later []Resource) []Resource {
	index := make(map[string]int, len(later))
	for i, r := range later {
		index[r.Address] = i
	}
	for _, old := range earlier {
		if i, ok := index[old.Address]; !ok {
			later = append(later, old)
		} else if later[i].Failed() && !old.Failed() {
			later[i] = old
		}
	}
	return later
}
