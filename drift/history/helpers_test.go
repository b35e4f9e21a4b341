package history_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
)

var epoch = time.Date(2024, time.August, 13, 0, 0, 0, 0, time.UTC)

// hour returns the end of the scan of that hour.
func hour(n int) time.Time { return epoch.Add(time.Duration(n)*time.Hour + time.Minute) }

// scanAt returns the report of a minute's scan whose discovery was healthy.
func scanAt(n int, results ...drift.Result) *drift.Report {
	scope := &drift.Scope{Request: "estate", Complete: true, Targets: map[string][]string{}}
	for _, r := range results {
		scope.Targets["tf"] = append(scope.Targets["tf"], cmp.Or(r.PartOf, r.Target.ID))
	}
	slices.Sort(scope.Targets["tf"])
	return &drift.Report{StartedAt: hour(n).Add(-time.Minute), FinishedAt: hour(n), Scope: scope, Results: results}
}

func with[T any](v T, edit func(*T)) T {
	edit(&v)
	return v
}

func edited(rep *drift.Report, edit func(*drift.Report)) *drift.Report {
	edit(rep)
	return rep
}

func target(id string, resources ...drift.Resource) drift.Result {
	result := drift.Result{Target: drift.Target{Engine: "tf", ID: id}, Mode: drift.ModeRefresh, Resources: resources}
	if root, _, ok := strings.Cut(id, "#"); ok {
		result.PartOf = root
	}
	return result
}

func broken(id string, kind drift.ErrorKind, resources ...drift.Resource) drift.Result {
	return with(target(id, resources...), func(r *drift.Result) { r.Error = drift.Errorf(kind, "it broke") })
}

func stated(r drift.Result, lineage string, serial uint64, digest string) drift.Result {
	r.State = &drift.State{Lineage: lineage, Serial: serial, Digest: digest}
	return r
}

func planned(r drift.Result, changes int) drift.Result {
	r.Mode, r.Changes = drift.ModePlan, changes
	return r
}

func clean(address string) drift.Resource {
	return drift.Resource{Address: address, Type: "thing", ID: "id-" + address, Status: drift.InSync}
}

func drifted(address string, port int) drift.Resource {
	return with(clean(address), func(r *drift.Resource) {
		r.Status, r.Severity, r.Fingerprint = drift.Modified, drift.Medium, fmt.Sprint(address, port)
		r.Differences = []drift.Difference{{Path: "port", Kind: drift.NotEqual, Expected: drift.ValueOf(443), Actual: drift.ValueOf(port)}}
	})
}

func ranked(r drift.Resource, s drift.Severity) drift.Resource {
	r.Severity = s
	return r
}

func ignored(address string) drift.Resource {
	return with(clean(address), func(r *drift.Resource) {
		r.Suppressed = []drift.Difference{{Path: "port", Kind: drift.Add, Actual: drift.ValueOf(22), Ignored: true, Why: "accepted"}}
	})
}

func unread(address string, why drift.Reason) drift.Resource {
	return with(clean(address), func(r *drift.Resource) { r.Status, r.Reason = drift.NotChecked, why })
}

// summary has a line for each finding: the target, what it is, and its status,
// with a ! for news.
func summary(c *history.Changes) string {
	var lines []string
	for _, t := range c.Targets {
		for _, f := range t.Findings {
			what := cmp.Or(string(f.Problem), string(f.Kind))
			if f.Kind == history.KindDrift {
				what = f.Resource.Address
			}
			line := fmt.Sprint(t.Target.ID, " ", what, " ", f.Status)
			for _, mark := range []struct {
				text string
				set  bool
			}{{"!", f.News}, {" moved", f.StateMoved}, {" missed", f.Missed}, {" reminder", t.Reminder}} {
				if mark.set {
					line += mark.text
				}
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func open(t testing.TB, location string, opts *history.Options) *history.History {
	t.Helper()
	h, err := history.Open(t.Context(), location, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func record(t testing.TB, h *history.History, rep *drift.Report) *history.Changes {
	t.Helper()
	changes, err := h.Record(t.Context(), rep)
	check(t, err)
	return changes
}

// deliver returns the summary of what a sink is sent.
func deliver(t testing.TB, h *history.History, sink string, opts *history.DeliverOptions) (sent string) {
	t.Helper()
	check(t, h.Deliver(t.Context(), sink, opts, func(_ context.Context, d *history.Delivery) error {
		sent = cmp.Or(summary(&d.Changes), "(an empty delivery)")
		return nil
	}))
	return sent
}

func at(t testing.TB, h *history.History, when time.Time) *history.Changes {
	t.Helper()
	changes, err := h.At(t.Context(), when)
	check(t, err)
	return changes
}

func runs(t testing.TB, h *history.History) []history.Run {
	t.Helper()
	all, err := h.Runs(t.Context(), nil)
	check(t, err)
	return all
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func refused(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, and should have %q", err, want)
	}
}
