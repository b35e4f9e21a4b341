package terraform_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

const platform = runtime.GOOS + "_" + runtime.GOARCH

func fakePackage(t *testing.T, version string) string {
	t.Helper()
	return filepath.Join(testenv.Need(t, sandbox.FakeProvider), version, platform)
}

// useArchive has the root install the test provider from an archive, as from a
// registry, so that each install is a copy. It returns the archive's hash.
func useArchive(t *testing.T, root *testenv.Root, program []byte) string {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	header := &zip.FileHeader{Name: "terraform-provider-fake_v1.0.0"}
	header.SetMode(0o755)
	file, err := w.CreateHeader(header)
	check(t, err)
	_, err = file.Write(program)
	check(t, cmp.Or(err, w.Close()))

	mirror := t.TempDir()
	dir := filepath.Join(mirror, "example.com", "driftscan", "fake")
	check(t, os.MkdirAll(dir, 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "terraform-provider-fake_1.0.0_"+platform+".zip"), archive.Bytes(), 0o600))
	settings := fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
	check(t, os.WriteFile(root.Env["TF_CLI_CONFIG_FILE"], settings, 0o600))
	return fmt.Sprintf("zh:%x", sha256.Sum256(archive.Bytes()))
}

func fakeProgram(t *testing.T) []byte {
	t.Helper()
	return []byte(contentsOf(t, fakePackage(t, "1.0.0"), "terraform-provider-fake_v1.0.0"))
}

// countInstalls returns options whose binary counts the installs of providers.
func countInstalls(t *testing.T, root *testenv.Root) (terraform.Options, func() int) {
	t.Helper()
	tally := filepath.Join(t.TempDir(), "tally")
	check(t, os.WriteFile(tally, nil, 0o600))
	opts := terraform.Options{Binary: wrapped(t, root, `case $1 in -chdir=*) printf x >>'`+tally+`'; esac`)}
	return opts, func() int { return len(contentsOf(t, tally)) }
}

func setHashes(t *testing.T, root *testenv.Root, hashes ...string) {
	t.Helper()
	lock := regexp.MustCompile(`"h1:[^"]*"`).ReplaceAllLiteralString(contentsOf(t, root.Dir, ".terraform.lock.hcl"), `"`+strings.Join(hashes, `", "`)+`"`)
	root.Write(testenv.Files{".terraform.lock.hcl": lock})
}

const otherHash = "h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="

// cached returns the files in the root's cache whose names start with prefix.
func cached(t *testing.T, root *testenv.Root, prefix string) []string {
	t.Helper()
	var paths []string
	check(t, filepath.WalkDir(root.Env["XDG_CACHE_HOME"], func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, path)
		}
		return err
	}))
	if len(paths) == 0 {
		t.Fatalf("the cache has no %s*", prefix)
	}
	return paths
}

func TestScansAtOnceShareOneInstall(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a", `note = "only-in-the-cloud"`))
	useArchive(t, root, fakeProgram(t))
	opts, installs := countInstalls(t, root)
	var scans sync.WaitGroup
	for range 4 {
		scans.Go(func() {
			s := scanOnce(t, root, opts)
			s.sawReads(t, 1)
			expect(t, s.results[0], noError, outcomes{"fake_thing.a": inSync})
		})
	}
	scans.Wait()
	same(t, "installs", installs(), 1)
	for _, path := range cached(t, root, "") {
		same(t, path+" holds a value", strings.Contains(contentsOf(t, path), "only-in-the-cloud"), false)
	}
}

func TestADamagedCacheIsRebuilt(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	useArchive(t, root, fakeProgram(t))
	opts, installs := countInstalls(t, root)
	scanOnce(t, root, opts)
	flipByte := func(data []byte) []byte {
		data[len(data)/2] ^= 1
		return data
	}
	for _, step := range []struct {
		file     string
		damage   func([]byte) []byte
		installs int
	}{
		{"schema", flipByte, 0},
		{"schema", func([]byte) []byte { return nil }, 0},
		{"terraform-provider", func(data []byte) []byte { return data }, 0}, // as when CI restores its cache
		{"terraform-provider", flipByte, 1},
		{"index.json", func(data []byte) []byte { return data[:10] }, 1},
	} {
		path, before := cached(t, root, step.file)[0], installs()
		info, err := os.Stat(path)
		check(t, err)
		whole := len(contentsOf(t, path))
		check(t, os.WriteFile(path, step.damage([]byte(contentsOf(t, path))), 0o700))
		check(t, os.Chtimes(path, info.ModTime(), info.ModTime()))

		s := scanOnce(t, root, opts)
		s.sawReads(t, 1)
		expect(t, s.results[0], noError, outcomes{"fake_thing.a": inSync})
		same(t, step.file+": installs", installs()-before, step.installs)
		same(t, step.file+": size", len(contentsOf(t, path)), whole)
	}
}

func TestAWrongHashRunsNothing(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.Applied(t, binary, thing("a"))
		scanOnce(t, root, terraform.Options{}).sawReads(t, 1)
		setHashes(t, root, otherHash)
		root.Cloud.ClearCalls()
		expectRefusal(t, scanOnce(t, root, terraform.Options{}).results[0], drift.ErrConfiguration, "checksums")
		same(t, "calls", len(root.Cloud.Calls()), 0)
	})
}

func TestAnImpostorIsNeverStarted(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	trace := filepath.Join(t.TempDir(), "ran")
	useArchive(t, root, fmt.Appendf(nil, "#!/bin/sh\n: >'%s'\n", trace))
	expectRefusal(t, scanOnce(t, root, terraform.Options{}).results[0], drift.ErrConfiguration, "checksums")
	_, err := os.Stat(trace)
	same(t, "it has not run", os.IsNotExist(err), true)
}

func TestALockFileFromAnotherPlatformIsHosted(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	setHashes(t, root, otherHash, useArchive(t, root, fakeProgram(t)))
	opts, installs := countInstalls(t, root)
	scanOnce(t, root, opts).sawReads(t, 1)
	before := installs()
	scanOnce(t, root, opts).sawReads(t, 1)
	same(t, "installs on the second scan", installs()-before, 0)
}

func TestAnUnknownProtocolTakesThePlainRoute(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	setHashes(t, root, useArchive(t, root, []byte("#!/bin/sh\necho '1|7|unix|/nowhere|grpc|'\n")))
	s := scanOnce(t, root, terraform.Options{})
	mentions(t, s.log, "unknown protocol")
	same(t, "failed", s.results[0].Failed(), true)
}

func TestTheUsersPluginCacheServesTheInstall(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": testenv.RequireFake + thing("a")})
	root.Env["TF_PLUGIN_CACHE_DIR"] = t.TempDir()
	useArchive(t, root, fakeProgram(t))
	root.Init()
	root.Apply()
	useArchive(t, root, []byte("a download would fail its check"))
	scanOnce(t, root, terraform.Options{}).sawReads(t, 1)
}

func TestCachesInTheCheckoutAreNotWritten(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	root.Env["XDG_CACHE_HOME"], root.Env["TF_PLUGIN_CACHE_DIR"] = filepath.Join(root.Dir, ".cache"), root.Dir
	scanOnce(t, root, terraform.Options{}).sawReads(t, 1)
}

// splitState shares out the state of the root "one" among roots, by resource name.
func splitState(t *testing.T, top *testenv.Root, rootOf map[string]string) {
	t.Helper()
	var state map[string]any
	check(t, json.Unmarshal([]byte(contentsOf(t, top.Dir, "one", "terraform.tfstate")), &state))
	byRoot := map[string][]any{}
	for _, resource := range state["resources"].([]any) {
		dir := rootOf[resource.(map[string]any)["name"].(string)]
		byRoot[dir] = append(byRoot[dir], resource)
	}
	for dir, resources := range byRoot {
		state["resources"] = resources
		top.Write(testenv.Files{dir + "/terraform.tfstate": asJSON(state)})
	}
}
