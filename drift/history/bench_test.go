package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
)

// BenchmarkHourlyRun records and delivers one more run of 100 resources, a few
// of which drift and recover all the time, in a history of growing age.
func BenchmarkHourlyRun(b *testing.B) {
	dir, n := b.TempDir(), 0
	h := open(b, dir, &history.Options{Now: func() time.Time { return hour(n) }})
	run := func(b *testing.B) {
		results := make([]drift.Result, 5)
		for i := range results {
			results[i] = stated(target(fmt.Sprint("root", i)), "l", uint64(n/24), "")
			for j := range 20 {
				res := clean(fmt.Sprint("thing.r", j))
				if j == (n+i)/5%20 {
					res = drifted(res.Address, 22)
				}
				results[i].Resources = append(results[i].Resources, res)
			}
		}
		record(b, h, scanAt(n, results...))
		deliver(b, h, "slack", nil)
		n++
	}
	for _, days := range []int{1, 30, 365} {
		b.Run(fmt.Sprint("days=", days), func(b *testing.B) {
			for n < 24*days {
				run(b)
			}
			b.ReportAllocs()
			for b.Loop() {
				run(b)
			}
			info, err := os.Stat(filepath.Join(dir, "history.json.gz"))
			check(b, err)
			b.ReportMetric(float64(info.Size()), "head-bytes")
		})
	}
}
