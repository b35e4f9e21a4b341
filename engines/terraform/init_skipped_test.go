package terraform_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func call(name, source string) string {
	return fmt.Sprintf("module %[1]q {\n  source = %[2]q\n  name = %[1]q\n}\n", name, source)
}

// leaf is a module whose plan changes with the spelling of its folder.
const leaf = testenv.RequireFake + `
variable "name" {}
resource "fake_thing" "a" {
  name = var.name
  note = path.module
}
`

func TestInitIsSkippedForLocalModules(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		top := testenv.NewRoot(t, binary, testenv.Files{
			"app/main.tf":          testenv.RequireFake + call("near", "./lib//leaf/") + call("far", "../shared"),
			"app/lib/leaf/main.tf": leaf,
			"shared/main.tf":       leaf + call("back", "./../app/lib/leaf"),
		})
		root := top.Sub("app")
		root.Init()
		root.Apply()

		module, err := config.Load(root.Dir)
		check(t, err)
		ours, _ := config.LocalModules(module)
		var theirs config.Manifest
		check(t, json.Unmarshal([]byte(contentsOf(t, root.DataDir, "modules", "modules.json")), &theirs))
		spell := func(m *config.Manifest) (lines []string) {
			for _, entry := range m.Modules {
				lines = append(lines, asJSON(entry))
			}
			slices.Sort(lines)
			return lines
		}
		same(t, "the list of modules", spell(ours), spell(&theirs))

		s := scanOnce(t, root, terraform.Options{Mode: drift.ModePlan})
		expect(t, s.results[0], noError, outcomes{
			"module.near.fake_thing.a": inSync, "module.far.fake_thing.a": inSync, "module.far.module.back.fake_thing.a": inSync,
		})
		s = scanOnce(t, root, terraform.Options{})
		same(t, "inits", strings.Count(s.log, "command=init"), 0)

		check(t, os.Remove(filepath.Join(root.Dir, lockFile))) // init then runs in a stand-in
		unpinned := scanOnce(t, root, terraform.Options{Mode: drift.ModePlan}).results[0]
		same(t, "the records without a lock file", asJSON(unpinned.Resources), asJSON(s.results[0].Resources))
	})
}

func TestInitRunsForALinkedModule(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": testenv.RequireFake + call("m", "./link"), "real/main.tf": leaf})
	check(t, os.Symlink("real", filepath.Join(root.Dir, "link")))
	root.Init()
	root.Apply()
	expect(t, scanOne(t, root, terraform.Options{Mode: drift.ModePlan}), noError, outcomes{"module.m.fake_thing.a": inSync})
}

func TestInitRunsForARootWithTests(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a", `risky = "x"`))
	root.Write(testenv.Files{"tests/a.tftest.hcl": "run \"setup\" {\n  module { source = \"./setup\" }\n}\n", "setup/main.tf": ""})
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync})
}

func TestInitRunsWhereNoPlanDoes(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": strings.Replace(testenv.RequireFake, `/fake", version = "1.0.0"`, `/absent"`, 1), lockFile: "\n"})
	expectRefusal(t, scanOne(t, root, terraform.Options{AllowEmptyState: true}), drift.ErrConfiguration, "driftscan/absent")
}

func TestWhatInitWouldRefuseIsRefused(t *testing.T) {
	t.Parallel()
	for words, code := range map[string]string{
		"Unsupported Terraform Core version": `terraform { required_version = "< 1.0" }`,
		"Unreadable module directory":        call("m", "./missing"),
		"Invalid registry module source":     "module \"m\" {\n  source = \"./lib\"\n  name = \"m\"\n  version = \"1.0\"\n}\n",
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			root := testenv.Applied(t, sandbox.Terraform, thing("a"))
			root.Write(testenv.Files{"more.tf": code, "lib/main.tf": leaf})
			expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrConfiguration, words)
		})
	}
}

func TestModulesInACircleAreLeftToInit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(call("a", "./")+call("b", "./")), 0o600))
	module, err := config.Load(dir)
	check(t, err)
	manifest, _ := config.LocalModules(module)
	same(t, "the list", manifest, nil)
}

func TestDevOverridesTakeThePlainRoute(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.Applied(t, binary, thing("a"))
		scanOnce(t, root, terraform.Options{}) // with the locked version in the cache
		path := root.Env["TF_CLI_CONFIG_FILE"]
		override := fmt.Sprintf("provider_installation {\n  dev_overrides {\n    \"example.com/driftscan/fake\" = %q\n  }", fakePackage(t, "2.0.0"))
		check(t, os.WriteFile(path, []byte(strings.Replace(contentsOf(t, path), "provider_installation {", override, 1)), 0o600))
		root.Cloud.Delete("a")
		s := scanOnce(t, root, terraform.Options{})
		expect(t, s.results[0], noError, outcomes{"fake_thing.a": deleted})
		mentions(t, s.log, `"taking the plain route" root=. why="dev_overrides`)
	})
}
