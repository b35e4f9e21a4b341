//go:build linux

package soak

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/report"
)

var scans = flag.Int("scans", len(faults), "how many seeded scans to run")

// telling are seeds that always run: an interrupt that would have tofu save the
// state, and a disk that fills up before the alerts, or in the cache.
var telling = []int{13, 42, 123}

// atOnce is more than the cores, since many faults are spent waiting.
const atOnce = 5

func TestFaults(t *testing.T) {
	t.Parallel()
	original, sharedCache := newOriginal(t), t.TempDir()
	tallies := make([]tally, len(faults))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for seed := range max(*scans, slices.Max(telling)+1) {
		if seed >= *scans && !slices.Contains(telling, seed) {
			continue
		}
		kind := seed % len(faults)
		group.Go(func() error {
			t.Run(fmt.Sprint(seed, "_", faults[kind].name), func(t *testing.T) {
				w := newWorld(t, uint64(seed), original, sharedCache)
				if extra := w.rand.IntN(3 * addable); extra < addable && extra != kind {
					t.Log("also:", faults[extra].name)
					faults[extra].inject(w)
				}
				faults[kind].inject(w)
				w.run(&tallies[kind])
				if w.job.CacheDir != sharedCache && !w.killed {
					checkFiles(t, w.job.CacheDir, anyCanary)
				}
			})
			return nil
		})
	}
	must(t, group.Wait())
	searchFor(t, anyCanary, filesIn(t, sharedCache))
	for kind := range tallies {
		t.Logf("%-10s %s", faults[kind].name, &tallies[kind])
	}
}

// run scans the world once, and checks all that must hold whatever the faults.
func (w *world) run(sum *tally) {
	t := w.t
	p := w.start()
	w.meanwhile(p)
	<-p.ended
	if err := settles(func() error { return leftovers(p.Process.Pid, w.tempDir) }); err != nil {
		t.Error(err)
	}
	w.checkUnchanged()
	w.checkCalls()
	searchFor(t, anyCanary, map[string]string{"stdout": p.stdout.String(), "stderr": p.stderr.String()})
	searchFor(t, anyCanary, w.alerts.heard())
	if w.killed {
		sum.add(&drift.Report{}, drift.ExitFailed)
		return
	}

	rep, code := p.result(t)
	sum.add(rep, code)
	w.truth.judge(t, rep, w.checkout.Cloud.Reads())
	w.truth.staysOpen(t, rep, w.job.Mode)
	checkAlerts(t, rep, w.alerts.heard()["webhook"])
	w.checkSaved(rep, code)
	if len(w.truth.drifted()) > 0 && code == 0 {
		t.Error("the exit code is 0 although there is drift")
	}
}

func (w *world) checkUnchanged() {
	if now := w.snapshot(); now != w.stored {
		w.t.Errorf("the checkout or the state changed from\n%s\nto\n%s", w.stored, now)
	}
}

// checkCalls holds the scan to have asked for no change.
func (w *world) checkCalls() {
	for _, call := range w.checkout.Cloud.Writes() {
		if !slices.ContainsFunc(w.truth, func(f *fact) bool { return f.applied && f.object == call.Name }) {
			w.t.Errorf("the provider was asked to %s %s", call.Op, call.Name)
		}
	}
	if w.toBackend != nil && w.toBackend.writes.Load() > 0 {
		w.t.Error("the scan wrote to the backend")
	}
	for _, call := range w.aws.Calls("") {
		if !slices.ContainsFunc([]string{"Describe", "List", "Get", "Detect"}, func(verb string) bool { return strings.HasPrefix(call.Action, verb) }) {
			w.t.Errorf("AWS was asked to %s", call.Action)
		}
	}
}

// checkSaved holds the outputs and the history to be complete, unless the disk
// was full and the exit code says so. Even then, the history must be readable.
func (w *world) checkSaved(rep *drift.Report, code int) {
	t, excused := w.t, w.diskFull && code&drift.ExitFailed != 0
	if want := rep.ExitCode(nil); code != want && (!excused || code != want|drift.ExitFailed) {
		t.Errorf("the exit code is %d, and that of the report %d", code, want)
	}
	files := checkFiles(t, w.outputs, anyCanary)
	for _, format := range report.Formats() {
		if _, ok := files[filepath.Join(w.outputs, format.Name)]; !ok && !excused {
			t.Errorf("there is no %s output", format.Name)
		}
	}
	if saved, ok := files[filepath.Join(w.outputs, "json")]; ok {
		if read, err := report.ReadJSON(strings.NewReader(saved)); err != nil || read.Counts() != rep.Counts() {
			t.Errorf("the saved report is not the one that was printed (%v): %s", err, saved)
		}
	}
	checkFiles(t, w.history, anyCanary)
	h, err := history.Open(t.Context(), w.history, &history.Options{MustExist: true})
	if excused && errors.Is(err, history.ErrNoRun) {
		return
	}
	must(t, err)
	defer h.Close()
	runs, err := h.Runs(t.Context(), nil)
	must(t, err)
	stored, err := h.Report(t.Context(), runs[0].ID)
	must(t, err)
	if stored.Counts() != rep.Counts() {
		t.Errorf("the history holds %+v, and the report %+v", stored.Counts(), rep.Counts())
	}
}

// A tally shows how hard one kind of fault struck.
type tally struct {
	mu                                         sync.Mutex
	scans, failed, inSync, drifted, notChecked int
}

func (s *tally) add(rep *drift.Report, code int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := rep.Counts()
	s.scans++
	s.failed += code & drift.ExitFailed
	s.inSync, s.drifted, s.notChecked = s.inSync+c.InSync, s.drifted+c.Modified+c.Deleted, s.notChecked+c.NotChecked
}

func (s *tally) String() string {
	return fmt.Sprintf("%3d scans, %3d failed; records: %4d in sync, %4d drifted, %4d not checked", s.scans, s.failed, s.inSync, s.drifted, s.notChecked)
}
