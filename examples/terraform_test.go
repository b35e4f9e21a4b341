package examples_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

const twoThings = `
resource "fake_thing" "web" {
  name   = "web"
  size   = 1
  secret = "applied-` + canary + `"
}

resource "fake_thing" "db" {
  name = "db"
}
`

func shellIn(root *testenv.Root) shell { return shell{root.Dir, sandbox.Environ(root.Env)} }

func TestRoots(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, twoThings)
	_, server := newAccount(t)
	addQueue(server, "orders", "").DeleteResource("Queue")
	sh := shellIn(root).with(server.Env()...)
	before := testenv.HashTree(t, root.Dir)

	sh.run(t, 0, "driftscan scan").prints("IN_SYNC: no drift in 2 resources").logs("[1/1] ")
	sh.run(t, 0, "terraform-drift").prints("IN_SYNC: no drift in 2 resources")
	if calls := server.Calls(""); len(calls) > 0 {
		t.Errorf("CloudFormation was called unasked: %v", calls)
	}

	root.Cloud.Set("web", testenv.Attrs{"size": 2, "secret": canary})
	sh.run(t, 2, "driftscan scan --show-values --verbose --no-provider-host --parallelism 1").
		prints("~ size  1 -> 2", "~ secret  (withheld) -> (withheld)")
	sh.run(t, 2, "driftscan scan . --stack orders --format json").reports(drift.Counts{InSync: 1, Modified: 1, Deleted: 1})
	sh.run(t, 0, "driftscan scan --target fake_thing.db --strict --format json").reports(drift.Counts{InSync: 1, NotChecked: 1})
	sh.run(t, 1, "driftscan scan --workspace prdo").prints(`"prdo" does not exist`)
	sh.run(t, 1, "driftscan scan --binary no-such-program")
	sh.run(t, 1, "driftscan scan no-such-folder")

	root.Cloud.Fail("db", "AccessDenied", "not allowed")
	sh.run(t, 3, "terraform-drift -format json", root.Dir).reports(drift.Counts{Modified: 1, NotChecked: 1})
	if after := testenv.HashTree(t, root.Dir); after != before {
		t.Errorf("the checkout changed from\n%sto\n%s", before, after)
	}
}

func TestBackendAndVariables(t *testing.T) {
	t.Parallel()
	state := filepath.Join(t.TempDir(), "prod.tfstate")
	root := testenv.NewRoot(t, sandbox.Tofu, testenv.Files{
		"versions.tf": testenv.RequireFake,
		"prod.tfvars": `name = "web"`,
		"backend.hcl": `path = "` + state + `"`,
		"main.tf": `
terraform {
  backend "local" {}
}
variable "name" {}
resource "fake_thing" "web" { name = var.name }
`})
	root.Init("-backend-config=backend.hcl")
	root.Apply("-var-file=prod.tfvars")

	const scan = "driftscan scan --binary tofu --var-file prod.tfvars"
	sh := shellIn(root)
	sh.run(t, 0, scan+" --backend-config backend.hcl").prints("no drift in 1 resource")
	sh.run(t, 0, scan+" --backend-config", "path="+state).prints("no drift in 1 resource")
	sh.run(t, 1, scan).prints("[no_state]")
	sh.run(t, 0, scan+" --allow-empty-state").prints("NOT_CHECKED")
}

func TestProfileOutranksKeysInTheEnvironment(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": `
terraform {
  backend "s3" {
    bucket = "state"
    key    = "prod"
  }
}`})
	var calls atomic.Int32
	aws := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if signature := r.Header.Get("Authorization"); !strings.Contains(signature, "Credential=audit-key/") {
			t.Errorf("a call is signed with %q", signature)
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	defer aws.Close()
	profile := writeFile(t, "[profile audit]\naws_access_key_id = audit-key\naws_secret_access_key = "+canary)
	p := shellIn(root).with("AWS_ENDPOINT_URL="+aws.URL, "AWS_ENDPOINT_URL_STS="+aws.URL, "AWS_CONFIG_FILE="+profile).run(t, 1, "driftscan scan --profile audit")
	if calls.Load() == 0 {
		t.Errorf("the backend was not called by %s", p)
	}
}

func TestStoppingLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"driftscan scan", "terraform-drift"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			root := testenv.Applied(t, sandbox.Terraform, twoThings)
			root.Cloud.ClearCalls()
			root.Cloud.Hold("db")
			// A provider's socket cannot have a path as long as t.TempDir's.
			temp, err := os.MkdirTemp("", "t")
			must(t, err)
			defer os.RemoveAll(temp)

			p := shellIn(root).with("TMPDIR="+temp).command(t, line)
			must(t, p.Start())
			root.Cloud.AwaitRead("db")
			must(t, p.Process.Signal(syscall.SIGTERM))
			p.exits(1).prints("UNKNOWN", "[canceled]")
			testenv.AwaitExit(t, root.Cloud.Calls("read")[0].PID)
			if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
				t.Errorf("left behind: %v, %v", left, err)
			}
		})
	}
}
