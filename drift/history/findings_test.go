package history_test

import (
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
)

type step struct {
	rep  *drift.Report
	want string
}

func play(t *testing.T, stories map[string][]step) {
	for name, steps := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := open(t, t.TempDir(), nil)
			for _, s := range steps {
				equal(t, s.rep.FinishedAt.Format("after 15:04"), summary(record(t, h, s.rep)), s.want)
			}
		})
	}
}

func TestLifeOfAFinding(t *testing.T) {
	t.Parallel()
	first := step{scanAt(0, target("a", drifted("x", 22))), "a x new!"}
	slow := func(r *drift.Report) { r.StartedAt = epoch.Add(-time.Hour) }
	play(t, map[string][]step{
		"from new to resolved": {first,
			{scanAt(1, target("a", drifted("x", 22))), "a x ongoing"},
			{scanAt(2, target("a", drifted("x", 23))), "a x changed!"},
			{scanAt(3, target("a", ranked(drifted("x", 23), drift.High))), "a x changed!"},
			{scanAt(4, target("a", drifted("x", 23))), "a x ongoing"},
			{scanAt(5, target("a", clean("x")), broken("b", drift.ErrCredentials)), "a x resolved!, b failure new!"},
			{scanAt(6, target("a", clean("x")), target("b")), "b failure resolved!"},
			{scanAt(7, target("a", drifted("x", 22))), "a x new!"}},
		"ignored, until the rule expires": {first,
			{scanAt(1, target("a", ignored("x"), ignored("y"))), "a x ignored!, a y ignored"},
			{scanAt(2, target("a", ignored("x"), clean("y"))), "a x ignored, a y resolved"},
			{scanAt(3, target("a", drifted("x", 22))), "a x new!"}},
		"only a read in the same mode resolves": {first,
			{scanAt(1, target("a", unread("x", drift.ReasonNotTargeted))), "a x ongoing"},
			{scanAt(2, planned(target("a", clean("x")), 0)), "a x ongoing"},
			{scanAt(3, broken("a", drift.ErrRead, unread("x", drift.ReasonReadFailed))), "a failure new!, a x ongoing"},
			{scanAt(4, target("a", unread("x", drift.ReasonNotTargeted))), "a failure ongoing, a x ongoing"},
			{scanAt(5, broken("a", drift.ErrNetwork)), "a failure changed!, a x ongoing"},
			{scanAt(6, broken("a", drift.ErrNetwork, clean("x"))), "a failure ongoing, a x resolved!"}},
		"a partial result proves nothing about what it lacks": {first,
			{scanAt(1, with(target("a", clean("y")), func(r *drift.Result) { r.Partial = true })), "a x ongoing"},
			{scanAt(2, with(target("a", clean("x")), func(r *drift.Result) { r.Partial = true })), "a x resolved!"}},
		"a name that JSON cannot hold": {
			{scanAt(0, target("caf\xe9", drifted("x\xe9", 22))), "caf\ufffd x\ufffd new!"},
			{scanAt(1, target("caf\xe9", drifted("x\xe9", 22))), "caf\ufffd x\ufffd ongoing"}},
		"changes without a record": {
			{scanAt(0, planned(target("a", with(drifted("x", 1), func(r *drift.Resource) { r.Planned = true })), 2)), "a plan new!, a x new!"},
			{scanAt(1, planned(target("a", clean("x")), 3)), "a plan changed!, a x resolved!"},
			{scanAt(2, planned(broken("a", drift.ErrRead), 0)), "a failure new!, a plan ongoing"},
			{scanAt(3, target("a", clean("x"))), "a failure ongoing, a plan ongoing"},
			{scanAt(4, planned(target("a", clean("x")), 0)), "a failure resolved!, a plan resolved!"}},
		"a scan that overlaps may add, and ends nothing": {first,
			{edited(scanAt(1, target("a", clean("x"), drifted("y", 1))), slow), "a x ongoing, a y new!"},
			{edited(scanAt(2, target("b")), slow), "a x ongoing, a y ongoing"}},
		"an old report changes nothing": {first,
			{scanAt(-1, target("a", clean("x"), drifted("y", 1))), "a x ongoing"}},
	})
}

func TestTargetsThatAreGone(t *testing.T) {
	t.Parallel()
	first := step{scanAt(0, target("a", drifted("x", 22)), broken("b", drift.ErrRead)), "a x new!, b failure new!"}
	const still = "a x ongoing, b failure ongoing"
	other := func(n int, edit func(*drift.Report)) *drift.Report { return edited(scanAt(n, target("c")), edit) }
	selected := func(r *drift.Report) { r.Scope.Selector = must(drift.ParseSelector("env=prod")) }
	unlisted := func(r *drift.Report) { r.Scope.Complete, r.Scope.Targets = false, nil }
	play(t, map[string][]step{
		"only the same healthy discovery drops": {first,
			{other(1, func(r *drift.Report) { r.Scope.Complete = false }), still},
			{other(2, func(r *drift.Report) { r.Scope.Request = "other" }), still},
			{other(3, func(r *drift.Report) { r.Scope = nil }), still},
			{other(4, selected), still},
			{scanAt(5, target("c")), "a x dropped!, b failure dropped!"},
			{scanAt(6, target("c")), ""}},
		"another account": {first,
			{other(1, func(r *drift.Report) { r.Scope.Origin = "other" }), still}},
		"a failure before the account was known": {
			{edited(scanAt(0, broken("eu-west-1", drift.ErrCredentials)), unlisted), "eu-west-1 failure new!"},
			{other(1, func(r *drift.Report) { r.Scope.Origin = "known" }), "eu-west-1 failure resolved!"}},
		"a lost label is not a lost target": {first,
			{edited(scanAt(1, target("a", drifted("x", 22))), selected), still},
			{other(2, selected), still}},
		"a selector's own target": {
			{edited(scanAt(0, target("a", drifted("x", 22))), selected), "a x new!"},
			{other(1, selected), "a x dropped!"}},
		"an unknown request": {
			{edited(scanAt(0, target("a", drifted("x", 22))), func(r *drift.Report) { r.Scope.Request = "" }), "a x new!"},
			{other(1, func(r *drift.Report) { r.Scope.Request = "" }), "a x ongoing"}},
		"workspaces": {
			{scanAt(0, target("a#dev", drifted("x", 22)), target("a#prod")), "a#dev x new!"},
			{scanAt(1, broken("a", drift.ErrCredentials)), "a failure new!, a#dev x ongoing"},
			{scanAt(2, target("a#prod")), "a failure resolved!, a#dev x dropped!"}},
		"a failure of discovery": {
			{edited(scanAt(0, broken("eu-west-1", drift.ErrPermission)), unlisted), "eu-west-1 failure new!"},
			{scanAt(1, target("c")), "eu-west-1 failure resolved!"}},
		"a target that discovery failed on, and that then went": {first,
			{edited(scanAt(1, broken("a", drift.ErrConfiguration)), unlisted), "a failure new!, " + still},
			{other(2, selected), "a failure ongoing, " + still},
			{scanAt(3, target("c")), "a failure dropped!, a x dropped!, b failure dropped!"}},
		"a failure of the whole scan": {first,
			{other(1, func(r *drift.Report) { r.Error = drift.Errorf(drift.ErrTimeout, "too slow") }), "(scan) failure new!, " + still},
			{other(2, func(r *drift.Report) { r.Scope.Request = "other" }), "(scan) failure ongoing, " + still},
			{scanAt(3, first.rep.Results...), "(scan) failure resolved!, " + still}},
	})
}

func TestStateTrust(t *testing.T) {
	t.Parallel()
	state := func(n int, lineage string, serial uint64, digest string, resources ...drift.Resource) *drift.Report {
		return scanAt(n, stated(target("a", resources...), lineage, serial, digest))
	}
	first := step{state(0, "l", 5, "m:1", drifted("x", 22)), "a x new!"}
	play(t, map[string][]step{
		"each problem is told once": {
			{state(0, "l", 5, "m:1"), ""},
			{state(1, "l", 6, "m:2"), ""},
			{state(2, "l", 6, "m:3"), "a content_changed new!"},
			{state(3, "l", 6, "other:4"), ""},
			{scanAt(4, broken("a", drift.ErrNetwork)), "a failure new!"},
			{state(5, "l", 5, "m:1"), "a failure resolved!, a serial_went_back new!"},
			{state(6, "k", 9, "m:1"), "a lineage_changed new!"},
			{state(7, "k", 9, "m:1"), ""}},
		"a slow scan does not turn the serial back": {
			{state(1, "l", 6, ""), ""},
			{edited(state(2, "l", 5, ""), func(r *drift.Report) { r.StartedAt = epoch }), ""},
			{state(3, "l", 6, ""), ""}},
		"reverted":    {first, {state(1, "l", 5, "m:1", clean("x")), "a x resolved!"}},
		"state moved": {first, {state(1, "l", 6, "m:1", clean("x")), "a x resolved! moved"}},
		"vanished":    {first, {state(1, "l", 6, "m:2"), "a resource_vanished new!, a x dropped!"}, {state(2, "l", 6, "m:2"), ""}},
		"state rm":    {first, {state(1, "l", 6, "m:2", unread("x", drift.ReasonNotApplied)), "a resource_vanished new!, a x dropped!"}},
		"renamed": {first,
			{state(1, "l", 6, "m:2", with(drifted("y", 22), func(r *drift.Resource) { r.ID = "id-x" })), "a x dropped!, a y new!"}},
	})
}

func TestSinceAndSeverityLast(t *testing.T) {
	t.Parallel()
	h := open(t, t.TempDir(), nil)
	record(t, h, scanAt(0, target("a", ranked(drifted("x", 22), drift.High))))
	record(t, h, scanAt(1, target("a", ranked(drifted("x", 23), drift.Low))))
	f := record(t, h, scanAt(2, target("a", clean("x")))).Targets[0].Findings[0]
	equal(t, "severity", f.Severity, drift.High)
	equal(t, "words", f.Describe(), "x: resolved, after being seen from 2024-08-13 00:01 UTC to 2024-08-13 01:01 UTC. It no longer differs.")
}

func TestFromReport(t *testing.T) {
	t.Parallel()
	rep := scanAt(0, target("a", drifted("x", 22), ignored("y"), clean("z")), broken("b", drift.ErrRead), target("c"))
	alone, recorded := history.FromReport(rep), record(t, open(t, t.TempDir(), nil), rep)
	equal(t, "findings", summary(alone), "a x new!, a y ignored, b failure new!")
	equal(t, "against a first run", alone.Targets, recorded.Targets)
}

func TestEstateShowsWhatTheScanLeftOut(t *testing.T) {
	t.Parallel()
	h := open(t, t.TempDir(), nil)
	record(t, h, scanAt(0, target("a", drifted("x", 22), drifted("y", 22)), target("b", drifted("z", 22)), broken("c", drift.ErrRead)))
	rep := scanAt(1, target("a", drifted("x", 22), unread("y", drift.ReasonNotTargeted)))
	rep.Scope.Request = "part"
	changes := record(t, h, rep)

	noted, estate := changes.Annotate(rep), changes.Estate(rep)
	equal(t, "annotated", noted.Counts(), rep.Counts())
	equal(t, "note", noted.Results[0].Resources[0].Notes, []string{"Open since 2024-08-13 00:01 UTC."})
	equal(t, "estate", estate.Counts(), drift.Counts{Modified: 3})
	equal(t, "exit code", estate.ExitCode(nil), drift.ExitDrifted|drift.ExitFailed)
	equal(t, "the original", rep.Results, []drift.Result{target("a", drifted("x", 22), unread("y", drift.ReasonNotTargeted))})
}
