package terraform_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

const lockFile = ".terraform.lock.hcl"

func backendBlock(kind string, lines ...string) string {
	return fmt.Sprintf("terraform {\n  backend %q {\n    %s\n  }\n}\n", kind, strings.Join(lines, "\n    "))
}

func TestWorkspacesAreChosenAndNeverCreated(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.NewRoot(t, binary, testenv.Files{"main.tf": testenv.RequireFake + thing("a")})
		root.DataDir = ""
		root.Init()
		root.Run("workspace", "new", "prod")
		root.Apply()

		results := scan(t, root, terraform.Options{Workspaces: []string{"prod", "prdo", "prod"}})
		expectRefusal(t, results[0], drift.ErrNotFound, `workspace "prdo" does not exist (found: default, prod)`)
		expect(t, results[1], noError, outcomes{"fake_thing.a": inSync})
		same(t, "target", results[1].Target, drift.Target{Engine: "terraform", ID: ".#prod", Labels: map[string]string{"workspace": "prod"}})
		if binary != sandbox.Terraform {
			return
		}
		expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync})
		unnamed := scanOne(t, root, terraform.Options{Workspaces: []string{"default"}})
		expectRefusal(t, unnamed, drift.ErrNoState, "default")
		mentions(t, unnamed.Notes, "prod is selected in this checkout")
		root.Env["TF_WORKSPACE"] = "prdo"
		expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrNotFound, "prdo")
	})
}

func TestLocalBackendIsNeverMigrated(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.Applied(t, binary, backendBlock("local")+thing("a"))
		state := contentsOf(t, root.Dir, "terraform.tfstate")
		root.Write(testenv.Files{"terraform.tfstate.d/prod/terraform.tfstate": state, "state/real.tfstate": state})
		for _, result := range scan(t, root, terraform.Options{Workspaces: []string{"default", "prod"}}) {
			expect(t, result, noError, outcomes{"fake_thing.a": inSync})
		}

		// init empties a state at the default path once it finds a copy in the backend.
		check(t, os.RemoveAll(filepath.Join(root.Dir, "terraform.tfstate.d")))
		result := scanOne(t, root, terraform.Options{BackendConfig: map[string]string{"path": "state/real.tfstate"}})
		expect(t, result, noError, outcomes{"fake_thing.a": inSync})
	})
}

func TestBackendConfigurationIsExplicit(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"main.tf": testenv.RequireFake + backendBlock("local") + thing("a"), "prod.hcl": "\ufeffpath = \"prod.tfstate\"\r\n",
	})
	root.DataDir = ""
	root.Init("-backend-config=path=prod.tfstate")
	root.Apply()
	expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrNoState, "no state")
	expect(t, scanOne(t, root, terraform.Options{BackendConfigFiles: []string{"prod.hcl"}}), noError, outcomes{"fake_thing.a": inSync})
	expectRefusal(t, scanOne(t, root, terraform.Options{BackendConfigFiles: []string{"prdo.hcl"}}), drift.ErrConfiguration, "prdo.hcl does not exist")
	expectRefusal(t, scanOne(t, root, terraform.Options{BackendConfig: map[string]string{"a b": "c"}}), drift.ErrConfiguration, "not the name of a backend setting")
}

func TestLockFileIsNeverWritten(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		repository := testenv.NewRoot(t, binary, testenv.Files{
			"modules/m/main.tf": testenv.RequireFake + thing("a"),
			"live/app/main.tf":  `module "m" { source = "../../modules/m" }`,
		})
		root := repository.Sub("live/app")
		root.Init()
		root.Apply()
		want, lock := outcomes{"module.m.fake_thing.a": inSync}, contentsOf(t, root.Dir, lockFile)

		root.Write(testenv.Files{lockFile: lock + "provider \"example.com/driftscan/unused\" {\n  version = \"1.0.0\"\n}\n"})
		result := scanOne(t, repository, terraform.Options{})
		expect(t, result, noError, want)
		same(t, "notes", result.Notes, nil)

		check(t, os.Remove(filepath.Join(root.Dir, lockFile)))
		result = scanOne(t, repository, terraform.Options{})
		expect(t, result, noError, want)
		mentions(t, result.Notes, "example.com/driftscan/fake is unpinned")

		head, _, _ := strings.Cut(lock, "h1:")
		root.Write(testenv.Files{lockFile: head + "h1:" + strings.Repeat("A", 43) + "=\",\n  ]\n}\n"})
		expectRefusal(t, scanOne(t, repository, terraform.Options{}), drift.ErrConfiguration, "checksums")
	})
}

func TestReadOnlyCheckoutIsScanned(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	for _, name := range []string{"terraform.tfstate", lockFile, "."} {
		check(t, os.Chmod(filepath.Join(root.Dir, name), 0o500))
	}
	t.Cleanup(func() { check(t, os.Chmod(root.Dir, 0o700)) })
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync})
}

func TestLockedStateIsScanned(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	root.Cloud.ClearCalls()
	release := root.Cloud.Hold("a")
	holder := root.Command("plan", "-input=false")
	check(t, holder.Start())
	root.Cloud.AwaitRead("a")
	root.Cloud.Heal("a")
	mentions(t, contentsOf(t, root.Dir, ".terraform.tfstate.lock.info"), "OperationTypePlan")
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync})
	release()
	check(t, holder.Wait())
}

func TestScanRunsTheCodesDataSources(t *testing.T) {
	t.Parallel()
	trace := filepath.Join(t.TempDir(), "ran")
	root := testenv.Applied(t, sandbox.Terraform, thing("a")+
		fmt.Sprintf("data \"local_command\" \"c\" {\n  command = \"touch\"\n  arguments = [%q]\n}\n", trace))
	check(t, os.Remove(trace))
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync})
	same(t, "the command's file", contentsOf(t, trace), "")
}

func TestRootsShareAColdPluginCache(t *testing.T) {
	t.Parallel()
	model := testenv.Applied(t, sandbox.Terraform, thing("a"))
	estate := testenv.NewRoot(t, sandbox.Terraform, nil)
	estate.Env["FAKE_CLOUD_DIR"], estate.Env["TF_PLUGIN_CACHE_DIR"] = model.Cloud.Dir, t.TempDir()
	const count = 6
	for i := range count {
		dir := filepath.Join(estate.Dir, strconv.Itoa(i))
		check(t, os.CopyFS(dir, os.DirFS(model.Dir)))
		if i%3 == 0 {
			check(t, os.Remove(filepath.Join(dir, lockFile)))
		}
	}
	results := scan(t, estate, terraform.Options{Concurrency: count})
	same(t, "results", len(results), count)
	for _, result := range results {
		expect(t, result, noError, outcomes{"fake_thing.a": inSync})
	}
}

func TestVariablesReachThePlanAndSteeringDoesNot(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"main.tf": testenv.RequireFake + "variable \"dir\" {}\nvariable \"n\" {}\nvariable \"m\" {}\nprovider \"fake\" { dir = var.dir }\n" +
			counted("a", "var.n + var.m"),
		"terraform.tfvars": "n = 1\n", "prod.tfvars": "\ufeffm = 1\r\n",
	})
	maps.Copy(root.Env, map[string]string{"TF_VAR_dir": t.TempDir(), "TF_VAR_n": "5", "TF_VAR_undeclared": "x"})
	root.Init()
	root.Apply("-var-file=prod.tfvars")
	maps.Copy(root.Env, map[string]string{
		"TF_CLI_ARGS": "-nonsense", "TF_CLI_ARGS_plan": "-target=fake_thing.none", "TF_REATTACH_PROVIDERS": "nonsense",
		"TF_LOG": "trace", "TF_LOG_PATH": filepath.Join(root.Dir, "log"), "TF_DATA_DIR": filepath.Join(root.Dir, "data"),
	})
	expect(t, scanOne(t, root, terraform.Options{VarFiles: []string{"prod.tfvars"}, Parallelism: 1}), noError,
		outcomes{"fake_thing.a[0]": inSync, "fake_thing.a[1]": inSync})

	result := scanOne(t, root, terraform.Options{})
	expect(t, result, drift.ErrConfiguration, outcomes{"fake_thing.a[0]": "not_reached", "fake_thing.a[1]": "not_reached"})
	mentions(t, result.Error, `No value for required variable: "m"`)
}

func TestLocalBackendAtAComputedPathIsNeverMigrated(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Tofu, `locals { path = "real.tfstate" }`+"\n"+backendBlock("local", "path = local.path")+thing("a"))
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync})
	root.Write(testenv.Files{"terraform.tfstate": contentsOf(t, root.Dir, "real.tfstate")})
	expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrConfiguration, "lies beside the local backend")
}

func TestLinkedRootFindsItsModules(t *testing.T) {
	t.Parallel()
	repository := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"modules/m/main.tf": testenv.RequireFake + thing("a"), "my $app [é]/main.tf": `module "m" { source = "../modules/m" }`,
		"scanned/README": "",
	})
	root, scanned := repository.Sub("my $app [é]"), repository.Sub("scanned")
	root.Init()
	root.Apply()
	check(t, os.Symlink(root.Dir, filepath.Join(scanned.Dir, "link")))
	expect(t, scanOne(t, scanned, terraform.Options{}), noError, outcomes{"module.m.fake_thing.a": inSync})
}
