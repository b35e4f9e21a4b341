package drift_test

import (
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
)

func TestVerdictAndExitCode(t *testing.T) {
	type results = []drift.Result
	one := func(err *drift.Error, resources ...drift.Resource) results {
		return results{part("t", err, resources...)}
	}
	tests := []struct {
		name         string
		results      results
		verdict      drift.Verdict
		code, strict int
	}{
		{"in sync", one(nil, inSync("a")), drift.VerdictInSync, 0, 0},
		{"modified", one(nil, inSync("a"), modified("b")), drift.VerdictDrifted, 2, 2},
		{"deleted", one(nil, deleted("a")), drift.VerdictDrifted, 2, 2},
		{"failed", one(denied()), drift.VerdictUnknown, 1, 1},
		{"failed in part", one(denied(), inSync("a")), drift.VerdictUnknown, 1, 1},
		{"drifted and failed", one(denied(), deleted("a")), drift.VerdictDrifted, 3, 3},
		{"read failed", one(nil, inSync("a"), unread("b", drift.ReasonReadFailed)), drift.VerdictUnknown, 1, 1},
		{"not reached", one(nil, unread("b", drift.ReasonNotReached)), drift.VerdictUnknown, 1, 1},
		{"stale", one(nil, unread("b", drift.ReasonStale)), drift.VerdictUnknown, 1, 1},
		{"busy", one(nil, unread("b", drift.ReasonBusy)), drift.VerdictUnknown, 1, 1},
		{"no reason", one(nil, unread("b", "")), drift.VerdictUnknown, 1, 1},
		{"unknown reason", one(nil, unread("b", "moon")), drift.VerdictUnknown, 1, 1},
		{"unknown status", one(nil, drift.Resource{Status: "FINE", Reason: drift.ReasonUnmanaged}), drift.VerdictUnknown, 1, 1},
		{"unsupported", one(nil, inSync("a"), unread("b", drift.ReasonUnsupported)), drift.VerdictInSync, 0, 1},
		{"only not applied", one(nil, unread("b", drift.ReasonNotApplied)), drift.VerdictNotChecked, 0, 1},
		{"deposed and drifted", one(nil, deleted("a"), unread("b", drift.ReasonDeposed)), drift.VerdictDrifted, 2, 3},
		{"choices", one(nil, unread("a", drift.ReasonNotTargeted), unread("b", drift.ReasonUnmanaged)), drift.VerdictNotChecked, 0, 0},
		{"no resources", one(nil), drift.VerdictNotChecked, 0, 0},
		{"no targets", nil, drift.VerdictNotChecked, 0, 0},
		{"one target clean, one failed", results{part("a", nil, inSync("r")), part("b", denied())}, drift.VerdictUnknown, 1, 1},
		{"one target failed, one drifted", results{part("a", denied()), part("b", nil, deleted("r"))}, drift.VerdictDrifted, 3, 3},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			report := &drift.Report{Results: tt.results}
			equal(t, "verdict", report.Status(), tt.verdict)
			if len(tt.results) == 1 {
				equal(t, "target's verdict", tt.results[0].Status(), tt.verdict)
			}
			equal(t, "exit code", report.ExitCode(nil), tt.code)
			equal(t, "strict exit code", report.ExitCode(&drift.ExitOptions{Strict: true}), tt.strict)
		})
	}
}

func TestFailedReportExitsWithOne(t *testing.T) {
	equal(t, "nil report", (*drift.Report)(nil).ExitCode(nil), 1)
	equal(t, "failed scan", (&drift.Report{Error: denied()}).ExitCode(nil), 1)
}

func TestCounts(t *testing.T) {
	report := drift.Report{Results: []drift.Result{
		part("a", nil, inSync("a"), inSync("b"), modified("c")),
		part("b", nil, deleted("a"), inSync("b"), unread("c", drift.ReasonBusy)),
	}}
	equal(t, "report", report.Counts(), drift.Counts{InSync: 3, Modified: 1, Deleted: 1, NotChecked: 1})
	equal(t, "target", report.Results[0].Counts(), drift.Counts{InSync: 2, Modified: 1})
}

func TestReportJSON(t *testing.T) {
	at := time.Date(2027, 1, 2, 6, 17, 0, 0, time.UTC)
	failure := transient().WithHint("Try again.")
	failure.Scope, failure.Cause = "scope", denied()
	report := drift.Report{StartedAt: at, FinishedAt: at, Results: []drift.Result{part("t", failure)}}
	equal(t, "JSON", marshal(t, report),
		`{"schema_version":1,"started_at":"2027-01-02T06:17:00Z","finished_at":"2027-01-02T06:17:00Z","status":"UNKNOWN",`+
			`"results":[{"target":{"engine":"","id":"t"},"status":"UNKNOWN",`+
			`"error":{"kind":"network","message":"504 Gateway Timeout","hint":"Try again."},"resources":[]}]}`)
}
