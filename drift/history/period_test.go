package history_test

import (
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift/history"
)

func TestParsePeriod(t *testing.T) {
	t.Parallel()
	now := epoch.Add(24*time.Hour + 9*time.Hour)
	whole := func(from time.Time) history.Period { return history.Period{From: from, To: from.Add(24*time.Hour - 1)} }
	two := epoch.Add(14 * time.Hour)
	for want, spellings := range map[history.Period][]string{
		whole(epoch): {"2024-08-13", " 2024-8-13 ", "2024/08/13", "20240813", "13.8.2024", "13 August", "13 aug 2024", "13-Aug-2024",
			"August 13th, 2024", "the 13th of August", "Aug 13", "Yesterday", "1 day ago", "a day ago", "1d"},
		whole(epoch.AddDate(-1, 0, 2)): {"15 August"},
		{From: two, To: two}: {"2024-08-13 14:00", "2024-08-13T14:00:00Z", "2024-08-13T16:00:00+02:00", "2024-08-13 14:00 UTC",
			"13 August at 2pm", "yesterday 14:00", "19 hours ago", "19h", "20240813T140000Z-0000000007"},
	} {
		for _, text := range spellings {
			got, err := history.ParsePeriod(text, now)
			check(t, err)
			equal(t, text, got, want)
		}
	}
	for _, text := range []string{"", "03/04/2024", "30 February", "2024-13-01", "soon", "13 August 14:00 CEST"} {
		_, err := history.ParsePeriod(text, now)
		refused(t, err, "is not a date")
	}
}

func TestThePast(t *testing.T) {
	t.Parallel()
	h := open(t, t.TempDir(), nil)
	record(t, h, scanAt(9, target("a", drifted("x", 22)), target("b", drifted("y", 22))))
	record(t, h, scanAt(10, target("a", clean("x")), target("b", drifted("y", 22))))
	record(t, h, scanAt(11, target("a", clean("x")), target("b", drifted("y", 22))))
	record(t, h, scanAt(30, target("a", clean("x")), target("b", clean("y"))))
	equal(t, "before ten", summary(at(t, h, hour(10).Add(-time.Second))), "a x new!, b y new!")
	equal(t, "at ten", summary(at(t, h, hour(10))), "a x resolved!, b y ongoing")
	equal(t, "now", summary(at(t, h, time.Time{})), "b y resolved!")
	thatDay, err := h.During(t.Context(), history.Period{From: epoch, To: hour(23)})
	check(t, err)
	equal(t, "that day", summary(thatDay), "a x resolved!, b y ongoing")
	some, err := h.Runs(t.Context(), &history.RunsOptions{Until: hour(11), Limit: 2})
	check(t, err)
	equal(t, "runs", some, runs(t, h)[1:3])
}
