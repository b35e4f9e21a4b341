package history_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
)

func TestWhatWasNotDeliveredIsSentNextTime(t *testing.T) {
	t.Parallel()
	h, down := open(t, t.TempDir(), nil), errors.New("down")
	record(t, h, scanAt(0, target("a", drifted("x", 22)), stated(target("b", drifted("x", 22), drifted("y", 22)), "l", 2, "")))
	ctx, cancel := context.WithCancel(t.Context())
	err := h.Deliver(ctx, "slack", nil, func(_ context.Context, d *history.Delivery) error {
		d.Sent(d.Targets[0].Target)
		cancel()
		return down
	})
	equal(t, "the sink's error", errors.Is(err, down), true)
	for n := 1; n <= 2; n++ {
		record(t, h, scanAt(n, target("a", drifted("x", 22)), stated(target("b", drifted("x", 23), clean("y")), "l", 1, "")))
	}
	equal(t, "next time", deliver(t, h, "slack", nil), "b serial_went_back new!, b x new!, b y resolved! moved missed")
	equal(t, "again", deliver(t, h, "slack", nil), "")
	equal(t, "a later sink", deliver(t, h, "github", nil), "a x new!, b x new!")
}

func TestNewsOfAGoneTargetHasTheLatestTime(t *testing.T) {
	t.Parallel()
	h := open(t, t.TempDir(), nil)
	record(t, h, scanAt(0, target("a", drifted("x", 22))))
	deliver(t, h, "slack", nil)
	for n := 1; n <= 2; n++ {
		record(t, h, scanAt(n, target("b")))
		refused(t, h.Deliver(t.Context(), "slack", nil, func(_ context.Context, d *history.Delivery) error {
			equal(t, "the time", d.Targets[0].ScannedAt, hour(n))
			equal(t, "the counts", d.Targets[0].Counts, history.Counts{})
			return errors.New("down")
		}), "down")
	}
}

func TestADeepValueLeavesTheHistoryReadable(t *testing.T) {
	t.Parallel()
	h := open(t, t.TempDir(), nil)
	var deep any = 1
	for range 9993 { // within JSON's limit in a report, and beyond it in the head
		deep = []any{deep}
	}
	res := drifted("x", 22)
	res.Differences[0].Actual = drift.ValueOf(deep)
	_, err := h.Record(t.Context(), scanAt(0, target("a", res)))
	refused(t, err, "nested too deeply")
	equal(t, "the next run", summary(record(t, h, scanAt(1, target("a", drifted("x", 22))))), "a x new!")
}

func TestRoutesAndReminders(t *testing.T) {
	t.Parallel()
	now := hour(0)
	h := open(t, t.TempDir(), &history.Options{Now: func() time.Time { return now }})
	high := &history.DeliverOptions{Remind: 24 * time.Hour, Wants: func(_ drift.Target, f history.Finding) bool { return f.Severity == drift.High }}
	worst := ranked(drifted("x", 22), drift.High)
	for _, s := range []struct {
		hour int
		x, y drift.Resource
		want string
	}{
		{0, worst, drifted("y", 1), "a x new!"},
		{23, worst, drifted("y", 2), ""},
		{24, worst, drifted("y", 2), "a x ongoing reminder"},
		{25, worst, drifted("y", 2), ""},
		{26, clean("x"), drifted("y", 2), "a x resolved!"},
		{99, clean("x"), drifted("y", 2), ""},
	} {
		now = hour(s.hour)
		record(t, h, scanAt(s.hour, target("a", s.x, s.y)))
		equal(t, now.String(), deliver(t, h, "pager", high), s.want)
	}
	equal(t, "a wider route", deliver(t, h, "pager", nil), "a y new!")
}

func TestNewsDuringADeliveryIsKept(t *testing.T) {
	t.Parallel()
	h := open(t, t.TempDir(), nil)
	record(t, h, scanAt(0, target("a", drifted("x", 22))))
	check(t, h.Deliver(t.Context(), "slack", nil, func(context.Context, *history.Delivery) error {
		record(t, h, scanAt(1, target("a", clean("x"), drifted("y", 22))))
		return nil
	}))
	equal(t, "next time", deliver(t, h, "slack", nil), "a x resolved!, a y new!")
}

func TestASlowDeliveryKeepsItsTurn(t *testing.T) {
	t.Parallel()
	const lease = 900 * time.Millisecond
	h := open(t, t.TempDir(), nil)
	h.SetLease(lease)
	record(t, h, scanAt(0, target("a", drifted("x", 22))))
	check(t, h.Deliver(t.Context(), "slack", nil, func(ctx context.Context, _ *history.Delivery) error {
		ctx, cancel := context.WithTimeout(ctx, 2*lease)
		defer cancel()
		err := h.Deliver(ctx, "slack", nil, func(context.Context, *history.Delivery) error { return errors.New("sent twice") })
		refused(t, err, context.DeadlineExceeded.Error())
		return nil
	}))
}

func TestADeadDeliveryIsTakenOver(t *testing.T) {
	t.Parallel()
	h := open(t, t.TempDir(), nil)
	h.SetLease(time.Second)
	record(t, h, scanAt(0, target("a", drifted("x", 22))))
	func() {
		defer func() { _ = recover() }()
		_ = h.Deliver(t.Context(), "slack", nil, func(context.Context, *history.Delivery) error { panic("killed") })
	}()
	equal(t, "the next run", deliver(t, h, "slack", nil), "a x new!")
}

func TestForget(t *testing.T) {
	t.Parallel()
	h := open(t, t.TempDir(), nil)
	record(t, h, scanAt(0, target("a#dev", drifted("x", 22)), target("b", drifted("x", 22))))
	deliver(t, h, "slack", nil)
	refused(t, h.Forget(t.Context(), "c"), `no target "c"`)
	check(t, h.Forget(t.Context(), "a"))
	equal(t, "next run", summary(record(t, h, scanAt(1, target("b", drifted("x", 22))))), "b x ongoing")
	equal(t, "alert", deliver(t, h, "slack", nil), "a#dev x dropped!")
	equal(t, "the past", summary(at(t, h, hour(0))), "a#dev x new!, b x new!")

	record(t, h, scanAt(2, target("caf\u00e9", drifted("x", 22))))
	refused(t, h.Forget(t.Context(), "cafe"), "no target")
	check(t, h.Forget(t.Context(), "cafe\u0301"))
}
