// Package examples_test runs the bundled programs as a script would.
package examples_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

const canary = "canary-horse-staple"

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "driftscan-bin-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	args := []string{"build", "-buildvcs=false", "-o", binDir}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "./...")...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building the programs: %v\n%s", err, out))
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// A shell is a folder and a whole environment.
type shell struct {
	dir string
	env []string
}

func (s shell) with(env ...string) shell { return shell{s.dir, slices.Concat(s.env, env)} }

// A process is one run of a program.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

// command prepares a run. The line is split at spaces, and more is not.
func (s shell) command(t *testing.T, line string, more ...string) *process {
	args := append(strings.Fields(line), more...)
	p := &process{t: t, Cmd: exec.CommandContext(t.Context(), filepath.Join(binDir, args[0]), args[1:]...)}
	p.Dir, p.Env = s.dir, s.with("GORACE=atexit_sleep_ms=0").env
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	return p
}

func (s shell) run(t *testing.T, code int, line string, more ...string) *process {
	t.Helper()
	p := s.command(t, line, more...)
	must(t, p.Start())
	return p.exits(code)
}

func (p *process) String() string {
	return fmt.Sprintf("%q\nstdout:\n%s\nstderr:\n%s", p.Args, &p.stdout, &p.stderr)
}

// exits waits for the process. No run may ever print the canary.
func (p *process) exits(code int) *process {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != code {
		p.t.Fatalf("got %v, want exit code %d from %s", err, code, p)
	}
	if strings.Contains(p.stdout.String()+p.stderr.String(), canary) {
		p.t.Errorf("a secret left %s", p)
	}
	return p
}

func (p *process) prints(texts ...string) *process {
	p.t.Helper()
	return p.wrote(&p.stdout, texts)
}

func (p *process) logs(texts ...string) *process {
	p.t.Helper()
	return p.wrote(&p.stderr, texts)
}

func (p *process) wrote(stream *bytes.Buffer, texts []string) *process {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(stream.String(), text) {
			p.t.Errorf("want %q from %s", text, p)
		}
	}
	return p
}

// reports checks that stdout is a JSON report and nothing else.
func (p *process) reports(want drift.Counts) *drift.Report {
	p.t.Helper()
	rep, err := report.ReadJSON(bytes.NewReader(p.stdout.Bytes()))
	if err != nil {
		p.t.Fatalf("%v, from %s", err, p)
	}
	if got := rep.Counts(); got != want {
		p.t.Errorf("got %+v, want %+v from %s", got, want, p)
	}
	return rep
}
