package terraform_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/engines/terraform/planstore"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func plansIn(t *testing.T, dir string) terraform.PlanStore {
	t.Helper()
	store, err := planstore.Open(t.Context(), dir)
	check(t, err)
	return store
}

func TestShowOpensAKeptPlan(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.Applied(t, binary, thing("a", `secret = "canary-in-the-plan"`))
		dir := filepath.Join(t.TempDir(), "plans")
		opts := terraform.Options{KeepPlans: plansIn(t, dir)}
		same(t, "the plan of a clean root", scanOnce(t, root, opts).results[0].Plan, "")
		if _, err := os.Stat(dir); err == nil {
			t.Error("a clean root left something behind")
		}
		root.Cloud.Set("a", testenv.Attrs{"description": "by hand"})
		for _, opts.NoProviderHost = range []bool{false, true} {
			got := scanOnce(t, root, opts)
			same(t, "hosted", strings.Contains(got.log, "through the provider host"), !opts.NoProviderHost)
			mentions(t, root.Run("show", "-no-color", got.results[0].Plan), `"by hand"`)
		}
	})
}

func TestAPlanThatCannotBeKeptLosesNoFinding(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a")+thing("b"))
	root.Cloud.Delete("a")
	dir := filepath.Join(t.TempDir(), "plans")
	opts := terraform.Options{KeepPlans: plansIn(t, dir)}
	check(t, os.WriteFile(dir, nil, 0o600))
	rep := drift.Report{Results: scanOnce(t, root, opts).results}
	same(t, "the exit code", rep.ExitCode(nil), drift.ExitDrifted|drift.ExitFailed)
	same(t, "counts", rep.Counts(), drift.Counts{InSync: 1, Deleted: 1})
	same(t, "the link", rep.Results[0].Plan, "")
	mentions(t, rep.Results[0].Error, "the plan could not be kept")

	root.Cloud.Fail("b", "Read failed", "The object is unwell.")
	result := scanOnce(t, root, opts).results[0]
	same(t, "the first failure", result.Error.Kind, drift.ErrRead)
	mentions(t, result.Notes, "the plan could not be kept")
}

func TestPlansInTheCheckoutAreNeitherCommittedNorScanned(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	root.Git("init")
	root.Commit("main")
	root.Cloud.Delete("a")
	for _, dir := range []string{"plans", "."} {
		scanner := drift.Scanner{Engines: []drift.Engine{newEngine(t, root, terraform.Options{KeepPlans: plansIn(t, filepath.Join(root.Dir, dir))})}}
		rep, err := scanner.Scan(t.Context())
		check(t, err)
		same(t, "targets", len(rep.Results), 1)
		mentions(t, contentsOf(t, rep.Results[0].Plan), "tfplan")
	}
	root.Write(testenv.Files{"new.txt": ""})
	status := exec.CommandContext(t.Context(), "git", "status", "--porcelain", "--untracked-files=all")
	status.Dir, status.Env = root.Dir, sandbox.Environ(root.Env)
	out, err := status.Output()
	check(t, err)
	same(t, "what Git sees", string(out), "?? new.txt\n")
}

func TestTheEngineLinksNoBucketDriver(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	check(t, err)
	same(t, "links gocloud.dev", strings.Contains(string(out), "gocloud.dev"), false)
}
