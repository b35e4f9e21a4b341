package pace_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"github.com/driftscan/driftscan/internal/pace"
)

func TestPacerFindsTheLimit(t *testing.T) {
	for _, tc := range []struct{ start, limit float64 }{{5000, 20}, {10, 100}, {10, 2}} {
		synctest.Test(t, func(t *testing.T) {
			const calls, callers = 2000, 20
			service, pacer := rate.NewLimiter(rate.Limit(tc.limit), 5), pace.New(tc.start, 5000, 10)
			var throttled atomic.Int64
			var wg sync.WaitGroup
			start := time.Now()
			for range callers {
				wg.Go(func() {
					for served := 0; served < calls/callers; {
						_ = pacer.Do(t.Context(), func() bool {
							allowed := service.Allow()
							time.Sleep(50 * time.Millisecond)
							if allowed {
								served++
							} else {
								throttled.Add(1)
							}
							return !allowed
						})
					}
				})
			}
			wg.Wait()
			if slowdown := time.Since(start).Seconds() * tc.limit / calls; slowdown > 1.4 || throttled.Load() > calls/10 {
				t.Errorf("%+v: %.2f times the least time, with %d calls throttled", tc, slowdown, throttled.Load())
			}
		})
	}
}

func TestCancellingEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
		defer cancel()
		pacer, calls := pace.New(1, 1, 1), 0
		var err error
		for err == nil {
			err = pacer.Do(ctx, func() bool { calls++; return false })
		}
		if calls != 2 || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%d calls, then %v", calls, err)
		}
	})
}
