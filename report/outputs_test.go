package report_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

func TestBadOutputs(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("saved.json", []byte("kept"), 0o600))
	must(t, os.Symlink("new", "link"))
	for specs, want := range map[string]string{
		"report.html":           "must be FORMAT=FILE",
		"html=":                 "name is empty",
		"pdf=a":                 `unknown format "pdf"`,
		"html=.":                "is a folder",
		"html=out/":             "is a folder",
		"html=no/such/a":        "the folder no/such does not exist",
		"html=saved.json/a":     "not a directory",
		"html=./saved.json":     "being read",
		"html=new json=./link":  `"html=new" has the same file`,
		"text=- json=-":         "goes to stdout too",
		"jsonl=saved.json2 x=y": "unknown format",
	} {
		_, err := report.NewOutputs(strings.Fields(specs), &report.OutputOptions{Inputs: []string{"saved.json"}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", specs, err, want)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != 2 || readFile(t, "saved.json") != "kept" {
		t.Errorf("checking changed the folder: %v", entries)
	}
}

func TestOutputs(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HOME", ".")
	must(t, os.Mkdir("gone", 0o700))
	must(t, os.WriteFile("old", []byte("before"), 0o600))
	must(t, os.WriteFile("summary", []byte("earlier"), 0o600))
	must(t, os.Symlink("old", "link"))
	reader, err := os.Open("old")
	must(t, err)
	defer reader.Close()
	var stdout strings.Builder
	outputs, err := report.NewOutputs([]string{
		"html=gone/a", "jsonl=gone/b", " JSON = link", "junit=~/a=b.xml", "github-summary=summary", "jsonl=lines", "sarif=" + os.DevNull,
	}, &report.OutputOptions{Stdout: &stdout, Default: "text"})
	must(t, err)
	must(t, os.Remove("gone"))

	rep, events := sample(), 0
	outputs.Progress(func(drift.Event) { events++ })(drift.Event{Kind: drift.Finished, Results: rep.Results[:1]})
	wantIn(t, fmt.Sprint(outputs.Write(rep)), `"html=gone/a"`, `"jsonl=gone/b"`)
	for file, want := range map[string]string{
		"old": jsonOf(t, rep), "a=b.xml": written(t, "junit", rep), "lines": written(t, "jsonl", rep),
		"summary": "earlier\n" + written(t, "markdown", rep),
	} {
		if got := readFile(t, file); got != want {
			t.Errorf("%s holds\n%s", file, got)
		}
	}
	if stdout.String() != textOf(t, rep, nil) || events != 1 {
		t.Errorf("%d events, and on stdout:\n%s", events, &stdout)
	}
	if before, _ := io.ReadAll(reader); string(before) != "before" {
		t.Errorf("a reader of the old file saw %.20q", before)
	}
	if info, _ := os.Stat("old"); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode became %v", info.Mode())
	}
	if left, _ := filepath.Glob(".*"); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

type jsonLine struct {
	Type, Status string
	Provisional  bool
	Result       struct {
		Target drift.Target
		Status string
	}
}

func TestStreamCorrectsWhatAClaimSuppresses(t *testing.T) {
	group, rule := resource("aws_security_group.app", drift.Modified, add("ingress", openPort(443))), resource("rule.https", drift.InSync)
	group.Differences[0].Key, rule.Claims = "sg/443", []string{"sg/443"}
	r, w := io.Pipe()
	stream, lines := report.NewStream(w), bufio.NewScanner(r)
	next := func() string {
		lines.Scan()
		var line jsonLine
		must(t, json.Unmarshal(lines.Bytes(), &line))
		return fmt.Sprint(line)
	}
	scanner := drift.Scanner{Engines: []drift.Engine{canned(root("a", group)), canned(root("b", rule))}, Progress: stream.Event}
	rep, err := scanner.Scan(t.Context()) // nobody reads yet, and the scan does not wait
	must(t, err)
	got := []string{next(), next()}
	slices.Sort(got)
	done := make(chan error)
	go func() { done <- stream.Finish(rep) }()
	got = append(got, next(), next())
	must(t, <-done)
	if want := []string{
		"{result  false {{terraform b map[]} IN_SYNC}}", "{result  true {{terraform a map[]} DRIFTED}}",
		"{result  false {{terraform a map[]} IN_SYNC}}", "{summary IN_SYNC false {{  map[]} }}",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestJSONLinesHoldTheResults(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rep := genReport.Draw(t, "report")
		out := written(t, "jsonl", rep)
		wantInert(t, out)
		lines, results := slices.Collect(strings.Lines(out)), tree(t, jsonOf(t, rep)).(object)["results"].([]any)
		if len(lines) != len(results)+1 {
			t.Fatalf("%d lines for %d results", len(lines), len(results))
		}
		for i, want := range results {
			if paths := lost("", want, tree(t, lines[i]).(object)["result"]); len(paths) > 0 {
				t.Fatalf("line %d lacks %q", i+1, paths)
			}
		}
	})
}
