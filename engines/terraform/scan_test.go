package terraform_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/testenv"
)

// canary is a part of every secret in these tests, and of nothing else.
const canary = "canary"

// scan scans the roots at and below root by both routes, requires the same
// records of them, and returns those of the plain one.
func scan(t *testing.T, root *testenv.Root, opts terraform.Options) []drift.Result {
	t.Helper()
	hosted := scanOnce(t, root, opts)
	opts.NoProviderHost = true
	plain := scanOnce(t, root, opts)
	if diff := gocmp.Diff(spelled(plain.results, nil), spelled(hosted.results, plain.results)); diff != "" {
		t.Errorf("the routes differ (-plain +hosted):\n%s", diff)
	}
	return plain.results
}

// spelled spells results as lines. The host may have read what plain did not
// reach, and may have more to say about a failure.
func spelled(results, plain []drift.Result) []string {
	var lines []string
	for i, result := range results {
		lines = append(lines, asJSON([]any{result.Target, result.State, result.Notes, cmp.Or(result.Error, &drift.Error{}).Kind}))
		for j, r := range result.Resources {
			if i < len(plain) && j < len(plain[i].Resources) && plain[i].Resources[j].Reason == drift.ReasonNotReached {
				r = plain[i].Resources[j]
			}
			if r.Reason == drift.ReasonReadFailed {
				r.Notes = nil
			}
			lines = append(lines, asJSON(r))
		}
	}
	return lines
}

// A scanned is the outcome of one scan by one route.
type scanned struct {
	results []drift.Result
	log     string
	engine  *terraform.Engine
}

// scanOnce scans with values shown. Whatever the test is about, the scan must
// change nothing and let no secret out.
func scanOnce(t *testing.T, root *testenv.Root, opts terraform.Options) scanned {
	t.Helper()
	checkout, writes := testenv.HashTree(t, root.Dir), len(root.Cloud.Writes())
	var log strings.Builder
	opts.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	engine := newEngine(t, root, opts)
	scanner := drift.Scanner{Engines: []drift.Engine{engine}, Retries: -1, ShowValues: true}
	report, err := scanner.Scan(t.Context())
	check(t, err)

	same(t, "the checkout", testenv.HashTree(t, root.Dir), checkout)
	same(t, "writes to the cloud", len(root.Cloud.Writes()), writes)
	if output := fmt.Sprintf("%s\n%+v\n%s", asJSON(report), report.Results, &log); strings.Contains(output, canary) {
		t.Errorf("a secret got out:\n%s", output)
	}
	return scanned{report.Results, log.String(), engine}
}

// eachRoute runs a test that acts while a scan runs, and so cannot use scan.
func eachRoute(t *testing.T, test func(t *testing.T, opts terraform.Options)) {
	t.Helper()
	for name, plain := range map[string]bool{"hosted": false, "plain": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, terraform.Options{NoProviderHost: plain})
		})
	}
}

// scanOne is scan for one root and one workspace.
func scanOne(t *testing.T, root *testenv.Root, opts terraform.Options) drift.Result {
	t.Helper()
	results := scan(t, root, opts)
	if len(results) != 1 {
		t.Fatalf("want one result, got %s", asJSON(results))
	}
	return results[0]
}

// newEngine uses the root's binary and environment, unless opts has others.
func newEngine(t *testing.T, root *testenv.Root, opts terraform.Options) *terraform.Engine {
	t.Helper()
	opts.Binary = cmp.Or(opts.Binary, root.Binary)
	if opts.Env == nil {
		opts.Env = root.Env
	}
	engine, err := terraform.New([]string{root.Dir}, &opts)
	check(t, err)
	t.Cleanup(func() { check(t, engine.Close()) })
	return engine
}

// outcomes holds the status of each address, or for NOT_CHECKED, the reason.
type outcomes map[string]string

const (
	inSync   = string(drift.InSync)
	modified = string(drift.Modified)
	deleted  = string(drift.Deleted)
	noError  = drift.ErrorKind("")
)

// expect checks the kind of a result's error, and all of its records.
func expect(t *testing.T, result drift.Result, kind drift.ErrorKind, want outcomes) {
	t.Helper()
	got := outcomes{}
	for _, r := range result.Resources {
		got[r.Address] = cmp.Or(string(r.Reason), string(r.Status))
	}
	same(t, "records", len(result.Resources), len(got))
	if diff := gocmp.Diff(want, got); diff != "" && len(want)+len(got) > 0 || cmp.Or(result.Error, &drift.Error{}).Kind != kind {
		t.Errorf("error %s, want the kind %q; notes %q; records (-want +got):\n%s", asJSON(result.Error), kind, result.Notes, diff)
	}
}

// expectRefusal checks that a result has no records and an error that says why.
func expectRefusal(t *testing.T, result drift.Result, kind drift.ErrorKind, words string) {
	t.Helper()
	expect(t, result, kind, nil)
	mentions(t, result.Error, words)
}

func recordOf(t *testing.T, result drift.Result, address string) drift.Resource {
	t.Helper()
	for _, r := range result.Resources {
		if r.Address == address {
			return r
		}
	}
	t.Fatalf("no record of %s in %s", address, asJSON(result))
	return drift.Resource{}
}

// changes spells differences as a report's reader sees them.
func changes(differences []drift.Difference) []string {
	var lines []string
	for _, d := range differences {
		lines = append(lines, fmt.Sprintf("%s: %v -> %v", d.Path, d.Expected, d.Actual))
	}
	return lines
}

// thing returns a fake_thing whose object has the block's name.
func thing(name string, lines ...string) string {
	return fmt.Sprintf("resource \"fake_thing\" %[1]q {\n  name = %[1]q\n  %s\n}\n", name, strings.Join(lines, "\n  "))
}

// counted returns a fake_thing whose objects are called name0, name1 and so on.
func counted(name, count string) string {
	return fmt.Sprintf("resource \"fake_thing\" %[1]q {\n  count = %s\n  name = \"%[1]s${count.index}\"\n}\n", name, count)
}

// wrapped returns a program that runs some shell code and then root's binary.
func wrapped(t *testing.T, root *testenv.Root, code string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "wrapper")
	// A child that is forked meanwhile would hold the file open, and so busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	check(t, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nreal='%s'\n%s\nexec \"$real\" \"$@\"\n", root.Binary, code), 0o700))
	return path
}

func contentsOf(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func mentions(t *testing.T, v any, words string) {
	t.Helper()
	if text := fmt.Sprint(v); !strings.Contains(text, words) {
		t.Errorf("%q does not mention %q", text, words)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
