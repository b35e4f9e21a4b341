package terraform_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// scan itself fails on any copy of the canary. These tests put it in harm's way.

func TestNoSecretLeaves(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		code := `
variable "hidden" { sensitive = true }
resource "terraform_data" "copy" { input = var.hidden }
resource "fake_thing" "named" { name = "${var.hidden}-id" }
resource "fake_thing" "keyed" {
  for_each = toset([nonsensitive(var.hidden)])
  name     = "keyed"
}
output "o" {
  value     = "canary-output"
  sensitive = true
}
` + thing("schema", `secret = "canary-schema"`) + thing("list", `items = ["a", sensitive("canary-element")]`) +
			thing("copy", "description = terraform_data.copy.output") + thing("echo") + thing("broken", `secret = "canary-broken"`)
		root := testenv.NewRoot(t, binary, testenv.Files{
			"versions.tf": testenv.RequireFake, "main.tf": code + thing("late", `note = "canary-late"`),
			"terraform.tfvars": `hidden = "canary-variable"`,
		})
		root.Env["SERVICE_TOKEN"] = "canary-environment"
		root.Init()
		root.Apply()
		root.Write(testenv.Files{"main.tf": code + thing("late", `note = sensitive("canary-late")`)})
		for name, attrs := range map[string]testenv.Attrs{
			"schema": {"secret": "canary-rotated"}, "list": {"items": []string{"x", "y", "a", "canary-element"}},
			"copy": {"description": "other"}, "late": {"note": "canary-newer"}, "keyed": {"size": 1},
			"echo": {"size": 7, "tags": testenv.Attrs{
				"a": "canary-schema", "b": "canary-rotated", "c": "canary-late", "d": "canary-output",
				"e": "canary-environment", "f": "canary-newer", "canary-element": "g",
			}},
		} {
			root.Cloud.Set(name, attrs)
		}
		root.Cloud.Delete("canary-variable-id")
		root.Cloud.Fail("broken", "Cannot use canary-broken or canary-variable", "The reply was canary-unknown.")
		result := scanOne(t, root, terraform.Options{})
		expect(t, result, drift.ErrRead, outcomes{
			"terraform_data.copy": "unsupported", "fake_thing.named": deleted, `fake_thing.keyed["(withheld)"]`: modified,
			"fake_thing.schema": modified, "fake_thing.list": modified, "fake_thing.copy": modified, "fake_thing.late": modified,
			"fake_thing.echo": modified, "fake_thing.broken": "read_failed",
		})
		same(t, "the list", changes(recordOf(t, result, "fake_thing.list").Differences), []string{"items: (withheld) -> (withheld)"})
		mentions(t, changes(recordOf(t, result, "fake_thing.echo").Differences), "size: null -> 7")
	})
}

func TestErrorsQuoteNoCode(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	root.Write(testenv.Files{"main.tf": thing("a", `throttling = "canary-in-the-code"`)})
	result := scanOne(t, root, terraform.Options{})
	expect(t, result, drift.ErrConfiguration, outcomes{"fake_thing.a": "not_reached"})
	mentions(t, result.Error, `Unsupported argument: "throttling" (main.tf:3)`)

	root.Write(testenv.Files{"main.tf": backendBlock("local", `nonsense = "canary-in-the-backend"`)})
	expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrConfiguration, `no setting "nonsense"`)
	check(t, os.Remove(filepath.Join(root.Dir, "terraform.tfstate")))
	expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrConfiguration, `init: Unsupported argument: "nonsense"`)
}

func TestEphemeralResourcesHaveNoRecord(t *testing.T) {
	t.Parallel()
	for _, binary := range []sandbox.Tool{sandbox.Terraform, sandbox.Tofu} {
		t.Run(binary.Name, func(t *testing.T) {
			t.Parallel()
			root := testenv.Applied(t, binary, `ephemeral "fake_token" "t" { name = "canary-token" }`+"\n"+
				thing("a", "secret_wo = ephemeral.fake_token.t.value")+thing("b"))
			root.Cloud.Set("a", testenv.Attrs{"size": 1})
			expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": modified, "fake_thing.b": inSync})
		})
	}
}
