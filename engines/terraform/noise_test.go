package terraform_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestPendingMovesAreNotDrift(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		const keyed = `
resource "fake_thing" "keyed" {
  for_each = { "a.b[0]" = 1, "q\"\\\n" = 2, "$${é}%%{" = 3 }
  name     = "keyed${each.value}"
}
`
		root := testenv.Applied(t, binary, keyed+thing("a")+thing("b")+thing("c")+thing("d"))
		code := keyed + thing("d", "count = 1")
		for _, name := range []string{"a", "b", "c"} {
			code += fmt.Sprintf("resource \"fake_thing\" \"%[1]s2\" { name = %[1]q }\nmoved {\n  from = fake_thing.%[1]s\n  to = fake_thing.%[1]s2\n}\n", name)
		}
		root.Write(testenv.Files{"main.tf": code})
		root.Cloud.Set("b", testenv.Attrs{"size": 1})
		root.Cloud.Delete("c")
		result := scanOne(t, root, terraform.Options{})
		expect(t, result, noError, outcomes{
			"fake_thing.a2": inSync, "fake_thing.b2": modified, "fake_thing.c2": deleted, "fake_thing.d[0]": inSync,
			`fake_thing.keyed["a.b[0]"]`: inSync, `fake_thing.keyed["q\"\\\n"]`: inSync, `fake_thing.keyed["$${é}%%{"]`: inSync,
		})
		mentions(t, recordOf(t, result, "fake_thing.a2").Notes, "move that is not applied")
	})
}

func TestOnlyRealChangesAreDrift(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("empty")+thing("zero")+thing("computed")+
		thing("set", `members = ["a", "b"]`)+thing("list", `items = ["a", "b"]`)+
		thing("ignored", `note = "a"`, "lifecycle { ignore_changes = [note] }")+
		thing("exact", "size = 9007199254740992")+thing("huge", "size = 1e400"))
	for name, attrs := range map[string]testenv.Attrs{
		"empty": {"tags": testenv.Attrs{}, "items": []string{}, "note": ""}, "zero": {"size": 0, "enabled": false},
		"computed": {"endpoint": "db"}, "set": {"members": []string{"b", "a"}}, "list": {"items": []string{"b", "a"}},
		"ignored": {"note": "b"}, "exact": {"size": 9007199254740993},
	} {
		root.Cloud.Set(name, attrs)
	}
	result := scanOne(t, root, terraform.Options{})
	expect(t, result, noError, outcomes{
		"fake_thing.empty": inSync, "fake_thing.set": inSync, "fake_thing.huge": inSync, "fake_thing.zero": modified,
		"fake_thing.computed": modified, "fake_thing.list": modified, "fake_thing.ignored": modified, "fake_thing.exact": modified,
	})
	same(t, "suppressed", changes(recordOf(t, result, "fake_thing.empty").Suppressed), []string{"items: null -> []", `note: null -> ""`, "tags: null -> {}"})
	same(t, "zeros", changes(recordOf(t, result, "fake_thing.zero").Differences), []string{"enabled: null -> false", "size: null -> 0"})
	same(t, "numbers", changes(recordOf(t, result, "fake_thing.exact").Differences), []string{"size: 9007199254740992 -> 9007199254740993"})
}

func TestDriftIsMeasuredAgainstTheState(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a", "size = 1"))
	root.Cloud.Set("a", testenv.Attrs{"size": 2})
	root.Apply("-refresh-only")
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync})
}

func TestOutputsDataSourcesAndConditionsAreNotDrift(t *testing.T) {
	t.Parallel()
	const lookUp = "data \"fake_thing\" \"d\" { name = \"outside\" }\noutput \"o\" { value = data.fake_thing.d.size }\n"
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": testenv.RequireFake + lookUp + thing("a", `lifecycle {
    postcondition {
      condition     = data.fake_thing.d.size == 1 && self.id != ""
      error_message = "It grew."
    }
  }`) + thing("b")})
	root.Cloud.Create("outside", testenv.Attrs{"size": 1})
	root.Init()
	root.Apply()
	root.Cloud.Set("outside", testenv.Attrs{"size": 2})
	state := strings.Replace(contentsOf(t, root.Dir, "terraform.tfstate"), `"terraform_version": "1.`, `"terraform_version": "9.`, 1)
	root.Write(testenv.Files{"terraform.tfstate": state})
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync, "fake_thing.b": inSync})

	root.Cloud.Delete("outside")
	expect(t, scanOne(t, root, terraform.Options{}), drift.ErrRead, outcomes{"fake_thing.a": "not_reached", "fake_thing.b": inSync})
}

func TestCodeThatUsesAMissingInstanceIsStillScanned(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		code := counted("a", "1") + thing("user", "note = fake_thing.a[0].id") + thing("unrelated") + `output "o" { value = fake_thing.a[0].id }` + "\n"
		root := testenv.Applied(t, binary, code+counted("late", "1"))
		root.Write(testenv.Files{"main.tf": code + thing("new") + counted("late", `fake_thing.new.name == "new" ? 1 : 0`)})
		root.Cloud.Delete("a0")
		root.Cloud.Set("unrelated", testenv.Attrs{"size": 1})
		root.Cloud.Set("late0", testenv.Attrs{"size": 1})
		expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{
			"fake_thing.a[0]": deleted, "fake_thing.user": inSync, "fake_thing.unrelated": modified,
			"fake_thing.late[0]": modified, "fake_thing.new": "not_applied",
		})
	})
}

func TestResourcesDroppedFromTheCodeStillDrift(t *testing.T) {
	t.Parallel()
	call := func(count string) string { return "module \"m\" {\n  source = \"./m\"\n  count = " + count + "\n}\n" }
	const alias = "provider \"fake\" { alias = \"other\" }\n"
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"versions.tf": testenv.RequireFake, "m/main.tf": testenv.RequireFake + thing("inner"), "alias.tf": alias,
		"main.tf": counted("a", "2") + thing("dropped", "provider = fake.other") + thing("removed") + call("1"),
	})
	root.Init()
	root.Apply()
	root.Write(testenv.Files{"main.tf": counted("a", "1") + call("0") + "removed {\n  from = fake_thing.removed\n  lifecycle { destroy = false }\n}\n"})
	for _, name := range []string{"a1", "dropped", "removed", "inner"} {
		root.Cloud.Set(name, testenv.Attrs{"size": 1})
	}
	result := scanOne(t, root, terraform.Options{})
	expect(t, result, noError, outcomes{
		"fake_thing.a[0]": inSync, "fake_thing.a[1]": modified, "fake_thing.dropped": modified,
		"fake_thing.removed": modified, "module.m[0].fake_thing.inner": modified,
	})
	for _, r := range result.Resources {
		same(t, r.Address+" is marked", slices.Contains(r.Notes, "not in the configuration"), r.Status == drift.Modified)
	}

	root.Write(testenv.Files{"alias.tf": ""})
	result = scanOne(t, root, terraform.Options{})
	mentions(t, result.Error, "Provider configuration not present")
	same(t, "counts", result.Counts(), drift.Counts{NotChecked: 5})
}

func TestApplyDuringTheScanIsNotDrift(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a", "size = 1"))
	root.Cloud.ClearCalls()
	release := root.Cloud.Hold("a")
	var retried *drift.Error
	scanner := drift.Scanner{
		Engines: []drift.Engine{newEngine(t, root, terraform.Options{})}, RetryDelay: time.Millisecond,
		Progress: func(e drift.Event) {
			if e.Kind == drift.Retrying {
				retried = e.Error
			}
		},
	}
	done := inBackground(t.Context(), scanner)
	root.Cloud.AwaitRead("a")
	root.Write(testenv.Files{"main.tf": thing("a", "size = 2")})
	root.Apply("-refresh=false")
	release()
	expect(t, (<-done).Results[0], noError, outcomes{"fake_thing.a": inSync})
	mentions(t, retried, "the state changed during the scan")
}

func inBackground(ctx context.Context, scanner drift.Scanner) <-chan *drift.Report {
	done := make(chan *drift.Report, 1)
	go func() {
		report, _ := scanner.Scan(ctx) // the report holds the error
		done <- report
	}()
	return done
}
