package roots_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
)

const (
	backend = "terraform {\n  backend \"s3\" {}\n}\n"
	lock    = ".terraform.lock.hcl"
)

// files holds contents by path. "-> target" makes a link.
type files map[string]string

func (f files) write(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range f {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(text), 0o644))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFind(t *testing.T) {
	for _, test := range []struct {
		name        string
		files       files
		paths, want string // separated by spaces
	}{
		{"each sign of a root", files{
			"backend/a.tf": backend, "cloud/a.tf": "terraform {\n cloud {}\n}", "json/a.tf.json": `{"terraform":{"backend":{"s3":{}}}}`,
			"lock/a.tf": "", "lock/" + lock: "", "state/a.tf": "", "state/terraform.tfstate": "", "tofu/a.tofu": backend,
			"unit/terragrunt.hcl": "", "workspaces/a.tf": "", "workspaces/terraform.tfstate.d/a/terraform.tfstate": "",
		}, ".", "backend cloud json lock state tofu unit workspaces"},
		{"no sign", files{
			"root/a.tf": backend, "plain/a.tf": "", "comment/a.tf": `# backend "s3" {}`, "stateonly/terraform.tfstate": "",
			"nested/a.tf": "resource \"a\" \"b\" {\n backend \"x\" {}\n}", "editor/.a.tf": backend, "editor/a.tf~": backend,
		}, ".", "root"},
		{"files that cannot be read", files{
			"utf16/a.tf": "\xff\xfe" + strings.Join(strings.Split(backend, ""), "\x00") + "\x00", "deep/a.tf": backend + "a = " + strings.Repeat("(", 2000),
		}, ".", "deep utf16"},
		{"tool folders", files{
			"a.tf": backend, ".terraform/modules/m/a.tf": backend, "node_modules/a.tf": backend, "x/.terragrunt-cache/a.tf": backend,
		}, ".", "."},
		{"Terragrunt's parents and sources", files{
			"live/terragrunt.hcl": "remote_state {}", "live/a/terragrunt.hcl": "include {\n path = find_in_parent_folders()\n}",
			"live/b/terragrunt.hcl": `terraform { source = "../../modules//b" }`, "live/b/c/terragrunt.hcl": "",
			"common.hcl":     `terraform { source = "${dirname(find_in_parent_folders("x"))}/../modules/a" }`,
			"modules/a/a.tf": backend, "modules/b/a.tf": backend, "plain/a.tf": backend,
			"remote.hcl": `terraform { source = "${local.url}//plain" }`,
		}, ".", "live/a live/b live/b/c plain"},
		{"saved on Windows", files{"a/a.tf": "\ufeff" + strings.ReplaceAll(backend, "\n", "\r\n")}, ".", "a"},
		{"called modules", files{
			"app/a.tf": backend + `module "m" { source = "../m" }` + "\n" + `module "s" { source = "../stateful" }`,
			"m/a.tf":   `module "n" { source = "./n/" }`, "m/" + lock: "", "m/n/a.tf": "", "m/n/" + lock: "", "stateful/a.tf": backend,
		}, ".", "app stateful"},
		{"a module called through a link", files{
			"app/a.tf": backend + `module "m" { source = "./m" }`, "app/m": "-> ../m", "m/a.tf": "", "m/" + lock: "",
		}, ".", "app"},
		{"a named folder needs no sign", files{"a/a.tf": ""}, "a", "."},
		{"a named folder above a root is none", files{"a.tf": "", "b/a.tf": backend}, ".", "b"},
		{"links", files{
			"in/real/a.tf": backend, "in/alias": "-> real", "in/loop": "-> .", "in/dangling": "-> none",
			"in/outside": "-> ../out", "out/a.tf": backend, "out/deeper/a.tf": backend, "in/shared/a.tf": "-> ../real/a.tf",
		}, "in", "outside real shared"},
		{"broken files", files{
			"root/a.tf": "x = {{\n" + backend, "module/a.tf": `module "a" {`, "unreadable/a.tf": "-> none", "json/a.tf.json": `{"terraform": {"backend": `,
		}, ".", "json root unreadable"},
		{"overlapping paths", files{"a/a.tf": backend, "b/a.tf": backend}, ". a a", "a b"},
		{"ids start at the repository", files{".git/HEAD": "", "live/app/a.tf": backend}, "live/app", "live/app"},
		{"ids outside a repository", files{"x/a/a.tf": backend, "x/b/a.tf": backend}, "x/a x/b", "a b"},
		{"accents stay as they are saved", files{
			"e\u0301/.git": "", "e\u0301/u\u0308/a.tf": backend, "y/.git": "", "y/a.tf": backend,
		}, ".", "e\u0301:u\u0308 y:."},
		{"a submodule", files{".git/HEAD": "", "a/a.tf": backend, "sub/.git": "", "sub/b/a.tf": backend}, ".", "a sub/b"},
		{"two repositories", files{"x/.git": "", "x/a/a.tf": backend, "y/.git": "", "y/a.tf": backend}, ".", "x:a y:."},
		{"two repositories of one name", files{"x/r/.git": "", "x/r/a.tf": backend, "y/r/.git": "", "y/r/a.tf": backend}, "x y", "x/r:. y/r:."},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := test.files.write(t)
			var paths, ids []string
			for path := range strings.FieldsSeq(test.paths) {
				paths = append(paths, filepath.Join(dir, path))
			}
			found, err := roots.Find(t.Context(), paths)
			for _, root := range found {
				ids, err = append(ids, root.ID), errors.Join(err, root.Err)
			}
			if got := strings.Join(ids, " "); got != test.want || err != nil {
				t.Errorf("found %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestFolderThatCannotBeSearchedIsReported(t *testing.T) {
	dir := files{"a/a.tf": backend}.write(t)
	found, err := roots.Find(t.Context(), []string{filepath.Join(dir, "a"), filepath.Join(dir, "gone")})
	if err != nil || len(found) != 2 || found[0].Err != nil || !errors.Is(found[1].Err, fs.ErrNotExist) {
		t.Errorf("found %v, %v", found, err)
	}
}

func TestCancelledSearchIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := roots.Find(ctx, []string{t.TempDir()}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}
