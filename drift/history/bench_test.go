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
// of which drift and recover all the time, in a history of growing age. At
// each age it also times the queries.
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
		for name, query := range map[string]func() error{
			"day": func() error { return errorOf(h.During(b.Context(), history.Period{From: hour(0), To: hour(23)})) },
			"report": func() error {
				changes := at(b, h, hour(12))
				rep, err := h.Report(b.Context(), changes.Run)
				if err == nil {
					changes.Estate(rep)
				}
				return err
			},
			"last runs": func() error { return errorOf(h.Runs(b.Context(), &history.RunsOptions{Limit: 20})) },
			"all runs":  func() error { return errorOf(h.Runs(b.Context(), nil)) },
		} {
			b.Run(fmt.Sprint("days=", days, "/", name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					check(b, query())
				}
			})
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

// BenchmarkLargeRun records and delivers a run in which one resource in ten has
// drifted anew, with 50 resources to a target.
func BenchmarkLargeRun(b *testing.B) {
	for _, records := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			n := 0
			h := open(b, b.TempDir(), &history.Options{Now: func() time.Time { return hour(n) }})
			b.ReportAllocs()
			for ; b.Loop(); n++ {
				results := make([]drift.Result, records/50)
				for i := range records {
					res := clean(fmt.Sprint("thing.r", i%50))
					if i%10 == 0 {
						res = drifted(res.Address, n)
					}
					results[i/50] = target(fmt.Sprint("root", i/50), append(results[i/50].Resources, res)...)
				}
				record(b, h, scanAt(n, results...))
				deliver(b, h, "slack", nil)
			}
		})
	}
}
