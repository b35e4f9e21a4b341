package watch_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/watch"
)

// An estate is an engine whose targets take time. Each has the label env, which
// is its id up to the first dash. In a bubble, time starts at midnight UTC.
type estate struct {
	mu       sync.Mutex
	ids      []string
	takes    map[string]time.Duration
	drifted  bool
	unlisted error
	starts   []string
	active   map[string]bool
	overlaps int
}

func newEstate(ids ...string) *estate {
	return &estate{ids: ids, takes: map[string]time.Duration{}, active: map[string]bool{}}
}

func (e *estate) with(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
}

func (*estate) Name() string { return "e" }

func (e *estate) Targets(context.Context) (targets []drift.Target, err error) {
	e.with(func() {
		for _, id := range e.ids {
			env, _, _ := strings.Cut(id, "-")
			targets = append(targets, drift.Target{ID: id, Labels: map[string]string{"env": env}})
		}
		err = e.unlisted
	})
	return targets, err
}

func (e *estate) Detect(ctx context.Context, t drift.Target) ([]drift.Result, error) {
	record, takes := drift.Resource{Address: "a", Status: drift.InSync}, time.Duration(0)
	e.with(func() {
		if e.active[t.ID] {
			e.overlaps++
		}
		if e.drifted {
			record.Status = drift.Deleted
		}
		e.active[t.ID], takes = true, e.takes[t.ID]
		e.starts = append(e.starts, time.Now().UTC().Format("15:04:05 ")+t.ID)
	})
	defer e.with(func() { delete(e.active, t.ID) })
	select {
	case <-time.After(takes):
		return []drift.Result{{Target: t, Resources: []drift.Resource{record}}}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (e *estate) started() (starts []string) {
	e.with(func() { starts = slices.Sorted(slices.Values(e.starts)) })
	return starts
}

func scanOf(engine drift.Engine) watch.Job {
	return func(ctx context.Context, c *watch.Cycle) error {
		_, err := c.Scan(ctx, &drift.Scanner{Engines: []drift.Engine{engine}})
		return err
	}
}

var punctual = &watch.Options{Jitter: -1, Stagger: -1}

// start runs a watcher until stop is called, or the test ends.
func start(t *testing.T, job watch.Job, opts *watch.Options, schedules ...watch.Schedule) (w *watch.Watcher, stop func()) {
	t.Helper()
	w, err := watch.New(schedules, job, opts)
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	group.Go(func() { w.Run(ctx) })
	stop = func() { cancel(); group.Wait() }
	t.Cleanup(stop)
	return w, stop
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func selector(text string) drift.Selector {
	s, _ := drift.ParseSelector(text)
	return s
}

func get(t testing.TB, w *watch.Watcher, path string) (int, string) {
	t.Helper()
	answer := httptest.NewRecorder()
	w.Handler().ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
	return answer.Code, answer.Body.String()
}

// gauge returns a metric's values by target or schedule, as Prometheus reads them.
func gauge(t *testing.T, w *watch.Watcher, name string) map[string]float64 {
	t.Helper()
	_, text := get(t, w, "/metrics")
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	check(t, err)
	values := map[string]float64{}
	for _, metric := range families["driftscan_"+name].GetMetric() {
		var key string
		for _, label := range metric.GetLabel() {
			if label.GetName() == "target" || label.GetName() == "schedule" {
				key = label.GetValue()
			}
		}
		values[key] = metric.GetGauge().GetValue()
	}
	return values
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(t *testing.T, text, words string) {
	t.Helper()
	if !strings.Contains(text, words) {
		t.Errorf("%q does not mention %q", text, words)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
