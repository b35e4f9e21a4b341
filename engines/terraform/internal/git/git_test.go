package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/git"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestExportFromEachKindOfCheckout(t *testing.T) {
	library := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"module.tf": "in the submodule"})
	library.Commit("main")
	origin := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": "old"})
	origin.Commit("prod")
	origin.Git("-c", "protocol.file.allow=always", "submodule", "add", library.Dir, "library")
	origin.Write(testenv.Files{"main.tf": "prod"})
	origin.Commit("prod")
	origin.Write(testenv.Files{"main.tf": "main"})
	origin.Commit("main")
	origin.Git("config", "uploadpack.allowFilter", "true")
	base := t.TempDir()
	origin.Git("worktree", "add", "--detach", filepath.Join(base, "linked"))
	origin.Git("clone", "--depth=1", "--no-single-branch", "file://"+origin.Dir, filepath.Join(base, "shallow"))
	origin.Git("clone", "--filter=blob:none", "file://"+origin.Dir, filepath.Join(base, "partial"))

	export := func(checkout, file string) (string, error) {
		before, dir := testenv.HashTree(t, checkout), t.TempDir()
		repository := git.Repository{Dir: checkout, Env: origin.Env}
		revision, err := repository.Resolve(t.Context(), "prod")
		err = errors.Join(err, repository.Export(t.Context(), dir, revision))
		if revision.Branch != "prod" || testenv.HashTree(t, checkout) != before {
			t.Errorf("%s has changed, or the branch %q is wrong", checkout, revision.Branch)
		}
		text, _ := os.ReadFile(filepath.Join(dir, file))
		return string(text), err
	}
	for _, name := range []string{"linked", "shallow"} {
		if text, err := export(filepath.Join(base, name), "main.tf"); text != "prod" || err != nil {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
	if text, err := export(origin.Dir, "library/module.tf"); text != "in the submodule" || err != nil {
		t.Errorf("submodule: got %q, %v", text, err)
	}
	if _, err := export(filepath.Join(base, "partial"), "main.tf"); err == nil {
		t.Error("an export with missing files succeeded")
	}
}
