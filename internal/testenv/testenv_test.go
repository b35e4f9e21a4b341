package testenv_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestMirrorServesEveryBinary(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		r := testenv.NewRoot(t, binary, testenv.Files{"app/main.tf": `
resource "random_pet" "p" { prefix = "pet" }
resource "local_file" "f" {
  filename = "pet.txt"
  content  = random_pet.p.id
}`}).Sub("app")
		r.Init()
		r.Apply()
		data, err := os.ReadFile(filepath.Join(r.Dir, "pet.txt"))
		if err != nil {
			t.Fatal(err)
		}
		wantText(t, string(data), "pet-")
	})
}

func TestMoto(t *testing.T) {
	t.Parallel()
	resp, err := http.Get(testenv.Moto(t) + "/moto-api/data.json")
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, err := io.ReadAll(resp.Body); err != nil || resp.StatusCode != http.StatusOK {
		t.Errorf("%s, %v: %s", resp.Status, err, body)
	}
}

func TestHashTreeSeesEveryChange(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	seen := map[string]bool{testenv.HashTree(t, dir): true}
	for i, change := range []func() error{
		func() error { return os.WriteFile("a", []byte("1"), 0o600) },
		func() error { return os.WriteFile("a", []byte("2"), 0o600) },
		func() error { return os.Chmod("a", 0o400) },
		func() error { return os.Rename("a", "b") },
		func() error { return os.Mkdir("empty", 0o700) },
		func() error { return os.Symlink("b", "link") },
		func() error { _ = os.Remove("link"); return os.Symlink("gone", "link") },
	} {
		if err := change(); err != nil {
			t.Fatal(err)
		}
		hash := testenv.HashTree(t, dir)
		if seen[hash] || hash != testenv.HashTree(t, dir) {
			t.Errorf("change %d: the hash is old or unstable:\n%s", i, hash)
		}
		seen[hash] = true
	}
}
