package history_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
)

var writeFormat = flag.Bool("write-format", false, "store a history of the current format in testdata, if there is none")

// sample records what each history in testdata holds. Its sink has had the first run only.
func sample(t *testing.T, dir string) {
	h := open(t, dir, &history.Options{Now: func() time.Time { return hour(2) }})
	record(t, h, scanAt(0, stated(target("a#prod", drifted("x", 22), drifted("y", 22), ignored("z")), "l", 5, "m:1")))
	deliver(t, h, "slack", nil)
	record(t, h, scanAt(1, stated(target("a#prod", drifted("x", 23), clean("y"), ignored("z")), "l", 4, "m:2"),
		broken("b", drift.ErrRead, unread("u", drift.ReasonReadFailed)), planned(target("c"), 2)))
}

// The folders in testdata stand for users' histories: never edit or replace one.
func TestEveryStoredFormatOpens(t *testing.T) {
	t.Parallel()
	for version := 1; version <= history.FormatVersion; version++ {
		stored := filepath.Join("testdata", fmt.Sprint("format-", version))
		if _, err := os.Stat(stored); err != nil && *writeFormat && version == history.FormatVersion {
			sample(t, stored)
			check(t, os.Remove(filepath.Join(stored, "history.lock")))
		}
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS(stored)))
		h := open(t, dir, &history.Options{MustExist: true})
		first := at(t, h, hour(0))
		equal(t, "the past", summary(first), "a#prod x new!, a#prod y new!, a#prod z ignored")
		rep, err := h.Report(t.Context(), first.Run)
		check(t, err)
		equal(t, "a stored value", rep.Results[0].Resources[0].Differences[0].Actual.String(), "22")
		equal(t, "the outbox", deliver(t, h, "slack", nil),
			"a#prod serial_went_back new!, a#prod x changed!, a#prod y resolved! moved, b failure new!, c plan new!")

		changes := record(t, h, scanAt(2, stated(target("a#prod", drifted("x", 23), ignored("z")), "l", 4, "m:3"), target("b", clean("u"))))
		equal(t, "the next run", summary(changes), "a#prod content_changed new!, a#prod x ongoing, a#prod z ignored, b failure resolved!, c plan dropped!")
		equal(t, "since", changes.Targets[0].Findings[1].Since, hour(0))
		equal(t, "runs", len(runs(t, h)), 3)
		after := contents(t, dir)
		for name, was := range contents(t, stored) {
			if name != "history.json.gz" {
				equal(t, name, after[name], was)
			}
		}
	}
}
