package watch_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/watch"
)

type values = map[string]float64

func TestMetricsCoverAllSchedulesAndDropWhatIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate("prod-a", "prod-b", "dev-a")
		w, _ := start(t, scanOf(e), punctual, watch.Schedule{Cron: "30 2 * * *"}, hourly)
		same(t, "before any scan", gauge(t, w, "scan_failed"), values{})
		pass(2*time.Hour + 31*time.Minute)

		e.with(func() { e.ids = []string{"prod-a"} })
		pass(time.Hour)
		same(t, "after a narrow scan", gauge(t, w, "target_failed"), values{"prod-a": 0, "dev-a": 0})

		e.with(func() { e.ids, e.unlisted = nil, drift.Errorf(drift.ErrCredentials, "expired") })
		pass(time.Hour)
		same(t, "after a failed discovery", gauge(t, w, "target_failed"), values{"prod-a": 1, "dev-a": 0, "(discovery)": 1})
		same(t, "the scan", gauge(t, w, "scan_failed"), values{"": 1})

		e.with(func() { e.ids, e.unlisted = []string{"prod-a"}, nil })
		pass(time.Hour)
		same(t, "after recovery", gauge(t, w, "target_failed"), values{"prod-a": 0, "dev-a": 0})
		pass(24 * time.Hour)
		same(t, "after a sweep", gauge(t, w, "target_failed"), values{"prod-a": 0})

		e.with(func() { e.ids = nil })
		pass(time.Hour)
		same(t, "with nothing left", gauge(t, w, "target_failed"), values{})
		same(t, "the empty scan", gauge(t, w, "scan_failed"), values{"": 1})
	})
}

func TestALongSweepDoesNotHideALaterRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate("prod-a", "dev-slow")
		e.takes["dev-slow"] = 50 * time.Minute
		w, _ := start(t, scanOf(e), punctual, watch.Schedule{Cron: "30 0 * * *"}, hourly)
		pass(45 * time.Minute)
		e.with(func() { e.drifted = true })
		pass(45 * time.Minute)
		same(t, "drifted", gauge(t, w, "target_drifted"), values{"prod-a": 1, "dev-slow": 0})
	})
}

func TestServe(t *testing.T) {
	same(t, "loopback by default", netip.MustParseAddrPort(watch.DefaultAddress).Addr().IsLoopback(), true)
	listener, err := watch.Listen(t.Context(), "0")
	check(t, err)
	same(t, "loopback for a port alone", listener.Addr().(*net.TCPAddr).IP.IsLoopback(), true)
	_, err = watch.Listen(t.Context(), listener.Addr().String())
	mentions(t, drift.AsError(err).Message, "in use")

	w, err := watch.New([]watch.Schedule{nightly}, scanOf(newEstate("a")), nil)
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- w.Serve(ctx, listener) }()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+listener.Addr().String()+"/healthz", nil)
	check(t, err)
	answer, err := http.DefaultClient.Do(request)
	check(t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	check(t, err)
	mentions(t, string(body), `"healthy":true`)
	stop()
	check(t, <-served)

	if err := w.Serve(t.Context(), listener); err == nil {
		t.Error("serving on a closed listener gave no error")
	}
}

func TestAScanThatCannotStartLeavesNoTargetClean(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, _ := start(t, func(ctx context.Context, c *watch.Cycle) error {
			if time.Now().UTC().Hour() > 1 {
				return drift.Errorf(drift.ErrNotFound, "the checkout is gone")
			}
			return scanOf(newEstate("prod-a"))(ctx, c)
		}, punctual, hourly)
		pass(2*time.Hour + time.Minute)
		same(t, "failed", gauge(t, w, "target_failed"), values{"prod-a": 1})
	})
}
