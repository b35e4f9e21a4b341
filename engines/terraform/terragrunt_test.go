package terraform_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

const includeParent = "include \"root\" {\n  path = find_in_parent_folders()\n}\n"

func terragruntApply(t *testing.T, estate *testenv.Root, units ...string) {
	t.Helper()
	for _, name := range units {
		unit := estate.Sub(name)
		unit.Binary, unit.DataDir = testenv.Need(t, sandbox.Terragrunt), ""
		unit.Run("run", "--non-interactive", "--no-auto-provider-cache-dir", "--tf-path", estate.Binary, "--", "apply", "-auto-approve")
		check(t, os.RemoveAll(filepath.Join(unit.Dir, ".terragrunt-cache")))
	}
}

func TestTerragruntUnitsWithADependency(t *testing.T) {
	t.Parallel()
	hooks := t.TempDir()
	hook := func(kind string) string {
		return fmt.Sprintf("%s_hook \"h\" {\n commands = [\"plan\"]\n execute = [\"touch\", %q]\n}\n", kind, filepath.Join(hooks, kind))
	}
	estate := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"live/terragrunt.hcl": `remote_state {
			backend = "local"
			config  = { path = "${get_repo_root()}/states/${path_relative_to_include()}.tfstate" }
		}`,
		"modules/base/main.tf": testenv.RequireFake + backendBlock("local") + thing("base") + `
			output "id" { value = fake_thing.base.id }
			output "word" {
				value     = "canary-from-a-dependency"
				sensitive = true
			}`,
		"modules/app/main.tf": testenv.RequireFake + backendBlock("local") + thing("app", "note = var.base-id") + counted("more", "var.n") + `
			variable "base-id" {}
			variable "n" {}
			variable "word" {}
			variable "phrase" { sensitive = true }`,
		"live/base/terragrunt.hcl": includeParent + `terraform { source = "${get_repo_root()}/modules//base" }`,
		"live/app/terragrunt.hcl": includeParent + `
			dependency "base" {
				config_path  = "${get_env("CHECKOUT")}/live/base"
				mock_outputs = { id = "mock", word = "mock" }
			}
			dependency "off" {
				config_path  = "../base"
				enabled      = false
				mock_outputs = { n = 1 }
			}
			inputs = { base-id = dependency.base.outputs.id, word = dependency.base.outputs.word, phrase = "canary-in-the-inputs", n = 5 }
			terraform {
				source = "../../modules/app"
				extra_arguments "n" {
					commands  = ["plan", "apply"]
					arguments = ["-var", "n=${dependency.off.outputs.n}"]
				}
				extra_arguments "narrow" {
					commands  = ["plan"]
					arguments = ["-refresh=false"]
				}
			` + hook("before") + hook("after") + "}",
	})
	estate.Commit("main")
	estate.Env["CHECKOUT"] = estate.Dir
	terragruntApply(t, estate, "live/base", "live/app")
	estate.Cloud.Set("app", testenv.Attrs{"note": "canary-from-a-dependency", "tags": map[string]string{"a": "canary-in-the-inputs"}})
	ranHooks := func() (names []string) {
		entries, err := os.ReadDir(hooks)
		check(t, err)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}

	results := scan(t, estate, terraform.Options{})
	same(t, "ids", idsOf(results), []string{"live/app", "live/base"})
	expect(t, results[0], noError, outcomes{"fake_thing.app": modified, "fake_thing.more[0]": inSync})
	expect(t, results[1], noError, outcomes{"fake_thing.base": inSync})
	same(t, "hooks that ran", ranHooks(), nil)

	mistyped := scan(t, estate, terraform.Options{Targets: []string{"fake_thing.base", "fake_thing.typo"}})
	same(t, "ids", idsOf(mistyped), []string{"fake_thing.typo", "live/app", "live/base"})
	expectRefusal(t, mistyped[0], drift.ErrNotFound, "no root declares the target fake_thing.typo")

	hooked := scanOnce(t, estate, terraform.Options{Include: []string{"live/app"}, TerragruntHooks: true})
	mentions(t, hooked.log, "planned through the provider host")
	same(t, "a step took the plain route", strings.Contains(hooked.log, "plain route"), false)
	same(t, "hooks that ran", ranHooks(), []string{"before"})

	check(t, os.Remove(filepath.Join(estate.Dir, "states", "base.tfstate")))
	estate.Write(testenv.Files{"live/broken/terragrunt.hcl": includeParent + `inputs = { a = nonsense("canary-in-code") }`})
	results = scan(t, estate, terraform.Options{})
	expectRefusal(t, results[0], drift.ErrNoState, "the dependency base has no outputs")
	expectRefusal(t, results[1], drift.ErrNoState, "has no state")
	expectRefusal(t, results[2], drift.ErrConfiguration, "Call to unknown function (terragrunt.hcl:4)")
	same(t, "the mode of a root that failed early", results[2].Mode, drift.ModeRefresh)
}

func TestTerragruntPathsIntoTheCheckoutLeadToTheCopy(t *testing.T) {
	t.Parallel()
	estate := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"base/terragrunt.hcl": "", "base/main.tf": testenv.RequireFake + thing("a") + `output "id" { value = fake_thing.a.id }`,
	})
	base := estate.Sub("base")
	base.Init()
	base.Apply()
	link := filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink(estate.Dir, link))
	estate.Write(testenv.Files{
		"app/main.tf": testenv.RequireFake + thing("a"), "app/terraform.tfstate": contentsOf(t, base.Dir, "terraform.tfstate"),
		"hook.hcl":   fmt.Sprintf("terraform {\n before_hook \"h\" {\n commands = [\"plan\"]\n execute = [\"touch\", \"%s/ran\"]\n}\n}", estate.Dir),
		"shared.hcl": `dependency "base" { config_path = "base" }`,
		"app/terragrunt.hcl": fmt.Sprintf(`
			include "hook" { path = "%[2]s/hook.hcl" }
			locals {
				top    = %[1]q
				shared = read_terragrunt_config("%[1]s/shared.hcl")
			}
			dependency "base" { config_path = "${local.top}/base" }
			inputs = { a = dependency.base.outputs.id, b = local.shared.dependency.base.outputs.id }`, estate.Dir, link),
	})
	estate.Commit("main")
	expect(t, scan(t, estate, terraform.Options{Include: []string{"app"}})[0], noError, outcomes{"fake_thing.a": inSync})
}

func TestTerragruntEvaluatesEachWorkspace(t *testing.T) {
	t.Parallel()
	estate := testenv.NewRoot(t, sandbox.Tofu, testenv.Files{
		"main.tf": testenv.RequireFake + backendBlock("local") + "variable \"n\" {}\n" + counted("a", "var.n"),
		"terragrunt.hcl": `inputs = { n = get_env("TF_WORKSPACE", "") == "prod" ? 2 : 1 }
			remote_state {
				backend = "local"
				config  = { path = "${get_terragrunt_dir()}/state", workspace_dir = "${get_terragrunt_dir()}/states" }
			}`,
	})
	terragruntApply(t, estate, ".")
	estate.Write(testenv.Files{"states/prod/terraform.tfstate": contentsOf(t, estate.Dir, "state")})
	results := scan(t, estate, terraform.Options{})
	same(t, "ids", idsOf(results), []string{".", ".#prod"})
	expect(t, results[0], noError, outcomes{"fake_thing.a[0]": inSync})
	expect(t, results[1], noError, outcomes{"fake_thing.a[0]": inSync, "fake_thing.a[1]": "not_applied"})
}

func TestTerragruntBootstrapsNoBackend(t *testing.T) {
	t.Parallel()
	moto := testenv.Moto(t)
	bucket := newStateBucket(t, moto, "there")
	const include = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n"
	estate := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"root.hcl": `remote_state {
			backend  = "s3"
			generate = { path = "backend.tf", if_exists = "overwrite" }
			config = {
				bucket = path_relative_to_include(), key = "state", region = "us-east-1", use_path_style = true, use_lockfile = true
				skip_credentials_validation = true, skip_metadata_api_check = true, skip_requesting_account_id = true
			}
		}`,
		"there/terragrunt.hcl": include, "there/main.tf": testenv.RequireFake + thing("a"),
		"missing/terragrunt.hcl": include, "missing/main.tf": "",
		"needy/terragrunt.hcl": include + "dependency \"d\" {\n  config_path = \"../missing\"\n}\ninputs = { a = dependency.d.outputs.a }", "needy/main.tf": "",
	})
	sandbox.SendAWSTo(estate.Env, bucket.url)
	terragruntApply(t, estate, "there")
	mentions(t, bucket.takeWrites(), "PUT /there/state")

	estate.Env["TG_BACKEND_BOOTSTRAP"] = "true"
	results := scan(t, estate, terraform.Options{})
	same(t, "failed", []bool{results[0].Failed(), results[1].Failed()}, []bool{true, true})
	mentions(t, results[1].Error, "dependency missing: init")
	expect(t, results[2], noError, outcomes{"fake_thing.a": inSync})
	same(t, "writes", bucket.takeWrites(), nil)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodHead, moto+"/missing", nil)
	check(t, err)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	check(t, response.Body.Close())
	same(t, "the missing bucket", response.StatusCode, http.StatusNotFound)
}
