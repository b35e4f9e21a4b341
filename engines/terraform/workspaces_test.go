package terraform_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func idsOf(results []drift.Result) (ids []string) {
	for _, result := range results {
		ids = append(ids, result.Target.ID)
	}
	return ids
}

func selected(t *testing.T, engine *terraform.Engine, text string) drift.Engine {
	t.Helper()
	selector, err := drift.ParseSelector(text)
	check(t, err)
	return engine.Select(selector)
}

func scanWith(t *testing.T, engine drift.Engine) []drift.Result {
	t.Helper()
	report, err := (&drift.Scanner{Engines: []drift.Engine{engine}, Retries: -1}).Scan(t.Context())
	check(t, err)
	return report.Results
}

func TestEachWorkspaceGetsItsOwnSettings(t *testing.T) {
	t.Parallel()
	library := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": testenv.RequireFake + thing("a")})
	library.Commit("main")
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"main.tf": testenv.RequireFake + backendBlock("local", `workspace_dir = "states"`) + "variable \"n\" {}\n" + counted("extra", "var.n") +
			`module "m" { source = "git::file://` + library.Dir + `" }`,
		"envs/dev.tfvars": "n = 0", "envs/prod.tfvars": "n = 1",
	})
	root.Init()
	clouds := t.TempDir()
	for _, name := range []string{"dev", "prod"} {
		root.Env["FAKE_CLOUD_DIR"] = filepath.Join(clouds, name)
		check(t, os.Mkdir(root.Env["FAKE_CLOUD_DIR"], 0o700))
		root.Run("workspace", "new", name)
		root.Apply("-var-file=envs/" + name + ".tfvars")
	}
	check(t, os.Remove(filepath.Join(clouds, "prod", "objects", "a.json")))
	trace := filepath.Join(t.TempDir(), "trace")
	root.Env["FAKE_CLOUD_DIR"], root.Env["GIT_TRACE"] = filepath.Join(clouds, "{workspace}"), trace
	opts := terraform.Options{VarFiles: []string{"envs/{workspace}.tfvars"}}

	results := scan(t, root, opts)
	same(t, "ids", idsOf(results), []string{".#dev", ".#prod"})
	expect(t, results[0], noError, outcomes{"module.m.fake_thing.a": inSync})
	expect(t, results[1], noError, outcomes{"module.m.fake_thing.a": deleted, "fake_thing.extra[0]": inSync})
	same(t, "downloads in two scans", strings.Count(contentsOf(t, trace), "built-in: git clone"), 2)

	// Only prod has what the target names.
	opts.Targets = []string{"fake_thing.extra"}
	results = scan(t, root, opts)
	expect(t, results[0], noError, outcomes{"module.m.fake_thing.a": "not_targeted"})
	expect(t, results[1], noError, outcomes{"module.m.fake_thing.a": "not_targeted", "fake_thing.extra[0]": inSync})
	opts.Targets = []string{"fake_thing.extra[1]"}
	mentions(t, scan(t, root, opts)[1].Error, "matches nothing")
}

func TestLocalWorkspacesAreListedWithoutAProcess(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	state := contentsOf(t, root.Dir, "terraform.tfstate")
	root.Write(testenv.Files{"terraform.tfstate.d/prod/terraform.tfstate": state, "terraform.tfstate.d/new/.keep": ""})
	trace := filepath.Join(t.TempDir(), "trace")
	all := scanOnce(t, root, terraform.Options{Binary: wrapped(t, root, `echo "$1 $TF_WORKSPACE" >>'`+trace+`'`)})
	same(t, "ids", idsOf(all.results), []string{".", ".#new", ".#prod"})
	expectRefusal(t, all.results[1], drift.ErrNoState, `"new" has no state`)
	commands := contentsOf(t, trace)
	same(t, "inits and listings", []int{strings.Count(commands, "init"), strings.Count(commands, "workspace")}, []int{1, 0})

	check(t, os.Remove(trace))
	same(t, "ids", idsOf(scanWith(t, selected(t, all.engine, "workspace=prod"))), []string{".#prod"})
	same(t, "commands", contentsOf(t, trace), "plan prod\nshow prod\n")
}

func TestBackendPerVariantOrWorkspace(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, backendBlock("local")+thing("a"))
	state := contentsOf(t, root.Dir, "terraform.tfstate")
	check(t, os.Remove(filepath.Join(root.Dir, "terraform.tfstate")))
	root.Write(testenv.Files{"eu.tfstate": state, "of-x/x/terraform.tfstate": state, "of-y/y/terraform.tfstate": state})

	results := scan(t, root, terraform.Options{Overrides: []terraform.Override{
		{Variants: []string{"us", "eu"}, BackendConfig: map[string]string{"path": "{variant}.tfstate"}},
		{Selector: "variant=us", AllowEmptyState: true},
	}})
	same(t, "target", results[0].Target, drift.Target{Engine: "terraform", ID: ".#eu", Labels: map[string]string{"variant": "eu", "workspace": "default"}})
	expect(t, results[0], noError, outcomes{"fake_thing.a": inSync})
	expect(t, results[1], noError, outcomes{"fake_thing.a": "not_applied"})

	opts := terraform.Options{BackendConfig: map[string]string{"workspace_dir": "of-{workspace}"}}
	expectRefusal(t, scanOne(t, root, opts), drift.ErrConfiguration, "depend on the workspace")
	opts.Workspaces = []string{"x", "y", "z"}
	results = scan(t, root, opts)
	expect(t, results[0], noError, outcomes{"fake_thing.a": inSync})
	expect(t, results[1], noError, outcomes{"fake_thing.a": inSync})
	expectRefusal(t, results[2], drift.ErrNotFound, `"z" does not exist`)
}

func TestProvidersKnowTheirWorkspace(t *testing.T) {
	t.Parallel()
	trace := filepath.Join(t.TempDir(), "trace")
	root := testenv.Applied(t, sandbox.Terraform, thing("a")+`data "local_command" "c" {
		command   = "sh"
		arguments = ["-c", "echo $TF_WORKSPACE >>'`+trace+`'"]
	}`)
	state := contentsOf(t, root.Dir, "terraform.tfstate")
	root.Write(testenv.Files{"terraform.tfstate.d/a/terraform.tfstate": state, "terraform.tfstate.d/b/terraform.tfstate": state})
	check(t, os.Remove(trace))
	scan(t, root, terraform.Options{Workspaces: []string{"a", "b"}})
	same(t, "what the command saw by both routes", contentsOf(t, trace), "a\nb\na\nb\n")
}
