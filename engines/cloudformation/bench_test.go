package cloudformation_test

import (
	"fmt"
	"testing"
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

// BenchmarkRateLimited uses the default options, and so waits in real time.
func BenchmarkRateLimited(b *testing.B) {
	c := newCloud(b, &cfntest.Options{RateLimit: 10, Latency: 30 * time.Millisecond})
	for i := range 50 {
		c.add(fmt.Sprint("app", i), queues(20)...).SetDelay(5 * time.Second)
	}
	c.opts = cloudformation.Options{}
	measure(b, c, 50)
}
