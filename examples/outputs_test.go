package examples_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func (s shell) holds(t *testing.T, file, want string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, file))
	must(t, err)
	if !strings.Contains(string(data), want) || strings.Contains(string(data), canary) {
		t.Errorf("%s lacks %q or has the secret:\n%s", file, want, data)
	}
}

func TestSeveralOutputs(t *testing.T) {
	t.Parallel()
	sh, server := newAccount(t)
	addQueue(server, "orders", "").DeleteResource("Queue")

	sh.run(t, 1, "driftscan scan --all-stacks --output html=missing/a.html").logs("the folder missing does not exist")
	sh.run(t, 1, "driftscan scan --all-stacks --format json --output github=-").logs("goes to stdout too")
	if calls := server.Calls(""); len(calls) > 0 {
		t.Errorf("the scan started in spite of a bad output: %v", calls)
	}

	sh.run(t, 2, "driftscan scan --all-stacks -q --output json=r.json --output jsonl=r.jsonl --output html=r.html").prints("DRIFTED: 1 resource")
	sh.holds(t, "r.jsonl", "\n"+`{"type":"summary"`)
	sh.holds(t, "r.html", `"address":"Queue"`)

	sh.run(t, 1, "driftscan report r.json --output html=r.json").logs("being read")
	sh.run(t, 1, "driftscan report . --output sarif=r.json").logs("being read")
	sh.run(t, 2, "driftscan report r.json --output junit=r.xml --output text=- --output github=-").prints("DRIFTED: 1 resource", "title=Queue was deleted")
	sh.holds(t, "r.xml", `failures="1"`)
	sh.run(t, 2, "driftscan report r.json --output json=/dev/stdout").reports(drift.Counts{Deleted: 1})

	if _, err := os.Stat("/dev/full"); err == nil {
		sh.run(t, 3, "driftscan report r.json --output html=/dev/full --output prometheus=r.prom").prints("DRIFTED").logs("no space left")
		sh.holds(t, "r.prom", "driftscan_scan_drifted 1")
	}
}

func TestOutputsPointAtTheCode(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, twoThings)
	root.Cloud.Set("web", testenv.Attrs{"size": 2, "secret": canary})
	sh := shell{t.TempDir(), shellIn(root).env}
	sh.run(t, 2, "driftscan scan --format github --output sarif=r.sarif", root.Dir).prints("file=main.tf,line=2::fake_thing.web was modified")
	sh.holds(t, "r.sarif", `"uri": "main.tf"`)
}
