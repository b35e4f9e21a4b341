package drift_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftscan/driftscan/drift"
)

func TestCarelessEngineCannotLookClean(t *testing.T) {
	type results = []drift.Result
	tests := []struct {
		name    string
		results results
		err     error
		want    string
	}{
		{"no answer", nil, nil, "t(internal)"},
		{"no answer and a nil *Error", nil, (*drift.Error)(nil), "t(internal)"},
		{"an answer and a nil *Error", results{part("t", nil, inSync("a"))}, (*drift.Error)(nil), "t a=IN_SYNC"},
		{"only an error", nil, denied(), "t(permission)"},
		{"an error beside clean results", results{part("s", nil, inSync("a")), part("t", nil, inSync("a"))}, io.EOF, "s a=IN_SYNC; t(internal) a=IN_SYNC"},
		{"an error only in the result", results{part("t", denied())}, nil, "t(permission)"},
		{"no target", results{part("", nil, inSync("a"))}, nil, "t a=IN_SYNC"},
		{"no status", results{part("t", nil, drift.Resource{Address: "a"})}, nil, "t(read) a=NOT_CHECKED:read_failed"},
		{"no reason", results{part("t", nil, unread("a", ""))}, nil, "t(read) a=NOT_CHECKED:read_failed"},
		{"in sync with a difference", results{part("t", nil, drift.Resource{
			Address: "a", Status: drift.InSync, Differences: []drift.Difference{added("port", 22)},
		})}, nil, "t a=MODIFIED"},
	}
	for _, tt := range tests {
		engine := stub{name: "stub", ids: []string{"t"}, detect: func(context.Context, drift.Target) (results, error) { return tt.results, tt.err }}
		equal(t, tt.name, outline(scan(t, drift.Scanner{}, engine)), tt.want)
	}
}

func TestListingFailures(t *testing.T) {
	scoped := func(scope string) error { return &drift.Error{Kind: drift.ErrPermission, Scope: scope} }
	for want, err := range map[string]error{
		"(discovery)(internal)":            io.EOF,
		"(discovery)(credentials)":         fmt.Errorf("%w: %w", drift.ErrCredentials, io.EOF),
		"eu(permission); sa(permission)":   errors.Join(scoped("sa"), scoped("eu")),
		"ap(permission); ca(permission)":   fmt.Errorf("listing: %w", errors.Join(scoped("ap"), scoped("ca"))),
		"(discovery)(busy); a(permission)": errors.Join(drift.ErrBusy, scoped("a")),
	} {
		engine := stub{list: func(context.Context) ([]drift.Target, error) { return targets("t"), err }}
		equal(t, "report", outline(scan(t, drift.Scanner{}, engine)), want+"; t r=IN_SYNC")
	}
}

func TestNothingToScanFails(t *testing.T) {
	for _, engines := range [][]drift.Engine{nil, {stub{}}} {
		report, err := (&drift.Scanner{Engines: engines}).Scan(t.Context())
		equal(t, "not found", errors.Is(err, drift.ErrNotFound), true)
		equal(t, "exit code", report.ExitCode(nil), 1)
	}
}

func TestPanicFailsOneTarget(t *testing.T) {
	for message, crash := range map[string]func(){
		"panicked with a value of type string": func() { panic(secret) },
		"index out of range":                   func() { _ = strings.Fields("")[0] },
		"stopped without an answer":            runtime.Goexit,
	} {
		engine := stub{ids: []string{"a", "b"}, detect: func(_ context.Context, target drift.Target) ([]drift.Result, error) {
			if target.ID == "a" {
				crash()
			}
			return []drift.Result{part("b", nil, deleted("r"))}, nil
		}}
		report := scan(t, drift.Scanner{}, engine)
		equal(t, "report", outline(report), "a(internal); b r=DELETED")
		equal(t, message, strings.Contains(report.Results[0].Error.Message, message), true)
		noLeak(t, report, secret)
	}
}

func TestPanicFailsOneEngine(t *testing.T) {
	for _, broken := range []drift.Engine{
		nil,
		(*stub)(nil),
		stub{list: func(context.Context) ([]drift.Target, error) { panic("boom") }},
	} {
		report := scan(t, drift.Scanner{}, broken, stub{name: "sound", ids: []string{"t"}})
		equal(t, "report", outline(report), "(discovery)(internal); t r=IN_SYNC")
	}
}

func TestPanicInProgressFailsTheScan(t *testing.T) {
	scanner := drift.Scanner{Engines: []drift.Engine{stub{ids: []string{"t"}}}, Progress: func(drift.Event) { panic("boom") }}
	report, err := scanner.Scan(t.Context())
	equal(t, "internal", errors.Is(err, drift.ErrInternal), true)
	equal(t, "report", outline(report), "t r=IN_SYNC")
	equal(t, "exit code", report.ExitCode(nil), 1)
}

func TestEachEngineHasItsOwnConcurrency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := map[string]int{"default": 0, "one": 1, "six": 6}
		var engines []drift.Engine
		for name, limit := range limits {
			engines = append(engines, stub{name: name, limit: limit, ids: strings.Split("abcdefghijkl", ""),
				detect: func(context.Context, drift.Target) ([]drift.Result, error) {
					time.Sleep(time.Minute)
					return []drift.Result{{}}, nil
				}})
		}
		start, ended := time.Now(), map[string]time.Duration{}
		report := scan(t, drift.Scanner{
			TargetTimeout: 2 * time.Minute, // waiting for a turn must not count
			Progress:      func(e drift.Event) { ended[e.Target.Engine] = time.Since(start) },
		}, engines...)
		equal(t, "time for 12 targets", ended, map[string]time.Duration{"default": 3 * time.Minute, "one": 12 * time.Minute, "six": 2 * time.Minute})
		equal(t, "failed", report.Failed(), false)
		equal(t, "the report's span", report.FinishedAt.Sub(report.StartedAt), 12*time.Minute)
		equal(t, "zone", report.StartedAt.Location().String(), "UTC")
	})
}

// stalling finds drift in every target, and in all but "a" then waits for the end.
func stalling(ids ...string) stub {
	return stub{ids: ids, limit: 1, detect: func(ctx context.Context, t drift.Target) ([]drift.Result, error) {
		if t.ID != "a" {
			<-ctx.Done()
		}
		return []drift.Result{part(t.ID, nil, deleted("r"))}, ctx.Err()
	}}
}

func TestTimeLimits(t *testing.T) {
	tests := []struct {
		name        string
		engine      stub
		limit, took time.Duration
		want        string
	}{
		{"the next target is still scanned", stalling("b", "a"), time.Minute, time.Minute, "a r=DELETED; b(timeout) r=DELETED"},
		{"the default", stalling("b"), 0, time.Hour, "b(timeout) r=DELETED"},
		{"listing", stub{list: func(ctx context.Context) ([]drift.Target, error) {
			<-ctx.Done()
			return targets("t"), ctx.Err()
		}}, time.Minute, time.Minute, "(discovery)(timeout); t r=IN_SYNC"},
		{"an engine that does not stop", stub{ids: []string{"t"}, detect: func(context.Context, drift.Target) ([]drift.Result, error) {
			time.Sleep(time.Hour)
			return nil, nil
		}}, time.Minute, 90 * time.Second, "t(timeout)"},
	}
	for _, tt := range tests {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			equal(t, tt.name, outline(scan(t, drift.Scanner{TargetTimeout: tt.limit}, tt.engine)), tt.want)
			equal(t, tt.name, time.Since(start), tt.took)
			time.Sleep(time.Hour) // let an abandoned engine end
		})
	}
}

func TestCancellingGivesAPartialReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Minute, cancel)
		report, err := (&drift.Scanner{Engines: []drift.Engine{stalling("a", "b", "c")}}).Scan(ctx)
		equal(t, "cancelled", errors.Is(err, context.Canceled) && errors.Is(err, drift.ErrCanceled), true)
		equal(t, "report", outline(report), "a r=DELETED; b(canceled) r=DELETED; c(canceled)")
		equal(t, "exit code", report.ExitCode(nil), 3)

		_, err = (&drift.Scanner{Engines: []drift.Engine{stub{}}}).Scan(ctx)
		equal(t, "cancelled before any target was found", errors.Is(err, drift.ErrCanceled), true)
	})
}

func TestOrderDoesNotDependOnTiming(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lastEndsFirst := func(_ context.Context, target drift.Target) ([]drift.Result, error) {
			time.Sleep(time.Duration('z' - target.ID[0]))
			return []drift.Result{part(target.ID, nil, inSync("y"), inSync("x"))}, nil
		}
		report := scan(t, drift.Scanner{},
			stub{name: "second", ids: []string{"b", "a"}, detect: lastEndsFirst}, stub{name: "first", ids: []string{"c"}})
		equal(t, "report", outline(report), "c r=IN_SYNC; a x=IN_SYNC y=IN_SYNC; b x=IN_SYNC y=IN_SYNC")
		equal(t, "engine", report.Results[0].Target.Engine, "first")
	})
}

func TestDifferencesAreOrderedByPath(t *testing.T) {
	var values []string
	for _, d := range reported(t, false, modified("r", added("b", 2), added("a", 3), added("b", 1))).Differences {
		values = append(values, d.Actual.String())
	}
	equal(t, "values", values, []string{"3", "2", "1"})
}

func TestProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failure := transient()
		failure.Message = "GET https://ci:" + secret + "@registry.example.com: 504"
		engine, _ := answering([]drift.Result{part("t", failure)}, []drift.Result{part("t", nil, modified("r", added("password", secret)))})
		var events []drift.Event
		var lines []string
		scan(t, drift.Scanner{Progress: func(e drift.Event) {
			events = append(events, e)
			lines = append(lines, fmt.Sprintf("%s %s/%s %d of %d", e.Kind, e.Target.Engine, e.Target.ID, e.Done, e.Total))
		}}, engine)
		equal(t, "events", lines, []string{"discovered stub/ 0 of 1", "started stub/t 0 of 1", "retrying stub/t 0 of 1", "finished stub/t 1 of 1"})
		equal(t, "elapsed", events[3].Elapsed, events[2].Wait)
		equal(t, "verdict", events[3].Results[0].Status(), drift.VerdictDrifted)
		noLeak(t, events, secret)
	})
}
