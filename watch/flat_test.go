package watch_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
	"github.com/driftscan/driftscan/watch"
)

const (
	warmUp = 20
	cycles = 200
)

// A usage is what the process holds between two cycles. Files and processes are
// counted only where there is a /proc.
type usage struct{ heapKiB, goroutines, files, processes int }

func measure() usage {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	files, _ := os.ReadDir("/proc/self/fd")
	u := usage{heapKiB: int(memory.HeapAlloc >> 10), goroutines: runtime.NumGoroutine(), files: len(files)}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, name := range stats {
		stat, _ := os.ReadFile(name)
		if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 1 && fields[1] == fmt.Sprint(os.Getpid()) {
			u.processes++
		}
	}
	return u
}

func requireFlat(t testing.TB, before, after usage) {
	t.Helper()
	t.Logf("after %d cycles %+v, and %d later %+v", warmUp, before, cycles, after)
	if after.heapKiB > before.heapKiB+256 || after.goroutines > before.goroutines || after.files > before.files || after.processes > before.processes {
		t.Error("the usage has grown")
	}
}

// Every cycle has new targets, so whatever is kept for a target would pile up.
func TestUsageStaysFlat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, _ := start(t, func(ctx context.Context, c *watch.Cycle) error {
			var engine drifttest.Engine
			for i := range 20 {
				engine.Add(fmt.Sprint(time.Now().Unix(), i), "thing", "a", map[string]any{"size": 1}).Set("size", 2)
			}
			return scanOf(&engine)(ctx, c)
		}, nil, watch.Schedule{Cron: "*/10 * * * *"})
		pass(warmUp*10*time.Minute + 5*time.Minute)
		before := measure()
		pass(cycles * 10 * time.Minute)
		requireFlat(t, before, measure())
		same(t, "cycles", w.Status()[0].Cycles, warmUp+cycles)
		same(t, "targets", len(gauge(t, w, "target_drifted")), 20)
	})
}

// Run it with -benchtime 1x. One engine serves all cycles, of which the schedule
// allows one a second.
func BenchmarkUsageWithTerraform(b *testing.B) {
	root := testenv.Applied(b, sandbox.Terraform, `resource "fake_thing" "a" { name = "a" }`)
	root.Cloud.Set("a", testenv.Attrs{"description": "changed"})
	engine, err := terraform.New([]string{root.Dir}, &terraform.Options{Binary: root.Binary, Env: root.Env, CacheDir: b.TempDir()})
	check(b, err)
	defer engine.Close()
	for b.Loop() {
		ctx, stop := context.WithCancel(b.Context())
		var before, after usage
		done := 0
		w, err := watch.New([]watch.Schedule{{Cron: "@every 1s"}}, func(ctx context.Context, c *watch.Cycle) error {
			switch done {
			case warmUp:
				before = measure()
			case warmUp + cycles:
				after = measure()
				defer stop()
			}
			done++
			rep, err := c.Scan(ctx, &drift.Scanner{Engines: []drift.Engine{engine}})
			if code := rep.ExitCode(nil); code != drift.ExitDrifted {
				b.Errorf("cycle %d would exit with %d", done, code)
			}
			return err
		}, punctual)
		check(b, err)
		w.Run(ctx)
		stop()
		requireFlat(b, before, after)
		alive := map[int]bool{}
		for _, call := range root.Cloud.Calls() {
			if testenv.Alive(b, call.PID) {
				alive[call.PID] = true
			}
		}
		if len(alive) > 0 {
			b.Errorf("providers were left running: %v", alive)
		}
		b.ReportMetric(float64(after.heapKiB-before.heapKiB), "KiB-grown")
	}
}
