package terraform_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/jsontree"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestMissingStateIsAnError(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		const code = `resource "terraform_data" "a" {}`
		root := testenv.NewRoot(t, binary, testenv.Files{
			"absent/main.tf": code + "\nterraform {\n  backend \"local\" { path = \"typo/state\" }\n}",
			"blank/main.tf":  code, "blank/terraform.tfstate": "",
			"destroyed/main.tf": code, "destroyed/terraform.tfstate": `{"version":4,"terraform_version":"1.5.7","serial":3,"lineage":"old","resources":[]}`,
			"truncated/main.tf": code, "truncated/terraform.tfstate": `{"version":4,"resources":[{"a":"canary-in-the-state`,
		})
		results := scan(t, root, terraform.Options{})
		expectRefusal(t, results[0], drift.ErrNoState, `workspace "default" has no state`)
		expectRefusal(t, results[1], drift.ErrNoState, `workspace "default" has no state`)
		expectRefusal(t, results[2], drift.ErrNoState, "manages no resources")
		expectRefusal(t, results[3], drift.ErrConfiguration, "state")
		same(t, "the absent state", results[0].State, nil)
		same(t, "the destroyed state", results[2].State, &drift.State{Lineage: "old", Serial: 3, Digest: "objects1:4f53cda18c2baa0c0354bb5f9a3ecbe5"})

		allowed := scanOne(t, root.Sub("blank"), terraform.Options{AllowEmptyState: true})
		expect(t, allowed, noError, outcomes{"terraform_data.a": "not_applied"})
		same(t, "verdict", allowed.Status(), drift.VerdictNotChecked)
	})
}

func TestFolderWithoutCodeIsAnError(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"terraform.tfstate": "{}"})
	expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrNotFound, "no Terraform root")
}

func TestEverythingDeletedIsReportedWithAHint(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a")+thing("b"))
	root.Env["FAKE_CLOUD_DIR"] = t.TempDir()
	result := scanOne(t, root, terraform.Options{})
	expect(t, result, noError, outcomes{"fake_thing.a": deleted, "fake_thing.b": deleted})
	mentions(t, result.Notes, "wrong account or region")
}

func TestFailedPlanKeepsItsDrift(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		code := thing("broken") + thing("dependent", "note = fake_thing.broken.id") + thing("changed") + thing("gone") + thing("clean")
		root := testenv.Applied(t, binary, code+thing("orphan"))
		root.Write(testenv.Files{"main.tf": code})
		root.Cloud.Fail("broken", "Read failed", "AccessDenied for canary-in-the-detail")
		root.Cloud.Fail("orphan", "Read failed", "It is unwell.")
		root.Cloud.Set("changed", testenv.Attrs{"size": 2})
		root.Cloud.Delete("gone")
		result := scanOne(t, root, terraform.Options{})
		expect(t, result, drift.ErrPermission, outcomes{
			"fake_thing.broken": "read_failed", "fake_thing.orphan": "read_failed", "fake_thing.dependent": "not_reached",
			"fake_thing.changed": modified, "fake_thing.gone": deleted, "fake_thing.clean": inSync,
		})
		same(t, "verdict", result.Status(), drift.VerdictDrifted)
		same(t, "differences", changes(recordOf(t, result, "fake_thing.changed").Differences), []string{"size: null -> 2"})
		mentions(t, result.Error, "fake_thing.broken: Read failed: AccessDenied (main.tf:1)")
	})
}

func TestFailedReadOutsideTheCodeIsAFailedRead(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a")+thing("orphan"))
	root.Write(testenv.Files{"main.tf": thing("a")})
	root.Cloud.Fail("orphan", "Read failed", "It is unwell.")
	expect(t, scanOne(t, root, terraform.Options{}), drift.ErrRead, outcomes{"fake_thing.a": inSync, "fake_thing.orphan": "read_failed"})
}

func TestBrokenProviderNeverLooksClean(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	root.Cloud.Crash("a")
	expect(t, scanOne(t, root, terraform.Options{}), drift.ErrInternal, outcomes{"fake_thing.a": "read_failed"})
	root.Cloud.Fail(testenv.Configure, "No valid credential sources found", "")
	expect(t, scanOne(t, root, terraform.Options{}), drift.ErrCredentials, outcomes{"fake_thing.a": "not_reached"})
}

func TestReadThatWarnsIsNotTrusted(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		code := counted("warns", "2") + thing("old", `legacy = "x"`) + thing("risky", `risky = "x"`)
		root := testenv.Applied(t, binary, code+thing("orphan")+thing("lost"))
		root.Write(testenv.Files{"main.tf": code})
		root.Cloud.Warn("warns0", "Could not refresh", "Keeping the old values.")
		root.Cloud.Warn("warns1", "Could not refresh", "Keeping the old values.")
		root.Cloud.Warn("orphan", "Could not look", "Keeping the old values.")
		root.Cloud.Delete("lost")
		result := scanOne(t, root, terraform.Options{})
		expect(t, result, drift.ErrRead, outcomes{
			"fake_thing.warns[0]": "read_failed", "fake_thing.warns[1]": "read_failed", "fake_thing.orphan": "read_failed",
			"fake_thing.lost": deleted, "fake_thing.old": inSync, "fake_thing.risky": inSync,
		})
		mentions(t, recordOf(t, result, "fake_thing.warns[1]").Notes, "Could not refresh")
	})
}

func TestTypesThatReadNothingAreNotChecked(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, `
resource "random_pet" "a" {}
resource "terraform_data" "a" {}
resource "local_file" "a" {
  for_each = toset(["edited", "chmod"])
  filename = each.key
  content  = "text"
}
`+thing("write_only", `secret_wo = "one"`))
	root.Write(testenv.Files{"edited": "other text"})
	check(t, os.Chmod(filepath.Join(root.Dir, "chmod"), 0o600))
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{
		"random_pet.a": "unsupported", "terraform_data.a": "unsupported",
		// These are the providers' own views.
		`local_file.a["edited"]`: deleted, `local_file.a["chmod"]`: inSync, "fake_thing.write_only": inSync,
	})
}

// editState changes the instances of each resource in a local state, by name.
func editState(t *testing.T, root *testenv.Root, edit func(name string, instances []any) []any) {
	t.Helper()
	state, _ := jsontree.Object(contentsOf(t, root.Dir, "terraform.tfstate"))
	for _, entry := range state["resources"].([]any) {
		resource := entry.(map[string]any)
		resource["instances"] = edit(resource["name"].(string), resource["instances"].([]any))
	}
	root.Write(testenv.Files{"terraform.tfstate": asJSON(state)})
}

func TestDeposedIsNotCheckedAndTaintedDrifts(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.Applied(t, binary, thing("replaced")+thing("tainted"))
		editState(t, root, func(name string, instances []any) []any {
			current := instances[0].(map[string]any)
			if name == "tainted" {
				current["status"] = "tainted"
				return instances
			}
			return append(instances, map[string]any{"deposed": "0badc0de", "schema_version": 0, "attributes": testenv.Attrs{"id": "old", "name": "old"}})
		})
		root.Cloud.Create("old", testenv.Attrs{"size": 1})
		root.Cloud.Set("tainted", testenv.Attrs{"size": 1})
		result := scanOne(t, root, terraform.Options{})
		expect(t, result, noError, outcomes{
			"fake_thing.replaced": inSync, "fake_thing.replaced (deposed 0badc0de)": "deposed", "fake_thing.tainted": modified,
		})
		mentions(t, recordOf(t, result, "fake_thing.tainted").Notes, "tainted")
	})
}

func TestUnappliedCodeAndImportsAreNotChecked(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, counted("grown", "1"))
	root.Write(testenv.Files{"main.tf": counted("grown", "2") + thing("new") + thing("imported") +
		"import {\n  to = fake_thing.imported\n  id = \"missing\"\n}\n"})
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{
		"fake_thing.grown[0]": inSync, "fake_thing.grown[1]": "not_applied", "fake_thing.new": "not_applied", "fake_thing.imported": "not_applied",
	})
}

func TestResourceThatThePlanDropsIsNotChecked(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a")+thing("b"))
	// Terraform gives this warning only for a provider that breaks the protocol.
	warning := asJSON(map[string]any{"type": "diagnostic", "diagnostic": map[string]string{
		"severity": "warning", "summary": "Failed to decode resource from state",
		"detail": `Error decoding "fake_thing.a" from prior state: unsupported attribute "x"`,
	}})
	binary := wrapped(t, root, `[ "$1" = plan ] && printf '%s\n' '`+warning+`'`)
	expect(t, scanOne(t, root, terraform.Options{Binary: binary}), drift.ErrRead, outcomes{"fake_thing.a": "read_failed", "fake_thing.b": inSync})
}

func TestPlanThatEndsBadlyIsAFailure(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("changed")+thing("gone")+thing("clean"))
	root.Cloud.Set("changed", testenv.Attrs{"size": 1})
	root.Cloud.Delete("gone")

	abort := wrapped(t, root, `[ "$1" = plan ] && { echo 'fatal error: canary-in-memory\n\ngoroutine 1 [running]:' >&2; exit 2; }`)
	expect(t, scanOne(t, root, terraform.Options{Binary: abort}), drift.ErrInternal,
		outcomes{"fake_thing.changed": "not_reached", "fake_thing.gone": "not_reached", "fake_thing.clean": "not_reached"})

	noShow := wrapped(t, root, `[ "$1" = show ] && { echo 'Error: Failed to marshal plan to json' >&2; exit 1; }`)
	expect(t, scanOne(t, root, terraform.Options{Binary: noShow}), drift.ErrConfiguration,
		outcomes{"fake_thing.changed": modified, "fake_thing.gone": deleted, "fake_thing.clean": inSync})
}

func TestWarningFromAnInstanceBeyondAComputedCountIsNotLost(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		code := func(count string) string {
			return thing("n") + counted("a", count) + "module \"m\" {\n  source = \"./m\"\n  count = " + count + "\n}\n"
		}
		root := testenv.NewRoot(t, binary, testenv.Files{
			"versions.tf": testenv.RequireFake, "m/main.tf": testenv.RequireFake + thing("inner"), "main.tf": code("1"),
		})
		root.Init()
		root.Apply()
		root.Write(testenv.Files{"main.tf": code("length(fake_thing.n.name) - 1")})
		root.Cloud.Warn("a0", "Could not refresh", "")
		root.Cloud.Warn("inner", "Could not look", "")
		expect(t, scanOne(t, root, terraform.Options{}), drift.ErrRead,
			outcomes{"fake_thing.n": inSync, "fake_thing.a[0]": "read_failed", "module.m[0].fake_thing.inner": "read_failed"})
	})
}
