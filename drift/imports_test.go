package drift_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

const module = "github.com/driftscan/driftscan/"

// A goPackage is what go list says of one of the module's packages.
type goPackage struct {
	ImportPath, Name, Dir                    string
	Imports, Deps, TestImports, XTestImports []string
	GoFiles, TestGoFiles, XTestGoFiles       []string
}

var listPackages = sync.OnceValues(func() (all []goPackage, err error) {
	var stderr strings.Builder
	cmd := exec.Command("go", "list", "-buildvcs=false", "-json", module+"...")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w\n%s", err, &stderr)
	}
	// From here on, the module's own packages go by their folders.
	for dec := json.NewDecoder(strings.NewReader(strings.ReplaceAll(string(out), `"`+module, `"./`))); dec.More() && err == nil; {
		all = append(all, goPackage{})
		err = dec.Decode(&all[len(all)-1])
	}
	return all, err
})

// packages returns those that fit the patterns, of which there must be some.
func packages(t *testing.T, patterns string) []goPackage {
	t.Helper()
	all, err := listPackages()
	all = slices.DeleteFunc(slices.Clone(all), func(p goPackage) bool { return !fitsAny(p.ImportPath, patterns) })
	if err != nil || len(all) == 0 {
		t.Fatalf("no package fits %s: %v", patterns, err)
	}
	return all
}

// fitsAny takes patterns as the go command does: a/... is a and all below it.
func fitsAny(path, patterns string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		top, andBelow := strings.CutSuffix(pattern, "/...")
		return path == top || andBelow && strings.HasPrefix(path, top+"/")
	})
}

func (p goPackage) isPublic() bool {
	return p.Name != "main" && len(p.GoFiles) > 0 && !strings.Contains(p.ImportPath+"/", "/internal/")
}

func (p goPackage) source(t *testing.T, files []string) (text string) {
	t.Helper()
	for _, name := range files {
		data, err := os.ReadFile(filepath.Join(p.Dir, name))
		if err != nil {
			t.Fatal(err)
		}
		text += string(data)
	}
	return text
}

func TestProgramsLinkOnlyWhatTheyUse(t *testing.T) {
	t.Parallel()
	const aws, hashicorp = " github.com/aws/...", " github.com/hashicorp/... github.com/zclconf/..."
	for _, tt := range []struct{ packages, forbidden string }{
		{"./drift ./drift/drifttest ./report ./config ./watch", aws + hashicorp},
		{"./drift ./report ./config ./watch ./engines/terraform ./engines/cloudformation", "gocloud.dev/..."},
		{"./engines/terraform ./examples/terraform-drift", aws},
		{"./engines/cloudformation/... ./drift/... ./report/... ./examples/cloudformation-drift ./examples/lambda", hashicorp},
		{"./examples/...", "testing net/http/httptest"},
	} {
		for _, p := range packages(t, tt.packages) {
			for _, linked := range p.Deps {
				if fitsAny(linked, tt.forbidden) {
					t.Errorf("a program that imports %s links %s", p.ImportPath, linked)
				}
			}
		}
	}
}

// A layer says what its packages may link of the module, besides ./drift and ./internal.
type layer struct{ packages, mayLink string }

// The first layer that fits a package is its own.
var layers = []layer{
	{"./drift ./drift/drifttest ./drift/history ./drift/awsaccount", ""},
	{"./drift/cloudtrail ./drift/inventory", "./drift/awsaccount"},
	{"./engines/terraform/...", "./engines/terraform/internal/..."},
	{"./engines/cloudformation/...", ""},
	{"./report", "./report/internal/..."},
	{"./report/notify/...", "./report/... ./drift/history"},
	{"./watch", "./report ./report/internal/..."},
	{"./config", "./watch ./report ./report/internal/..."},
	{"./canary", "./report/... ./drift/history"},
	{"./setup", "./config ./drift/... ./engines/... ./report/... ./watch"},
}

func TestDataFlowsOneWay(t *testing.T) {
	t.Parallel()
	for _, p := range packages(t, "./...") {
		if !p.isPublic() {
			continue // it is judged through the packages that link it
		}
		i := slices.IndexFunc(layers, func(l layer) bool { return fitsAny(p.ImportPath, l.packages) })
		if i < 0 {
			t.Errorf("%s is in no layer", p.ImportPath)
			continue
		}
		for _, linked := range p.Deps {
			if fitsAny(linked, "./...") && !fitsAny(linked, "./drift ./internal/... "+layers[i].mayLink) {
				t.Errorf("%s links %s", p.ImportPath, linked)
			}
		}
	}
}

func TestEnginesKnowNothingOfRulesOrReports(t *testing.T) {
	t.Parallel()
	// In a comment, such a name is a link, and stands in brackets.
	use := regexp.MustCompile(`[^\[]\bdrift\.(Rules|IgnoreRule|SeverityRule|Match|Report|Scanner)\b`)
	for _, p := range packages(t, "./engines/...") {
		if found := use.FindStringSubmatch(p.source(t, p.GoFiles)); found != nil {
			t.Errorf("%s uses drift.%s", p.ImportPath, found[1])
		}
	}
}

func TestProgramsUseOnlyThePublicAPI(t *testing.T) {
	t.Parallel()
	for _, p := range packages(t, "./examples/...") {
		for _, imported := range p.Imports {
			if strings.Contains(imported, "/internal/") {
				t.Errorf("%s imports %s", p.ImportPath, imported)
			}
		}
	}
}

func TestEveryPublicPackageHasAnExample(t *testing.T) {
	t.Parallel()
	for _, p := range packages(t, "./...") {
		if p.isPublic() && !strings.Contains(p.source(t, slices.Concat(p.TestGoFiles, p.XTestGoFiles)), "\nfunc Example") {
			t.Errorf("%s has no Example", p.ImportPath)
		}
	}
}

func TestPropertyTestsAreSeeded(t *testing.T) {
	t.Parallel()
	for _, p := range packages(t, "./...") {
		imports := slices.Concat(p.TestImports, p.XTestImports)
		if slices.Contains(imports, "pgregory.net/rapid") && !slices.Contains(imports, "./internal/seeded") {
			t.Errorf("the tests of %s use rapid, and do not import internal/seeded", p.ImportPath)
		}
	}
}
