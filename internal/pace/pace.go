// Package pace spaces out calls to a service whose rate limit is not published.
package pace

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Every step is a factor, which makes a Pacer work alike whatever the limit is.
const (
	minRate, laterBurst = 0.5, 3
	// modestRate is the least that one throttled call brings a higher rate down to.
	modestRate = 10.0

	slowDown = 0.8
	// Each success in a row speeds up by one more of these, up to fastestGrowth:
	// gently near the rate that was throttled, quickly when that is long past.
	growthStep, fastestGrowth = 0.0005, 0.05
)

// A Pacer looks for the rate that a service allows. It is safe for concurrent use.
type Pacer struct {
	limiter *rate.Limiter
	ceiling float64
	// turn lets one call at a time reserve a token. If the whole queue held
	// reservations, a change of rate would not reach it.
	turn   chan struct{}
	queued atomic.Int64

	mu        sync.Mutex
	growth    float64
	slowdowns int
	recent    []time.Time // when the calls of the last second were sent
}

// New returns a Pacer that begins at start calls a second and never exceeds
// ceiling. Until the first throttling, up to burst calls may go at once.
func New(start, ceiling float64, burst int) *Pacer {
	ceiling = min(ceiling, math.MaxInt32) // the limiter cannot reckon with infinity
	start = min(start, ceiling)
	return &Pacer{
		limiter: rate.NewLimiter(rate.Limit(start), int(max(1, min(start, float64(burst))))),
		ceiling: ceiling,
		turn:    make(chan struct{}, 1),
		growth:  fastestGrowth,
	}
}

// Do waits for its turn and makes the call, which reports whether it was
// throttled. The error is ctx's, if it ended first.
func (p *Pacer) Do(ctx context.Context, call func() (throttled bool)) error {
	waited, err := p.wait(ctx)
	if err != nil {
		return err
	}
	if sentAfter := p.sent(); call() {
		p.throttled(sentAfter)
	} else if waited {
		p.passed()
	}
	return nil
}

func (p *Pacer) wait(ctx context.Context) (waited bool, err error) {
	p.queued.Add(1)
	defer p.queued.Add(-1)
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	delay := p.limiter.Reserve().Delay()
	return delay > 0, Sleep(ctx, delay)
}

// sent notes a call, and returns the number of slowdowns before it.
func (p *Pacer) sent() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	for len(p.recent) > 0 && now.Sub(p.recent[0]) > time.Second {
		p.recent = p.recent[1:]
	}
	p.recent = append(p.recent, now)
	return p.slowdowns
}

// throttled slows down, once for all the calls that were in flight together. It
// starts near the rate that was really reached, which may be far below the limit.
func (p *Pacer) throttled(sentAfter int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if sentAfter == p.slowdowns {
		p.slowdowns++
		p.growth = 0
		p.limiter.SetBurst(min(p.limiter.Burst(), laterBurst))
		p.set(slowDown * min(p.Rate(), max(2*float64(len(p.recent)), modestRate)))
	}
}

// passed speeds up after a call that was held back and then served.
func (p *Pacer) passed() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.growth = min(p.growth+growthStep, fastestGrowth)
	p.set(p.Rate() * (1 + p.growth))
}

func (p *Pacer) set(perSecond float64) {
	p.limiter.SetLimit(rate.Limit(min(max(perSecond, minRate), p.ceiling)))
}

// Rate returns the calls a second that are allowed now.
func (p *Pacer) Rate() float64 { return float64(p.limiter.Limit()) }

// Backlog returns how long a call made now would wait.
func (p *Pacer) Backlog() time.Duration {
	return time.Duration(float64(p.queued.Load()) / p.Rate() * float64(time.Second))
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
