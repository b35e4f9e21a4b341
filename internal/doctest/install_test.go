package doctest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

const module = "github.com/driftscan/driftscan"

// A shell is a folder and a whole environment.
type shell struct {
	dir string
	env []string
}

func (s shell) with(env ...string) shell { return shell{s.dir, slices.Concat(s.env, env)} }

func (s shell) in(dir string) shell { return shell{dir, s.env} }

func (s shell) command(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env, 10*time.Second
	return cmd
}

// run returns the output of a script that must succeed.
func (s shell) run(t *testing.T, script string) string {
	t.Helper()
	out, err := s.command(t.Context(), script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v from\n%s\n%s", err, script, out)
	}
	return string(out)
}

// newcomer returns a shell at the top of the checkout, with an empty HOME and no
// way to the network. It keeps Go's caches and the tests' -race, so that no
// dependency is compiled a second time.
func newcomer(t *testing.T) shell {
	t.Helper()
	checkout, err := filepath.Abs(top)
	must(t, err)
	caches := shell{checkout, os.Environ()}.run(t, "go env GOCACHE GOMODCACHE")
	cache, modules, _ := strings.Cut(strings.TrimSpace(caches), "\n")
	flags := "-buildvcs=false -modcacherw -ldflags=-s"
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags += " -race"
	}
	sh := shell{checkout, []string{
		"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "CHECKOUT=" + checkout, "GIT_ALLOW_PROTOCOL=file", noRaceDelay,
		"GOCACHE=" + cache, "GOMODCACHE=" + modules, "GOFLAGS=" + flags, "GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local", "GOGC=400",
	}}
	// Go's telemetry would leave a process behind that writes to HOME.
	sh.run(t, `go telemetry off; git config --global safe.directory '*'`)
	return sh
}

// documented returns the block of a page that has a text.
func documented(t *testing.T, name, text string) string {
	t.Helper()
	for _, b := range readPage(t, name).blocks {
		if strings.Contains(b.text, text) {
			return b.text
		}
	}
	t.Fatalf("%s has no sample with %q", name, text)
	return ""
}

// installByURL follows the manual to install the CLI from a clone's URL, and to
// build the Go samples in a module of their own. It returns the folder of both.
func installByURL(t *testing.T) string {
	t.Helper()
	sh, clone, bin := newcomer(t), t.TempDir(), t.TempDir()
	// A commit of the working tree. Its date marks its versions in the module cache.
	const date, stamp = "2020-01-01T00:00:00Z", "-20200101000000-"
	sh.with("GIT_DIR="+clone, "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).run(t, `
		git init --quiet --bare
		git --work-tree=. -c core.compression=0 add --all
		git --work-tree=. -c user.name=test -c user.email=test@example.com commit --quiet --message tree`)
	shell{sh.dir, os.Environ()}.run(t, "go mod download") // go test fetches only what it compiles

	modules := strings.TrimSpace(sh.run(t, "go env GOMODCACHE"))
	lock := flock.New(filepath.Join(modules, "cache", "driftscan-doctest.lock"))
	must(t, lock.Lock())
	defer lock.Close()
	defer forget(t, modules, stamp)

	sh = sh.in(t.TempDir()).with("GOBIN=" + bin)
	must(t, os.WriteFile(filepath.Join(sh.dir, "main.go"), samplesProgram(t), 0o600))
	// Without -e, tidy would need the network, for the tests of dependencies.
	toClone := strings.NewReplacer("/PATH/TO/CLONE", clone, "go mod tidy", "go mod tidy -e")
	sh.run(t, "go mod init example.com/samples\n"+toClone.Replace(documented(t, "README.md", "go get "))+"go install")
	sh.in(t.TempDir()).run(t, toClone.Replace(documented(t, "docs/cli.md", "go install "+module)))
	return bin
}

// forget takes the test's commit out of the module cache.
func forget(t *testing.T, modules, stamp string) {
	versions, _ := filepath.Glob(filepath.Join(modules, module+"@*"+stamp+"*"))
	downloads, _ := filepath.Glob(filepath.Join(modules, "cache/download", module, "@v/*"+stamp+"*"))
	paths := slices.Concat(versions, downloads)
	repositories, _ := filepath.Glob(filepath.Join(modules, "cache/vcs/*.info"))
	for _, info := range repositories {
		if origin, _ := os.ReadFile(info); strings.HasSuffix(string(origin), "https://"+module) {
			paths = append(paths, info, strings.TrimSuffix(info, ".info"))
		}
	}
	for _, path := range paths {
		must(t, os.RemoveAll(path))
	}
}

// quickGo stands before go on PATH. It builds in the checkout and with the tests'
// settings, since -trimpath and CGO_ENABLED=0 would compile everything anew, for minutes.
const quickGo = `#!/bin/sh
PATH=${PATH#*:}
if [ "$1" = build ]; then
	shift
	unset CGO_ENABLED
	for arg; do shift; [ "$arg" = -trimpath ] || set -- "$@" "$arg"; done
	set -- -C "$CHECKOUT" build "$@"
fi
exec go "$@"
`

func TestArchiveInstallsAndScans(t *testing.T) {
	t.Parallel()
	estate := infra(t)
	// A folder of its own, since make dist replaces dist/.
	sh, first := newcomer(t).in(t.TempDir()), t.TempDir()
	must(t, os.WriteFile(filepath.Join(first, "go"), []byte(quickGo), 0o700))
	sh.with("PATH="+first+":"+os.Getenv("PATH")).run(t,
		`cp -R "$CHECKOUT/Makefile" "$CHECKOUT/scripts" .; make dist PLATFORMS=`+runtime.GOOS+"/"+runtime.GOARCH)

	platform := runtime.GOOS + "_" + runtime.GOARCH
	user := shell{filepath.Join(sh.dir, "dist"), estate.env}
	user.run(t, strings.ReplaceAll(documented(t, "docs/cli.md", "tar -xzf"), "linux_amd64", platform))
	version := strings.Trim(strings.Fields(user.run(t, "~/.local/bin/driftscan --version"))[2], "()")
	if _, err := os.Stat(filepath.Join(user.dir, "driftscan_"+version+"_"+platform+".tar.gz")); err != nil {
		t.Errorf("the archive is not named for its version: %v", err)
	}
	outcome{code: 2, want: rootDrift}.check(t, estate, new(transcript), "~/.local/bin/driftscan scan")
}
