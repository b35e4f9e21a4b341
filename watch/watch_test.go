package watch_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/watch"
)

var (
	hourly  = watch.Schedule{Name: "hourly", Cron: "@hourly", Selector: selector("env=prod")}
	nightly = watch.Schedule{Name: "nightly", Cron: "0 2 * * *"}
)

func TestEachScheduleHasItsSelectorAndZoneAndDiscoversAfresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate("prod-a", "dev-a", "test-a")
		scanner := &drift.Scanner{Engines: []drift.Engine{e}, Selector: selector("env!=test")}
		start(t, func(ctx context.Context, c *watch.Cycle) error {
			_, err := c.Scan(ctx, scanner)
			return err
		}, punctual, nightly, watch.Schedule{Cron: "0 9-10 * * *", TimeZone: "America/New_York", Selector: selector("env=prod")})
		pass(14*time.Hour + time.Minute)
		e.with(func() { e.ids = []string{"prod-b"} })
		pass(9 * time.Hour)
		same(t, "starts", e.started(), []string{"02:00:00 dev-a", "02:00:00 prod-a", "14:00:00 prod-a", "15:00:00 prod-b"})
	})
}

func TestStartsAreStaggered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate("prod-a", "prod-b", "dev-a")
		start(t, scanOf(e), &watch.Options{Stagger: 5 * time.Second, RunAtStart: true}, hourly, nightly)
		pass(time.Minute)
		var times []string
		for _, line := range e.started() {
			times = append(times, line[3:8])
		}
		same(t, "starts", times, []string{"00:00", "00:05", "00:10", "00:15", "00:20"})
	})
}

func TestJitterIsBounded(t *testing.T) {
	for cron, last := range map[string]string{"@hourly": "29", "* * * * *": "05"} {
		synctest.Test(t, func(t *testing.T) {
			e := newEstate("a")
			start(t, scanOf(e), nil, watch.Schedule{Cron: cron})
			pass(24 * time.Hour)
			seconds := map[string]bool{}
			for _, line := range e.started() {
				if seconds[line[6:8]] = true; line[6:8] > last {
					t.Errorf("%s: a start at %s", cron, line)
				}
			}
			if len(seconds) < 3 {
				t.Errorf("%s: the starts are not spread: %v", cron, seconds)
			}
		})
	}
}

func TestATargetWaitsForAnotherSchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate("prod-slow", "prod-quick")
		e.takes["prod-slow"] = 40 * time.Minute // two turns exceed a target's time limit
		w, _ := start(t, scanOf(e), punctual, nightly, watch.Schedule{Cron: "1 2 * * *"})
		pass(4 * time.Hour)
		same(t, "starts", e.started(), []string{"02:00:00 prod-quick", "02:00:00 prod-slow", "02:01:00 prod-quick", "02:40:00 prod-slow"})
		same(t, "overlaps", e.overlaps, 0)
		same(t, "failing", gauge(t, w, "watch_failing"), map[string]float64{"nightly": 0, "1 2 * * *": 0})
	})
}

func TestATargetThatNeverGotItsTurnIsNeitherCleanNorResolved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate("prod-a")
		e.drifted = true
		past, err := history.Open(t.Context(), t.TempDir(), nil)
		check(t, err)
		defer past.Close()
		var changes *history.Changes
		w, stop := start(t, func(ctx context.Context, c *watch.Cycle) (err error) {
			if c.Schedule.Name == "nightly" {
				return scanOf(e)(ctx, c)
			}
			limited, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			rep, _ := c.Scan(limited, &drift.Scanner{Engines: []drift.Engine{e}, Request: "all"})
			changes, err = past.Record(ctx, rep)
			return err
		}, punctual, nightly, watch.Schedule{Cron: "10 1,2 * * *"})
		pass(90 * time.Minute)
		e.with(func() { e.drifted, e.takes["prod-a"] = false, 30*time.Minute })
		pass(45 * time.Minute)
		same(t, "failed", gauge(t, w, "target_failed"), map[string]float64{"prod-a": 1})
		stop()
		statuses := map[history.Kind]history.Status{}
		for _, f := range changes.Targets[len(changes.Targets)-1].Findings {
			if statuses[f.Kind] = f.Status; f.Error != nil {
				mentions(t, f.Error.Message, "another schedule")
			}
		}
		same(t, "findings", statuses, map[history.Kind]history.Status{history.KindDrift: history.Ongoing, history.KindFailure: history.New})
	})
}

func TestASlowCycleLeavesOutWhatFallsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate("a")
		e.takes["a"] = 25 * time.Minute
		w, _ := start(t, scanOf(e), punctual, watch.Schedule{Cron: "*/10 * * * *"})
		pass(45 * time.Minute)
		same(t, "starts", e.started(), []string{"00:10:00 a", "00:40:00 a"})
		same(t, "missed", w.Status()[0].Missed, 2)
	})
}

func TestStoppingCancelsTheScansAndWaitsForTheJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate("prod-a")
		e.takes["prod-a"] = 50 * time.Minute
		kinds := make(chan drift.ErrorKind, 2)
		_, stop := start(t, func(ctx context.Context, c *watch.Cycle) error {
			err := scanOf(e)(ctx, c)
			time.Sleep(time.Second)
			kinds <- drift.AsError(err).Kind
			return err
		}, &watch.Options{RunAtStart: true}, hourly, nightly)
		pass(time.Minute)
		began := time.Now()
		stop()
		same(t, "the time to stop", time.Since(began), time.Second)
		same(t, "ends", []drift.ErrorKind{<-kinds, <-kinds}, []drift.ErrorKind{drift.ErrCanceled, drift.ErrCanceled})
		same(t, "starts", len(e.started()), 1)
	})
}

func TestHealth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate("prod-a")
		e.drifted = true
		const name = `by "day" \ é`
		w, _ := start(t, func(ctx context.Context, c *watch.Cycle) error {
			switch err := scanOf(e)(ctx, c); time.Now().UTC().Hour() {
			case 2:
				return drift.Errorf(drift.ErrNetwork, "an alert was not sent")
			case 3:
				panic("hunter2")
			default:
				return err
			}
		}, punctual, watch.Schedule{Name: name, Cron: "@hourly"})
		pass(time.Minute)
		for _, want := range []struct {
			code int
			hour string
		}{{200, ""}, {200, "01"}, {503, "01"}, {503, "01"}, {200, "04"}} {
			code, body := get(t, w, "/healthz")
			same(t, "the code of "+body, code, want.code)
			var success float64
			if at, err := time.Parse(time.RFC3339, "2000-01-01T"+want.hour+":00:00Z"); err == nil {
				success = float64(at.Unix())
				mentions(t, body, `"last_success":"`+at.Format(time.RFC3339))
			} else if strings.Contains(body, "last_success") {
				t.Errorf("a success before any scan: %s", body)
			}
			same(t, "the last success", gauge(t, w, "watch_last_success_timestamp_seconds"), map[string]float64{name: success})
			pass(time.Hour)
		}
	})
}
