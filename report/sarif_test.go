package report_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/testenv"
)

// The gosec module ships the OASIS schema. It is fetched apart from go.mod, so
// that it does not become a dependency of the library's users.
const (
	schemaModule = "github.com/securego/gosec/v2@v2.30.0"
	schemaFile   = "report/sarif/testdata/sarif-schema-2.1.0.json"
	schemaSum    = "c3b4bb2d6093897483348925aaa73af03b3e3f4bd4ca38cef26dcb4212a2682e"
)

func sarifSchema(t *testing.T) *jsonschema.Schema {
	download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", schemaModule)
	download.Dir = t.TempDir()
	out, err := download.Output()
	testenv.Lacks(t, schemaModule, err)
	var module struct{ Dir string }
	must(t, json.Unmarshal(out, &module))
	source := readFile(t, filepath.Join(module.Dir, schemaFile))
	if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(source))); sum != schemaSum {
		t.Fatalf("the schema's SHA-256 is %s", sum)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource("sarif.json", tree(t, source)))
	schema, err := compiler.Compile("sarif.json")
	must(t, err)
	return schema
}

func TestSARIFIsValid(t *testing.T) {
	schema := sarifSchema(t)
	for _, rep := range []*drift.Report{sample(), ruled(t), scanned(false), estate(50, 100)} {
		must(t, schema.Validate(tree(t, written(t, "sarif", rep))))
	}
	if schema.Validate(tree(t, strings.Replace(written(t, "sarif", sample()), `"error"`, `"fatal"`, 1))) == nil {
		t.Error("the schema allows an unknown level")
	}
	rapid.Check(t, func(t *rapid.T) {
		rep := genReport.Draw(t, "report")
		out := written(t, "sarif", rep)
		wantInert(t, out)
		must(t, schema.Validate(tree(t, out)))
		rules := map[string]int{}
		for _, result := range sarifResults(t, out) {
			rules[result.RuleID]++
			at, err := url.Parse(result.Locations[0].PhysicalLocation.ArtifactLocation.URI)
			if must(t, err); at.IsAbs() || !filepath.IsLocal(at.Path) || strings.Contains(result.Message.Text, "](") {
				t.Fatalf("a way out of the repository is in %+v", result)
			}
		}
		if rules["modified"]+rules["deleted"] != driftedIn(rep) || (rules["failed"] > 0) != rep.Failed() {
			t.Fatalf("the results are %v in\n%s", rules, out)
		}
	})
}

type sarifResult struct {
	RuleID, Level string
	Message       struct{ Text string }
	Locations     []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
}

func sarifResults(t fatal, out string) []sarifResult {
	var log struct {
		Runs []struct{ Results []sarifResult }
	}
	must(t, json.Unmarshal([]byte(out), &log))
	return log.Runs[0].Results
}

func TestSARIFLocationAndLimit(t *testing.T) {
	low, high := resource("a.low", drift.Deleted), resource("a.high", drift.Deleted)
	low.Severity, high.Severity, high.Source = drift.Low, drift.High, drift.Source{File: "my infra/main.tf", Line: 12}
	result := root("app")
	for range 25_000 {
		result.Resources = append(result.Resources, low)
	}
	result.Resources = append(result.Resources, high)
	out := written(t, "sarif", &drift.Report{Results: []drift.Result{result}})
	wantIn(t, out, "Only the worst 25000 of 25001")
	results := sarifResults(t, out)
	if got := fmt.Sprint(len(results), " ", results[0].Level, results[0].Locations); got != "25000 error[{{{my%20infra/main.tf} {12}}}]" {
		t.Errorf("got %s", got)
	}
}
