package doctest_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

var (
	// isCommand finds the CLI at the start of a line, a workflow's step or a later command.
	isCommand = regexp.MustCompile(`(?:^|run: |; |<\()driftscan `)
	// notRun finds what needs a real account or a past, or runs until it is stopped.
	notRun = regexp.MustCompile(`s3://|--org-role|--who|--unmanaged|driftscan (?:watch|canary|history)|watch\.Listen|inventory\.Add`)
)

func TestSamples(t *testing.T) {
	t.Parallel()
	bin := build(t) // so the Go samples compile

	t.Run("commands parse", func(t *testing.T) {
		t.Parallel()
		// With --help the CLI reads its command and its flags, and does nothing.
		script := `mkdir shards; driftscan() { command driftscan "$@" --help >/dev/null || { echo "in: driftscan $*" >&2; exit 1; }; }` + "\n"
		for _, p := range pages(t) {
			for _, b := range p.blocks {
				script += commands(b.text, nil)
			}
			script += commands(strings.Join(p.spans, "\n"), nil)
		}
		path := "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")
		estate{t.TempDir(), []string{path, "SLACK_WEBHOOK_URL=unused", "GITHUB_STEP_SUMMARY=unused", noRaceDelay}}.run(t, "the manual", script)
	})

	t.Run("run", func(t *testing.T) {
		t.Parallel()
		e := newEstate(t, bin)
		// A scan of a stack sleeps until its first poll, and t.Parallel allows only one for each core.
		var group sync.WaitGroup
		defer group.Wait()
		for _, b := range append(samples(t, "sh"), samples(t, "yaml")...) {
			if script := commands(b.text, notRun); script != "" {
				group.Go(func() { e.run(t, b.place(), script) })
			}
		}
		for _, b := range samples(t, "go") {
			if !isFunction(b) && !notRun.MatchString(b.text) {
				group.Go(func() { e.run(t, b.place(), "samples "+b.place()) })
			}
		}
	})
}

// commands returns the lines that call the CLI, less those that match except.
func commands(text string, except *regexp.Regexp) (script string) {
	for line := range strings.SplitSeq(text, "\n") {
		if isCommand.MatchString(line) && (except == nil || !except.MatchString(line)) {
			script += strings.TrimPrefix(line, "- run: ") + "\n"
		}
	}
	return script
}

func isFunction(b block) bool { return strings.HasPrefix(b.text, "func ") }

// samplesOverlay returns a file for go build's -overlay, which adds the Go
// samples to the program in testdata.
func samplesOverlay(t *testing.T) string {
	t.Helper()
	program, err := filepath.Abs("testdata/samples/main.go")
	must(t, err)
	source, err := os.ReadFile(program)
	must(t, err)
	for _, b := range samples(t, "go") {
		source = append(source, declaration(t, b)...)
	}
	dir := t.TempDir()
	whole, overlay := filepath.Join(dir, "main.go"), filepath.Join(dir, "overlay.json")
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {program: whole}})
	must(t, err)
	must(t, os.WriteFile(whole, source, 0o600))
	must(t, os.WriteFile(overlay, replacements, 0o600))
	return overlay
}

// declaration makes a function of a sample, which may leave its variables unused.
func declaration(t *testing.T, b block) string {
	t.Helper()
	code := fmt.Sprintf("\n//line %s\n%s", b.place(), b.text)
	if isFunction(b) {
		return code
	}
	if _, err := parser.ParseExpr(b.text); err == nil {
		code = "_ =" + code
	}
	function, err := parser.ParseExpr("func() {" + code + "}")
	must(t, err)
	for _, statement := range function.(*ast.FuncLit).Body.List {
		switch s := statement.(type) {
		case *ast.AssignStmt:
			for _, left := range s.Lhs {
				if name, ok := left.(*ast.Ident); ok && s.Tok == token.DEFINE && name.Name != "_" {
					code += "_ = " + name.Name + "\n"
				}
			}
		case *ast.DeclStmt:
			// A sample that quotes an interface of package drift must have the same methods.
			if quoted, ok := s.Decl.(*ast.GenDecl).Specs[0].(*ast.TypeSpec); ok {
				code += fmt.Sprintf("_, _ = %[1]s(drift.%[1]s(nil)), drift.%[1]s(%[1]s(nil))\n", quoted.Name.Name)
			}
		}
	}
	return fmt.Sprintf("\nfunc init() {\nsamples[%q] = func() error {\n%s\nreturn err\n}\n}\n", b.place(), code)
}
