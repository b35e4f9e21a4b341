package watch

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/driftscan/driftscan/drift"
)

type key struct{ engine, id string }

func keyOf(t drift.Target) key { return key{t.Engine, t.ID} }

// A gate lets targets start one after another, and each only once at a time.
type gate struct {
	starts *rate.Limiter

	mu   sync.Mutex
	busy map[key]chan struct{} // closed when the target is done
}

func newGate(stagger time.Duration) *gate {
	return &gate{starts: rate.NewLimiter(rate.Every(stagger), 1), busy: map[key]chan struct{}{}}
}

// enter waits rather than skips: schedules often fall due together, and a target
// that was skipped would have to be reported as a failure each time.
func (g *gate) enter(ctx context.Context, k key) (leave func(), err error) {
	for other := g.take(k); other != nil; other = g.take(k) {
		select {
		case <-other:
		case <-ctx.Done():
			return nil, drift.Errorf(drift.AsError(ctx.Err()).Kind, "the scan ended while another schedule was still scanning this target")
		}
	}
	leave = func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		close(g.busy[k])
		delete(g.busy, k)
	}
	if !sleepUntil(ctx, time.Now().Add(g.starts.Reserve().Delay())) {
		leave()
		return nil, ctx.Err()
	}
	return leave, nil
}

// take marks the target busy, or returns what to wait for if it is already.
func (g *gate) take(k key) <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if other, busy := g.busy[k]; busy {
		return other
	}
	g.busy[k] = make(chan struct{})
	return nil
}
