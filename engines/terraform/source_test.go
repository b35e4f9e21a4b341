package terraform

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
)

func TestSources(t *testing.T) {
	base := t.TempDir()
	load := func(file, code string) *config.Module {
		path := filepath.Join(base, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(code), 0o600); err != nil {
			t.Fatal(err)
		}
		module, err := config.Load(filepath.Dir(path))
		if err != nil {
			t.Fatal(err)
		}
		return module
	}
	const block = "\nresource \"a\" \"b\" {}\n"
	tree := config.Tree{
		"": load("repo/live/main.tf", block+`module "near" { source = "../shared" }
			module "far" { source = "example.com/x/y/z" }
			module "outside" { source = "../../other" }`),
		"near":    load("repo/shared/queue.tf", block),
		"far":     load("private/modules/far/main.tf", block),
		"outside": load("other/main.tf", block),
	}
	load("repo/unit/terragrunt.hcl", "")
	top := filepath.Join(base, "repo")
	root := &session{tree: tree, root: estateRoot{Root: roots.Root{Top: top, Dir: filepath.Join(top, "live")}}}
	unit := &session{tree: config.Tree{"": tree["far"]}, root: estateRoot{Root: roots.Root{Top: top, Dir: filepath.Join(top, "unit"), IsUnit: true}}}
	for _, test := range []struct {
		in            *session
		address, file string
		line          int
	}{
		{root, `a.b["module.x"]`, "live/main.tf", 2},
		{root, `module.near["k.1"].a.b[0]`, "shared/queue.tf", 2},
		{root, "module.near.a.gone", "live/main.tf", 3},
		{root, "module.far.a.b", "live/main.tf", 4},
		{root, "module.outside.a.b", "live/main.tf", 5},
		{root, "module.gone.a.b", "", 0},
		{root, "a.gone", "", 0},
		{unit, "a.b", "unit/terragrunt.hcl", 0},
	} {
		records := []drift.Resource{{Address: test.address}}
		test.in.addSources(records)
		if want := (drift.Source{File: test.file, Line: test.line}); records[0].Source != want {
			t.Errorf("%s: got %v, want %v", test.address, records[0].Source, want)
		}
	}
}
