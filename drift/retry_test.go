package drift_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftscan/driftscan/drift"
)

func TestRetries(t *testing.T) {
	type attempt = []drift.Result
	failed := func(address string) drift.Resource { return unread(address, drift.ReasonReadFailed) }
	tests := []struct {
		name     string
		retries  int
		attempts []attempt
		calls    int
		want     string
	}{
		{"success", 0, []attempt{{part("t", nil, inSync("a"))}}, 1, "t a=IN_SYNC"},
		{"not transient", 0, []attempt{{part("t", denied())}}, 1, "t(permission)"},
		{"three by default", 0, []attempt{{part("t", transient())}}, 4, "t(network)"},
		{"one", 1, []attempt{{part("t", transient())}}, 2, "t(network)"},
		{"never", -1, []attempt{{part("t", transient())}}, 1, "t(network)"},
		{"recovers", 0, []attempt{{part("t", transient(), failed("a"))}, {part("t", nil, inSync("a"))}}, 2, "t a=IN_SYNC"},
		{"a retry that fails sooner keeps the drift", 0, []attempt{
			{part("t", transient(), deleted("a"), failed("b"))},
			{part("t", denied())},
		}, 2, "t(permission) a=DELETED b=NOT_CHECKED:read_failed"},
		{"each attempt reads another resource", 1, []attempt{
			{part("t", transient(), deleted("a"), failed("b"), failed("c"))},
			{part("t", transient(), failed("a"), modified("b"), failed("c"))},
		}, 2, "t(network) a=DELETED b=MODIFIED c=NOT_CHECKED:read_failed"},
		{"the later read counts", 1, []attempt{
			{part("t", transient(), modified("a"), failed("b"))},
			{part("t", transient(), inSync("a"), failed("b"))},
		}, 2, "t(network) a=IN_SYNC b=NOT_CHECKED:read_failed"},
		{"drift that only the failed retry saw", 1, []attempt{
			{part("t#1", nil, inSync("a"), inSync("b")), part("t#2", transient())},
			{part("t#1", transient(), deleted("a"), failed("b")), part("t#2", nil, inSync("a"))},
		}, 2, "t#1 a=DELETED b=IN_SYNC; t#2 a=IN_SYNC"},
		{"a resource that only the failed retry knows", 1, []attempt{
			{part("t#1", nil, inSync("a")), part("t#2", transient())},
			{part("t#1", denied(), failed("new")), part("t#2", nil)},
		}, 2, "t#1(permission) a=IN_SYNC new=NOT_CHECKED:read_failed; t#2"},
		{"parts that the retry did not reach", 0, []attempt{
			{part("t#1", nil, deleted("a")), part("t#2", transient())},
			{part("t", denied())},
		}, 2, "t(permission); t#1 a=DELETED; t#2(network)"},
		{"a failure that the retry got past", 0, []attempt{
			{part("t", transient())},
			{part("t#1", nil, inSync("a")), part("t#2", denied())},
		}, 2, "t#1 a=IN_SYNC; t#2(permission)"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				engine, calls := answering(tt.attempts...)
				equal(t, "report", outline(scan(t, drift.Scanner{Retries: tt.retries}, engine)), tt.want)
				equal(t, "calls", *calls, tt.calls)
			})
		})
	}
}

func TestBackoffDoublesWithJitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const scans = 20
		seen := map[time.Duration]bool{}
		for range scans {
			engine, _ := answering([]drift.Result{part("t", transient())})
			start, mean, total := time.Now(), 2*time.Second, time.Duration(0)
			scan(t, drift.Scanner{Progress: func(e drift.Event) {
				if e.Kind != drift.Retrying {
					return
				}
				if e.Wait < mean/2 || e.Wait > mean*3/2 {
					t.Errorf("waited %v, want about %v", e.Wait, mean)
				}
				seen[e.Wait], mean, total = true, mean*2, total+e.Wait
			}}, engine)
			equal(t, "time taken", time.Since(start), total)
		}
		if len(seen) < scans {
			t.Errorf("only %d different waits in %d scans", len(seen), scans)
		}
	})
}

func TestWaitEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine, calls := answering([]drift.Result{part("t", transient(), deleted("a"))})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		report, err := (&drift.Scanner{Engines: []drift.Engine{engine}, RetryDelay: time.Minute}).Scan(ctx)
		equal(t, "timed out", errors.Is(err, drift.ErrTimeout), true)
		equal(t, "report", outline(report), "t(network) a=DELETED")
		equal(t, "calls", *calls, 1)
		equal(t, "time taken", time.Since(start), time.Second)
	})
}

func TestListingIsRetried(t *testing.T) {
	for want, second := range map[string]error{
		"b r=IN_SYNC": nil,
		"(discovery)(permission); a r=IN_SYNC; b r=IN_SYNC": denied(),
	} {
		synctest.Test(t, func(t *testing.T) {
			calls := 0
			engine := stub{list: func(context.Context) ([]drift.Target, error) {
				if calls++; calls == 1 {
					return targets("a", "b"), transient()
				}
				return targets("b"), second
			}}
			equal(t, "report", outline(scan(t, drift.Scanner{}, engine)), want)
		})
	}
}
