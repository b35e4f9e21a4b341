package watch_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/watch"
)

// BenchmarkCycle scans targets that answer at once, and then serves their metrics.
func BenchmarkCycle(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			engine := newEstate()
			for i := range count {
				engine.ids = append(engine.ids, fmt.Sprint("prod-", i))
			}
			for b.Loop() {
				ctx, stop := context.WithCancel(b.Context())
				w, err := watch.New([]watch.Schedule{{Cron: "@hourly"}}, func(ctx context.Context, c *watch.Cycle) error {
					defer stop()
					return scanOf(engine)(ctx, c)
				}, &watch.Options{Stagger: -1, RunAtStart: true})
				check(b, err)
				w.Run(ctx)
				if _, text := get(b, w, "/metrics"); strings.Count(text, "driftscan_target_drifted{") != count {
					b.Fatal(text)
				}
			}
		})
	}
}
