package terraform_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestGlobsLabelsAndDescriptionsRunNothing(t *testing.T) {
	t.Parallel()
	code := backendBlock("s3")
	estate := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"infra/shop/prod/db/main.tf": code, "infra/shop/dev/db/main.tf": code, "infra/old/prod/db/main.tf": code,
		"infra/unit/terragrunt.hcl": "", "examples/a/main.tf": code,
	})
	before, program := testenv.HashTree(t, estate.Dir), wrapped(t, estate, ": >'"+estate.Dir+"/ran'; exit 1")
	opts := terraform.Options{
		Include: []string{"./infra/"}, Exclude: []string{"**/old"}, PathPatterns: []string{"infra/{project}/{env}"},
		Binary: program, Terragrunt: program, BackendConfig: map[string]string{"bucket": "canary-bucket"},
		Overrides: []terraform.Override{
			{Selector: "env=prod", Labels: map[string]string{"tier": "one"}},
			{Selector: "tier=one", VarFiles: []string{"{project}/{workspace}.tfvars"}, Env: map[string]string{"ROLE": "canary-{env}"}},
		},
	}
	engine := newEngine(t, estate, opts)
	targets, err := selected(t, engine, "env!=dev").Targets(t.Context())
	check(t, err)
	same(t, "targets", targets, []drift.Target{
		{Engine: "terraform", ID: "infra/shop/prod/db", Labels: map[string]string{"project": "shop", "env": "prod", "tier": "one"}},
		{Engine: "terraform", ID: "infra/unit"},
	})
	for i, words := range [][]string{{"-refresh-only -var-file=shop/{workspace}.tfvars", "ROLE", "backend settings bucket"}, {"without hooks"}} {
		lines, err := engine.Describe(t.Context(), targets[i])
		check(t, err)
		for _, word := range words {
			mentions(t, lines, word)
		}
		same(t, "a value shows", strings.Contains(strings.Join(lines, "\n"), canary), false)
	}
	same(t, "the checkout", testenv.HashTree(t, estate.Dir), before)

	opts.Include, opts.VarFiles = []string{"infra/unit", "infar/**"}, []string{"{env}.tfvars"}
	results := scanWith(t, newEngine(t, estate, opts))
	expectRefusal(t, results[0], drift.ErrNotFound, "no root matches the glob infar/**")
	expectRefusal(t, results[1], drift.ErrConfiguration, "uses {env}, and this root has no such label")
}

func TestBadLayoutsAreRefused(t *testing.T) {
	t.Parallel()
	for words, opts := range map[string]terraform.Options{
		"not a valid glob":       {Include: []string{"a/[b"}},
		"within the repository":  {Exclude: []string{"/infra"}},
		"has {a} twice":          {PathPatterns: []string{"{a}/{a}"}},
		"do not hold a name":     {PathPatterns: []string{"{a"}},
		"set by the engine":      {PathPatterns: []string{"{workspace}"}},
		"not the name of a Git":  {Refs: []string{"--output=x"}},
		"gives the label in evn": {PathPatterns: []string{"{env}"}, Overrides: []terraform.Override{{Selector: "evn=prod"}}},
		"cannot go with labels":  {Overrides: []terraform.Override{{Selector: "workspace=a", Workspaces: []string{"a"}}}},
		"name of a variant":      {Overrides: []terraform.Override{{Variants: []string{"a#b"}}}},
	} {
		_, err := terraform.New(nil, &opts)
		same(t, words, errors.Is(err, drift.ErrConfiguration), true)
		mentions(t, err, words)
	}
}

func TestRefsAreScannedFromPrivateExports(t *testing.T) {
	t.Parallel()
	repository := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{".gitattributes": "*.tf export-ignore\n"})
	root, states := repository.Sub("app"), t.TempDir()
	for _, branch := range []string{"dev", "env/prod"} {
		name := filepath.Base(branch)
		root.Write(testenv.Files{"main.tf": testenv.RequireFake + backendBlock("local", `path = "`+filepath.Join(states, name)+`"`) + thing(name)})
		root.Init("-reconfigure")
		root.Apply()
		repository.Commit(branch)
	}
	// As in CI, where only the branch that was built is local.
	repository.Git("update-ref", "refs/remotes/origin/dev", "dev")
	repository.Git("branch", "-D", "dev")
	root.Write(testenv.Files{"main.tf": "not committed {"})
	root.Cloud.Set("prod", testenv.Attrs{"size": 1})
	trace := filepath.Join(t.TempDir(), "trace")
	repository.Env["GIT_INDEX_FILE"] = filepath.Join(repository.Dir, ".git", "index")

	opts := terraform.Options{Refs: []string{"env/prod", "dev", "prdo", "^HEAD"}, Binary: wrapped(t, root, `pwd >'`+trace+`'`)}
	scan(t, repository, opts)
	done := scanOnce(t, repository, opts)
	same(t, "ids", idsOf(done.results), []string{"@^HEAD", "@prdo", "app@dev", "app@env/prod"})
	expectRefusal(t, done.results[1], drift.ErrNotFound, `has no ref "prdo"`)
	expect(t, done.results[2], noError, outcomes{"fake_thing.dev": inSync})
	expect(t, done.results[3], noError, outcomes{"fake_thing.prod": modified})
	same(t, "labels", done.results[3].Target.Labels, map[string]string{"ref": "env/prod", "workspace": "default"})

	// A ref that moves is exported anew, and no export stays behind.
	exists := func(dir string) bool {
		_, err := os.Stat(strings.TrimSpace(dir))
		return err == nil
	}
	prod := selected(t, done.engine, "ref=env/prod")
	scanWith(t, prod)
	first := contentsOf(t, trace)
	repository.Git("checkout", "app")
	repository.Write(testenv.Files{"new/main.tf": backendBlock("remote")})
	repository.Commit("env/prod")
	same(t, "ids", idsOf(scanWith(t, prod))[2:], []string{"app@env/prod", "new@env/prod"})
	second := contentsOf(t, trace)
	same(t, "the exports exist", []bool{exists(first), exists(second)}, []bool{false, true})
	check(t, done.engine.Close())
	same(t, "the export exists after Close", exists(second), false)
}
