package cloudformation

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/smithy-go/middleware"
	"golang.org/x/time/rate"
)

// AWS publishes no rate limit for these calls, so a pacer looks for it. Every
// step is a factor, which makes it work alike whatever the limit is.
const (
	startRate, minRate, maxRate = 10.0, 0.5, 2000.0
	startBurst, laterBurst      = 10, 3

	slowDown = 0.8
	// Each success in a row speeds up by one more of these, up to fastestGrowth:
	// gently near the rate that was throttled, quickly when that is long past.
	growthStep, fastestGrowth = 0.0005, 0.05
)

// A pacer is SDK middleware that spaces out the calls to one region.
type pacer struct {
	limiter *rate.Limiter
	ceiling float64
	// turn lets one call at a time reserve a token. If the whole queue held
	// reservations, a change of rate would not reach it.
	turn   chan struct{}
	queued atomic.Int64

	mu        sync.Mutex
	growth    float64
	slowdowns int
}

func newPacer(ceiling float64) *pacer {
	ceiling = min(ceiling, math.MaxInt32) // the limiter cannot reckon with infinity
	start := ceiling
	if ceiling == 0 {
		start, ceiling = startRate, maxRate
	}
	return &pacer{
		limiter: rate.NewLimiter(rate.Limit(start), int(max(1, min(start, startBurst)))),
		ceiling: ceiling,
		turn:    make(chan struct{}, 1),
		growth:  fastestGrowth,
	}
}

func (*pacer) ID() string { return "driftscan.Pace" }

func (p *pacer) HandleFinalize(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	waited, err := p.wait(ctx)
	if err != nil {
		return middleware.FinalizeOutput{}, middleware.Metadata{}, err
	}
	p.mu.Lock()
	sentAfter := p.slowdowns
	p.mu.Unlock()
	out, metadata, err := next.HandleFinalize(ctx, in)
	if isThrottle(err) {
		p.throttled(sentAfter)
	} else if waited {
		p.passed()
	}
	return out, metadata, err
}

func (p *pacer) wait(ctx context.Context) (waited bool, err error) {
	p.queued.Add(1)
	defer p.queued.Add(-1)
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	delay := p.limiter.Reserve().Delay()
	return delay > 0, sleep(ctx, delay)
}

// throttled slows down, once for all the calls that were in flight together.
func (p *pacer) throttled(sentAfter int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if sentAfter == p.slowdowns {
		p.slowdowns++
		p.growth = 0
		p.limiter.SetBurst(min(p.limiter.Burst(), laterBurst))
		p.scale(slowDown)
	}
}

// passed speeds up after a call that the pacer held back and AWS served.
func (p *pacer) passed() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.growth = min(p.growth+growthStep, fastestGrowth)
	p.scale(1 + p.growth)
}

func (p *pacer) scale(factor float64) {
	p.limiter.SetLimit(rate.Limit(min(max(float64(p.limiter.Limit())*factor, minRate), p.ceiling)))
}

// backlog is how long a call made now would wait.
func (p *pacer) backlog() time.Duration {
	return time.Duration(float64(p.queued.Load()) / float64(p.limiter.Limit()) * float64(time.Second))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
