package testenv_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

const oneThing = `resource "fake_thing" "a" { name = "a" }`

const everyAttribute = `
resource "fake_thing" "a" {
  name    = "a/b"
  size    = 9007199254740993
  enabled = false
  tags    = {}
  items   = ["y", "x"]
  members = ["y", "x"]
  secret  = "hunter22"
  legacy  = "old"
  risky   = "yes"
  rule {
    from_port   = 443
    cidr_blocks = ["10.0.0.0/8"]
  }
}
resource "fake_label" "b" {
  name     = "b"
  thing_id = fake_thing.a.id
}`

func refresh(r *testenv.Root) (string, error) {
	return r.Try("plan", "-refresh-only", "-lock=false", "-no-color")
}

func wantText(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func wantRefresh(t *testing.T, r *testenv.Root, wants ...string) {
	t.Helper()
	out, err := refresh(r)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, out, wants...)
}

func wantFailure(t *testing.T, r *testenv.Root, wants ...string) {
	t.Helper()
	out, err := refresh(r)
	if err == nil {
		t.Fatalf("the plan succeeded:\n%s", out)
	}
	wantText(t, err.Error(), wants...)
}

func TestDrift(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		r := testenv.Applied(t, binary, everyAttribute)
		if got := r.Cloud.Get("a/b")["size"]; got != json.Number("9007199254740993") {
			t.Errorf("size = %v", got)
		}
		if got := r.Cloud.Writes(); len(got) != 2 {
			t.Errorf("apply wrote %v, want two objects", got)
		}
		if _, err := os.Stat(filepath.Join(r.Dir, ".terraform")); err == nil {
			t.Error("the data directory is inside the root")
		}
		r.Cloud.ClearCalls()
		wantRefresh(t, r, "No changes", "Risky setting", "Deprecated")
		if diff := cmp.Diff([]string{"a/b", "b"}, r.Cloud.Reads()); diff != "" {
			t.Errorf("reads (-want +got):\n%s", diff)
		}

		r.Cloud.Set("a/b", testenv.Attrs{"size": int64(1)<<53 + 3, "rule": []testenv.Attrs{{"from_port": 22}}})
		r.Cloud.Delete("b")
		wantRefresh(t, r, "= 22", "fake_label.b has been deleted")
		r.Apply("-refresh-only")
		wantText(t, r.Run("state", "pull"), "9007199254740995")
	})
}

func TestFaults(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		r := testenv.Applied(t, binary, oneThing)
		r.Cloud.Set("a", testenv.Attrs{"status": "stopped"})

		r.Cloud.FailTimes("a", 1, "Throttled", "Slow down.")
		wantFailure(t, r, "Throttled", "Slow down.")
		wantRefresh(t, r, `"running" -> "stopped"`)

		r.Cloud.Heal("a")
		r.Cloud.Warn(testenv.Everything, "Could not look", "")
		wantRefresh(t, r, "Could not look", "No changes")

		r.Cloud.Crash("a")
		wantFailure(t, r, "(*GRPCProvider).ReadResource") // The rest of the wording varies from run to run.

		r.Cloud.Fail(testenv.Configure, "No credentials", "")
		wantFailure(t, r, "No credentials")
	})
}

func TestHold(t *testing.T) {
	t.Parallel()
	r := testenv.Applied(t, sandbox.Terraform, oneThing)
	release := r.Cloud.Hold("a")
	done := make(chan string)
	go func() {
		out, _ := refresh(r)
		done <- out
	}()
	r.Cloud.AwaitRead("a")
	r.Cloud.Delete("a")
	release()
	wantText(t, <-done, "has been deleted")
}

func TestHangOutlivesTerraform(t *testing.T) {
	t.Parallel()
	r := testenv.Applied(t, sandbox.Terraform, oneThing)
	r.Cloud.Hang("a")
	cmd := r.Command("plan", "-lock=false")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pid := r.Cloud.AwaitHang("a")
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	testenv.AwaitExit(t, cmd.Process.Pid) // A zombie until the next line.
	_ = cmd.Wait()
	if !testenv.Alive(t, pid) {
		t.Fatal("the provider ended with terraform")
	}
	if err := os.RemoveAll(r.Cloud.Dir); err != nil {
		t.Fatal(err)
	}
	testenv.AwaitExit(t, pid)
}

func TestImportAndUpgrade(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		r := testenv.NewRoot(t, binary, testenv.Files{"versions.tf": testenv.RequireFake, "main.tf": oneThing})
		r.Cloud.Create("a", testenv.Attrs{"note": "found"})
		r.Init()
		r.Run("import", "fake_thing.a", "a")
		wantText(t, r.Run("state", "pull"), `"found"`)

		r.Write(testenv.Files{"versions.tf": testenv.RequireFakeV2})
		r.Init("-upgrade")
		r.Apply()
		wantText(t, strings.ReplaceAll(r.Run("state", "pull"), " ", ""), `"schema_version":1`)
		if calls := r.Cloud.Writes(); len(calls) != 1 || calls[0].Op != "update" || calls[0].Version != "2.0.0" {
			t.Errorf("writes = %v, want one update by 2.0.0", calls)
		}
	})
}

func TestNewerFeatures(t *testing.T) {
	t.Parallel()
	for _, binary := range []sandbox.Tool{sandbox.Terraform, sandbox.Tofu} {
		t.Run(binary.Name, func(t *testing.T) {
			r := testenv.Applied(t, binary, `
ephemeral "fake_token" "t" { name = "t" }
resource "fake_thing" "a" {
  name      = "a"
  note      = provider::fake::upper("quiet")
  secret_wo = ephemeral.fake_token.t.value
}
data "fake_thing" "a" { name = fake_thing.a.id }
output "note" { value = data.fake_thing.a.note }`)
			wantText(t, r.Run("output", "-raw", "note"), "QUIET")
			if len(r.Cloud.Calls("open")) == 0 {
				t.Error("the ephemeral resource was not opened")
			}
		})
	}
}
