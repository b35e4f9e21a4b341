package drifttest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftscan/driftscan/drift"
)

type memoryEstate struct {
	engine    drift.Engine
	resources map[string]*Resource
}

func newMemoryEstate(names []string) *memoryEstate {
	engine := new(Engine)
	estate := &memoryEstate{engine, map[string]*Resource{}}
	for _, name := range names {
		estate.resources[name] = engine.Add("estate", "thing", "thing."+name, map[string]any{"name": name})
	}
	return estate
}

func (e *memoryEstate) Engine() drift.Engine            { return e.engine }
func (e *memoryEstate) Modify(name, value string)       { e.resources[name].Set("name", value) }
func (e *memoryEstate) Delete(name string)              { e.resources[name].Delete() }
func (e *memoryEstate) Break(name string)               { e.resources[name].Fail(errors.New("access denied")) }
func (e *memoryEstate) Hang(name string) func()         { return e.resources[name].Hang() }
func (e *memoryEstate) PlantSecret(name, secret string) { e.resources[name].Set("password", secret) }

func TestMemoryEngineConforms(t *testing.T) {
	Run(t, func(_ *testing.T, names []string) Estate { return newMemoryEstate(names) })
}

// A broken engine spoils the answers of a sound one.
type broken struct {
	drift.Engine
	targets func([]drift.Target) []drift.Target
	result  func(*drift.Result)
	record  func(*drift.Resource)
	err     func(error) error
}

func (b broken) Targets(ctx context.Context) ([]drift.Target, error) {
	targets, err := b.Engine.Targets(ctx)
	if b.targets != nil {
		targets = b.targets(targets)
	}
	return targets, err
}

func (b broken) Detect(ctx context.Context, t drift.Target) ([]drift.Result, error) {
	results, err := b.Engine.Detect(ctx, t)
	result := &results[0]
	for i := 0; b.record != nil && i < len(result.Resources); i++ {
		b.record(&result.Resources[i])
	}
	if b.result != nil {
		b.result(result)
	}
	switch {
	case b.err != nil:
		return results, b.err(err)
	case result.Error == nil:
		return results, nil
	}
	return results, err
}

func relabel(from, to drift.Status) broken {
	return broken{record: func(r *drift.Resource) {
		if r.Status == from {
			*r = drift.Resource{Address: r.Address, Type: r.Type, Status: to}
		}
	}}
}

func forget(kind drift.ErrorKind) broken {
	return broken{result: func(r *drift.Result) {
		if r.Error != nil && r.Error.Kind == kind {
			r.Error, r.Resources = nil, nil
		}
	}}
}

func leak(into func(r *drift.Resource, d *drift.Difference, text string)) broken {
	return broken{record: func(r *drift.Resource) {
		for i := range r.Differences {
			raw, _ := r.Differences[i].Actual.Raw()
			into(r, &r.Differences[i], fmt.Sprint(raw))
		}
	}}
}

func TestSuiteFailsBrokenEngines(t *testing.T) {
	var calls atomic.Int64
	var absorbed atomic.Bool
	for _, tc := range []struct {
		name, scenario, want string
		engine               broken
	}{
		{"no targets", "Clean", "0 targets", broken{targets: func([]drift.Target) []drift.Target { return nil }}},
		{"repeated target", "Clean", "not unique", broken{targets: func(ts []drift.Target) []drift.Target { return append(ts, ts...) }}},
		{"unstable targets", "Clean", "not stable", broken{targets: func(ts []drift.Target) []drift.Target {
			ts[0].Labels = map[string]string{"call": fmt.Sprint(calls.Add(1))}
			return ts
		}}},
		{"foreign result", "Clean", "has the engine", broken{result: func(r *drift.Result) { r.Target.Engine = "other" }}},
		{"repeated record", "Clean", "more than one record", broken{result: func(r *drift.Result) { r.Resources = append(r.Resources, r.Resources...) }}},
		{"only drift is listed", "Drift", "0 records", broken{result: func(r *drift.Result) {
			r.Resources = slices.DeleteFunc(r.Resources, func(r drift.Resource) bool { return r.Status == drift.InSync })
		}}},
		{"false alarm", "Clean", "want IN_SYNC", relabel(drift.InSync, drift.Modified)},
		{"unknown status", "Clean", "unknown status", relabel(drift.InSync, "FINE")},
		{"unknown target is clean", "Clean", "unknown target", forget(drift.ErrNotFound)},
		{"misses a change", "Drift", "alpha is IN_SYNC", relabel(drift.Modified, drift.InSync)},
		{"misses a deletion", "Drift", "bravo is IN_SYNC", relabel(drift.Deleted, drift.InSync)},
		{"no differences", "Drift", "no difference", relabel(drift.Modified, drift.Modified)},
		{"wrong kind", "Drift", "does not fit", leak(func(_ *drift.Resource, d *drift.Difference, _ string) { d.Kind = drift.Add })},
		{"absorbs drift", "Drift", "second, concurrent scan", broken{record: func(r *drift.Resource) {
			if r.Status == drift.Deleted && absorbed.Swap(true) {
				r.Status = drift.InSync
			}
		}}},
		{"failed read is clean", "FailedRead", "bravo is IN_SYNC", relabel(drift.NotChecked, drift.InSync)},
		{"no reason", "FailedRead", "without a reason", relabel(drift.NotChecked, drift.NotChecked)},
		{"failure as a limit", "FailedRead", "not a failure", broken{record: func(r *drift.Resource) { r.Reason = drift.ReasonUnsupported }}},
		{"swallows the error", "FailedRead", "returned no error", broken{err: func(error) error { return nil }}},
		{"result lacks the error", "FailedRead", "has no Error", broken{result: func(r *drift.Result) { r.Error = nil }}},
		{"failure hides drift", "FailedRead", "charlie is NOT_CHECKED", broken{record: func(r *drift.Resource) {
			if r.Status == drift.Deleted {
				r.Status, r.Reason = drift.NotChecked, drift.ReasonNotReached
			}
		}}},
		{"cancelled is clean", "Cancel", "returned no error", forget(drift.ErrCanceled)},
		{"unread is clean", "Cancel", "never ended", relabel(drift.NotChecked, drift.InSync)},
		{"slow to stop", "Cancel", "still running", broken{result: func(*drift.Result) { time.Sleep(time.Minute) }}},
		{"secret in a note", "Secret", "shows in Detect's results", leak(func(r *drift.Resource, _ *drift.Difference, s string) { r.Notes = []string{s} })},
		{"secret under a harmless name", "Secret", "shows in the report", leak(func(_ *drift.Resource, d *drift.Difference, _ string) { d.Path = "name" })},
		{"secret in the error", "Secret", "shows in Detect's error", broken{err: func(error) error { return errors.New(plantedSecret) }}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var mu sync.Mutex
				var faults strings.Builder
				harness := func(_ *testing.T, names []string) Estate {
					estate := newMemoryEstate(names)
					tc.engine.Engine = estate.engine
					estate.engine = tc.engine
					return estate
				}
				i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == tc.scenario })
				scenarios[i].run(t, harness, func(format string, args ...any) {
					mu.Lock()
					defer mu.Unlock()
					fmt.Fprintf(&faults, format+"\n", args...)
				})
				time.Sleep(time.Hour) // for the slow engine to end
				if !strings.Contains(faults.String(), tc.want) {
					t.Errorf("the suite did not say %q, only:\n%s", tc.want, &faults)
				}
			})
		})
	}
}
