package terraform_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

const differs = string(drift.ReasonDiffersFromCode)

func TestModeMustBeKnown(t *testing.T) {
	t.Parallel()
	_, err := terraform.New(nil, &terraform.Options{Mode: "apply"})
	mentions(t, err, `the mode "apply" is neither refresh nor plan`)
}

func TestModePlanComparesTheCode(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		kept := thing("same") + thing("drifted", "size = 1") + thing("gone") + thing("ignored", "size = 1", "lifecycle { ignore_changes = [size] }")
		root := testenv.Applied(t, binary, kept+thing("edited", "size = 1")+thing("renamed")+thing("dropped")+thing("waits")+thing("hidden")+thing("taken", "size = 1"))
		root.Cloud.Set("taken", testenv.Attrs{"size": 2})
		root.Apply("-refresh-only")
		root.Write(testenv.Files{"main.tf": kept + thing("edited", "size = 2") + thing("waits", "note = fake_thing.new.status") + thing("taken", "size = 1") +
			`resource "fake_thing" "renamed" { name = "other" }` + "\n" + `output "o" { value = 1 }` + "\n" +
			thing("new", `secret = "${"can"}ary-of-the-new"`) + counted("late", "length(fake_thing.same.status) > 0 ? 1 : 0") +
			thing("hidden", `secret = "${"can"}ary-planned"`, `note = "copy of ${"can"}ary-of-the-new"`, `tags = { a = sensitive("${"can"}ary") }`)})
		root.Cloud.Set("drifted", testenv.Attrs{"size": 2})
		root.Cloud.Set("ignored", testenv.Attrs{"size": 2})
		root.Cloud.Delete("gone")

		opts := terraform.Options{Mode: drift.ModePlan}
		result := scanOne(t, root, opts)
		expect(t, result, noError, outcomes{
			"fake_thing.same": inSync, "fake_thing.drifted": differs, "fake_thing.gone": deleted, "fake_thing.ignored": modified,
			"fake_thing.edited": differs, "fake_thing.renamed": differs, "fake_thing.dropped": differs, "fake_thing.waits": differs,
			"fake_thing.hidden": differs, "fake_thing.taken": differs, "fake_thing.new": "not_applied", "fake_thing.late[0]": "not_applied",
		})
		same(t, "the mode", result.Mode, drift.ModePlan)
		same(t, "ten resources and an output", result.Changes, 11)
		for name, want := range map[string]string{
			"drifted": "size: 1 -> 2", "edited": "size: 2 -> 1", "taken": "size: 1 -> 2", "renamed": `name: "other" -> "renamed"`,
			"waits": `note: "(known after apply)" -> null`, "dropped": "",
		} {
			same(t, name, strings.Join(changes(recordOf(t, result, "fake_thing."+name).Differences), "; "), want)
		}
		same(t, "secret differences", len(recordOf(t, result, "fake_thing.hidden").Differences), 3)
		mentions(t, recordOf(t, result, "fake_thing.renamed").Remedy.Revert, "replaces the resource")
		mentions(t, recordOf(t, result, "fake_thing.dropped").Remedy.Revert, "destroys the resource")
		same(t, "plans", strings.Count(scanOnce(t, root, opts).log, "command=plan"), 1)
	})
}

func TestModePlanTrustsNothingUnread(t *testing.T) {
	t.Parallel()
	code := func(size string) string {
		return thing("unread", "size = "+size) + thing("user", "size = fake_thing.unread.size") + thing("other", "size = "+size)
	}
	root := testenv.Applied(t, sandbox.Terraform, code("1"))
	root.Write(testenv.Files{"main.tf": code("2")})
	root.Cloud.Fail("unread", "Read failed", "The service is down.")
	eachRoute(t, func(t *testing.T, opts terraform.Options) {
		opts.Mode = drift.ModePlan
		result := scanOnce(t, root, opts).results[0]
		expect(t, result, drift.ErrRead, outcomes{"fake_thing.unread": "read_failed", "fake_thing.user": "not_reached", "fake_thing.other": differs})
		same(t, "changes", result.Changes, 1)
	})
}

func TestModePlanTakesNoNewMarkForAModification(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.Applied(t, binary, thing("a", `note = "plain"`))
		root.Write(testenv.Files{"main.tf": thing("a", `note = sensitive("plain")`)})
		result := scanOne(t, root, terraform.Options{Mode: drift.ModePlan})
		expect(t, result, noError, outcomes{"fake_thing.a": inSync})
		same(t, "changes", result.Changes, 1)
		mentions(t, result.Resources[0].Notes, "only what the state marks as sensitive")
	})
}

func TestModePlanFailsWithWhatItFound(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a", "size = 1"))
	root.Write(testenv.Files{"main.tf": thing("a", "size = 2") + `output "o" { value = tonumber(fake_thing.a.status) }`})
	result := scanOne(t, root, terraform.Options{Mode: drift.ModePlan})
	expect(t, result, drift.ErrConfiguration, outcomes{"fake_thing.a": differs})
	same(t, "changes", result.Changes, 1)
}

func TestModePlanCountsCreationsInAnEmptyState(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": testenv.RequireFake + thing("a")})
	root.Init()
	result := scanOne(t, root, terraform.Options{Mode: drift.ModePlan, AllowEmptyState: true})
	expect(t, result, noError, outcomes{"fake_thing.a": "not_applied"})
	same(t, "the verdict", result.Status(), drift.VerdictDrifted)
}
