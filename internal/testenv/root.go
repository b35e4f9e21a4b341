package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/internal/sandbox"
)

// RequireFake and RequireFakeV2 are terraform blocks that pin the test provider.
// The second version has a higher schema version.
const (
	RequireFake   = requireFakeHead + "1.0.0" + requireFakeTail
	RequireFakeV2 = requireFakeHead + "2.0.0" + requireFakeTail

	requireFakeHead = "terraform {\n  required_providers {\n    fake = { source = \"example.com/driftscan/fake\", version = \""
	requireFakeTail = "\" }\n  }\n}\n"
)

// Files maps slash-separated relative paths to contents.
type Files map[string]string

// A Root is a Terraform root in a temporary folder. Its fields may be changed
// between commands.
type Root struct {
	// Dir holds the files, the lock file and the state.
	Dir string
	// DataDir is TF_DATA_DIR for the Root's own commands. It is outside Dir;
	// when it is empty they use Dir/.terraform.
	DataDir string
	// Binary is the path of terraform or tofu.
	Binary string
	// Env is the environment for commands and for the code under test.
	Env map[string]string
	// Cloud is what the test provider uses unless its dir is configured.
	Cloud *Cloud

	t testing.TB
}

// NewRoot writes files to a new folder, with an empty cloud. It runs nothing.
func NewRoot(t testing.TB, binary sandbox.Tool, files Files) *Root {
	t.Helper()
	r := &Root{Binary: Need(t, binary), Env: Env(t), Cloud: NewCloud(t), Dir: t.TempDir(), DataDir: t.TempDir(), t: t}
	r.Env["FAKE_CLOUD_DIR"] = r.Cloud.Dir
	r.Write(files)
	return r
}

// Applied returns an initialised and applied root whose main.tf is config and
// whose versions.tf is RequireFake.
func Applied(t testing.TB, binary sandbox.Tool, config string) *Root {
	t.Helper()
	r := NewRoot(t, binary, Files{"versions.tf": RequireFake, "main.tf": config})
	r.Init()
	r.Apply()
	return r
}

// Sub returns the root in a folder below r's. They share Env and Cloud.
func (r *Root) Sub(dir string) *Root {
	sub := *r
	sub.Dir, sub.DataDir = filepath.Join(r.Dir, dir), r.t.TempDir()
	return &sub
}

// Write creates or replaces files, and makes their folders.
func (r *Root) Write(files Files) {
	r.t.Helper()
	for name, text := range files {
		replaceFile(r.t, filepath.Join(r.Dir, name), []byte(text))
	}
}

// Init runs init.
func (r *Root) Init(args ...string) {
	r.t.Helper()
	r.Run(append([]string{"init", "-input=false", "-no-color"}, args...)...)
}

// Apply runs apply. It leaves no backup of the state.
func (r *Root) Apply(args ...string) {
	r.t.Helper()
	r.Run(append([]string{"apply", "-auto-approve", "-input=false", "-no-color", "-backup=-"}, args...)...)
}

// Run runs the binary and returns its stdout. An error fails the test.
func (r *Root) Run(args ...string) string {
	r.t.Helper()
	stdout, err := r.Try(args...)
	must(r.t, err)
	return stdout
}

// Try runs the binary and returns its stdout. The error holds all its output.
func (r *Root) Try(args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.Command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, &stdout, &stderr)
	}
	return stdout.String(), err
}

// Command returns a command for the binary, not yet started.
func (r *Root) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), r.Binary, args...)
	cmd.Dir = r.Dir
	// Left alone, a provider formats every log line for Terraform to drop.
	cmd.Env = append(sandbox.Environ(r.Env), "TF_DATA_DIR="+r.DataDir, "GOGC=400", "TF_LOG_SDK=off", "TF_LOG_PROVIDER_AWS=off")
	return cmd
}

// replaceFile never lets a running provider see half a file.
func replaceFile(t testing.TB, path string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path+".partial", data, 0o644))
	must(t, os.Rename(path+".partial", path))
}
