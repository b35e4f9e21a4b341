package cloudformation_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

// measure's times include the simulator, which shares the process.
func measure(b *testing.B, c *cloud, stacks int) {
	c.opts.Logger = nil
	for b.Loop() {
		if rep := c.scan(); rep.Failed() || len(rep.Results) != stacks {
			b.Fatal(text(b, rep))
		}
	}
	calls, throttled := c.Calls(""), 0
	for _, call := range calls {
		if call.ErrorCode != "" {
			throttled++
		}
	}
	b.ReportMetric(float64(len(calls))/float64(b.N), "calls/op")
	b.ReportMetric(float64(throttled)/float64(b.N), "throttled/op")
}

func BenchmarkLargestStack(b *testing.B) {
	c := newCloud(b, nil)
	resources := queues(500)
	st := c.add("app", resources...)
	for _, r := range resources {
		modify(st, r.LogicalID)
	}
	measure(b, c, 1)
}

func BenchmarkManyStacks(b *testing.B) {
	c := newCloud(b, nil)
	for i := range 200 {
		c.add(fmt.Sprint("app", i), queues(20)...)
	}
	measure(b, c, 200)
}

// BenchmarkLargeEstate reports all the memory that the process has ever taken from
// the system, the simulator's included, so it is to be run alone.
func BenchmarkLargeEstate(b *testing.B) {
	c := newCloud(b, nil)
	for i := range 2000 {
		modify(c.add(fmt.Sprint("app", i), queues(20)...), "Q000")
	}
	measure(b, c, 2000)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
}

// limitedEstate has 200 stacks whose detections take 2 to 20 s, in a region that
// serves 10 requests a second. The engine has its defaults, and is not told the limit.
func limitedEstate(t tester, seed uint64, inProcess bool) *cloud {
	c := newCloud(t, &cfntest.Options{RateLimit: 10, Latency: 30 * time.Millisecond, InProcess: inProcess})
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range 200 {
		c.add(fmt.Sprint("app", i), queues(5)...).SetDelay(2*time.Second + time.Duration(random.Int64N(int64(18*time.Second))))
	}
	c.opts = cloudformation.Options{}
	return c
}

// BenchmarkRateLimited waits in real time, for nearly two minutes.
func BenchmarkRateLimited(b *testing.B) { measure(b, limitedEstate(b, 1, false), 200) }

// TestRateLimitedScanKeepsItsBounds is the same on a simulated clock, which makes
// the times independent of the machine. They are waits only: work takes no time there.
func TestRateLimitedScanKeepsItsBounds(t *testing.T) {
	t.Parallel()
	timed := func(concurrency int) (elapsed time.Duration) {
		synctest.Test(t, func(t *testing.T) {
			c := limitedEstate(t, 1, true)
			c.opts.Concurrency = concurrency
			began := time.Now()
			if rep := c.scan(); rep.Failed() || rep.Counts().InSync != 200*5 {
				t.Errorf("concurrency %d: %+v", concurrency, rep.Counts())
			}
			elapsed = time.Since(began)
			t.Logf("concurrency %d: %v, %d calls", concurrency, elapsed, len(c.Calls("")))
		})
		return elapsed
	}
	// Two pages of stacks, and five calls for each stack. The first ten need not wait.
	const least = (2 + 200*5 - 10) * time.Second / 10
	if together, inTurn := timed(0), timed(1); together > least*5/4 || inTurn < 10*together {
		t.Errorf("the scan took %v; the least is %v, and one stack at a time takes %v", together, least, inTurn)
	}
}
