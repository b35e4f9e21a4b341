package doctest_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"strings"
	"testing"
)

var testName = regexp.MustCompile(`^func (Test\w+)`)

// goKey names a Go sample by its page and the start of its first line.
func goKey(b block) string {
	return b.page + ": " + strings.TrimSpace(b.text[:strings.IndexAny(b.text, "({\n")])
}

// samplesProgram returns the program in testdata, with the Go samples added.
func samplesProgram(t *testing.T) []byte {
	t.Helper()
	source, err := os.ReadFile("testdata/samples/main.go")
	must(t, err)
	for _, b := range blocks(t, "go") {
		source = append(source, declaration(t, b)...)
	}
	return source
}

// declaration makes a function of a sample, which may leave its variables unused.
func declaration(t *testing.T, b block) string {
	t.Helper()
	code := fmt.Sprintf("\n//line %s\n%s", b.place(), outcomes[goKey(b)].swapped(b.text))
	if name := testName.FindStringSubmatch(b.text); name != nil {
		return code + fmt.Sprintf("\nfunc init() { samples[%q] = asTest(%s) }\n", b.place(), name[1])
	}
	if _, err := parser.ParseExpr(b.text); err == nil {
		code = "value :=" + code
	}
	code += outcomes[goKey(b)].after + "\n"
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
