package examples_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
	"github.com/driftscan/driftscan/report"
)

func TestHistoryOfARoot(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, twoThings)
	root.Write(testenv.Files{"driftscan.yaml": "history:\n  location: " + t.TempDir() + "\n  retention: 90d\n"})
	sh, state := shellIn(root), filepath.Join(root.Dir, "terraform.tfstate")
	applied, err := os.ReadFile(state)
	must(t, err)

	root.Cloud.Set("web", testenv.Attrs{"size": 2, "secret": canary})
	sh.run(t, 2, "driftscan scan --show-values").logs("History: 1 new, 0 changed, 0 ongoing")
	sh.run(t, 0, "driftscan scan --target fake_thing.db").logs("0 new, 0 changed, 1 ongoing")
	sh.run(t, 0, "driftscan history").prints("~ size  1 -> 2", "Open since 20")

	root.Apply("-refresh-only")
	sh.run(t, 0, "driftscan scan").logs("1 resolved")
	sh.run(t, 0, "driftscan history").prints("fake_thing.web: resolved", "the state has moved")

	must(t, os.WriteFile(state, applied, 0o600))
	sh.run(t, 2, "driftscan scan -q").logs("cannot be trusted", "the serial went back")
	root.Write(testenv.Files{"terraform.tfstate": strings.Replace(string(applied), `"name": "web",`, `"name": "gone",`, 1)})
	p := sh.command(t, "driftscan scan -q")
	_ = p.Run() // Whether the orphan counts as drift is beside the point.
	p.logs("its content changed")

	var runs []history.Run
	must(t, json.Unmarshal(sh.run(t, 0, "driftscan history --runs --format json").stdout.Bytes(), &runs))
	if len(runs) != 5 || runs[4].New != 1 || runs[2].Ended != 1 {
		t.Errorf("the runs are %+v", runs)
	}
}

func TestTwoAccountsShareAHistory(t *testing.T) {
	t.Parallel()
	line := "driftscan scan --all-stacks --history " + t.TempDir()
	sh, server := newAccount(t)
	addQueue(server, "orders", "").DeleteResource("Queue")
	undo := server.Fail(cfntest.Fault{Code: "AccessDenied"})
	sh.run(t, 1, line).logs("1 new")
	undo()
	sh.run(t, 2, line).logs("1 new", "1 resolved")

	other := cfntest.NewServer(&cfntest.Options{Account: "210987654321"})
	defer other.Close()
	addQueue(other, "orders", "")
	sh.with(other.Env()...).run(t, 0, line).logs("1 ongoing")
}

func TestHistoryOfSavedReports(t *testing.T) {
	t.Parallel()
	sh, _ := newAccount(t)
	for _, scan := range []struct {
		at, status, resource string
		code                 int
	}{
		{"2024-08-12T09:00:00Z", "IN_SYNC", "IN_SYNC", 0},
		{"2024-08-13T09:00:00Z", "DRIFTED", "DELETED", 2},
		{"2024-08-13T17:00:00Z", "IN_SYNC", "IN_SYNC", 0},
		{"2024-08-14T09:00:00Z", "DRIFTED", "DELETED", 2},
	} {
		sh.run(t, scan.code, "driftscan report --history past", writeFile(t, strings.NewReplacer("$T", scan.at, "$S", scan.status, "$R", scan.resource).Replace(
			`{"schema_version": 1, "started_at": "$T", "finished_at": "$T", "status": "$S", "results": [{"status": "$S",
			"target": {"engine": "cloudformation", "id": "orders"}, "resources": [{"address": "Queue", "type": "AWS::SQS::Queue", "status": "$R"}]}]}`)))
	}
	const ask = "driftscan history --history past"
	sh.run(t, 0, ask).prints("DRIFTED", "New since 2024-08-14 09:00 UTC").logs("As of 2024-08-14 09:00:00 UTC")
	sh.run(t, 0, ask+" --at", "13 August 2024").prints("Queue: resolved, after being seen from 2024-08-13 09:00 UTC")
	sh.run(t, 0, ask+" --format json --at", "Aug 13th, 2024 2pm").reports(drift.Counts{Deleted: 1})
	sh.run(t, 0, ask+" --format json --at 2024-08-12").reports(drift.Counts{InSync: 1})
	for _, format := range report.Formats() {
		sh.run(t, 0, ask+" --format "+format.Name).prints("orders")
	}
	if p := sh.run(t, 0, ask+" --runs --limit 2 --at 2024-08-13").prints("20240813T090000Z-0000000002"); strings.Count(p.stdout.String(), "\n") != 3 {
		t.Errorf("want a heading and two runs from %s", p)
	}
	sh.run(t, 0, ask+" --forget orders")
	sh.run(t, 0, ask).prints("Queue: dropped")

	for line, want := range map[string]string{
		"driftscan history":                "give --history",
		"driftscan history --history typo": "no run is recorded",
		ask + " --at 2024-08-01":           "the earliest is of 2024-08-12 09:00 UTC",
		ask + " --at 03/04/2024":           "is not a date that can be read in one way",
		ask + " --runs --format sarif":     "text or json",
		ask + " --limit 3":                 "--limit needs --runs",
		ask + " --forget nothing":          `no target "nothing"`,
	} {
		sh.run(t, 1, line).logs(want)
	}
}
