package terragrunt

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
)

// pathArguments gives, by block, the argument that names other Terragrunt code.
var pathArguments = map[string]string{"include": "path", "dependency": "config_path"}

// reroute leads each path of other Terragrunt code from the checkout to the copy,
// however it is computed. Terragrunt would write beside the original, and heed
// its hooks and mocks. Every line keeps its number.
func (c *Copy) reroute(text []byte, path string) []byte {
	if strings.HasSuffix(path, ".json") {
		if bytes.Contains(text, []byte(c.from+"/")) {
			return []byte(unsafeFile)
		}
		return text
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if diags.HasErrors() {
		return text // Terragrunt will refuse it too
	}
	// The copy comes first, since it may lie in the checkout.
	pattern := fmt.Sprintf("/^(?:%s|%s)(/|$)/", regexp.QuoteMeta(c.to), regexp.QuoteMeta(c.from))
	replaced := fmt.Sprintf("replace(p, %s, %s)", quoted(pattern), quoted(strings.ReplaceAll(c.to, "$", "$$")+"$1"))

	type insertion struct {
		at   int
		text string
	}
	var insertions []insertion
	for _, expr := range pathsIn(file.Body.(*hclsyntax.Body)) {
		result := "p == null ? p : " + replaced
		if value, diags := expr.Value(nil); !diags.HasErrors() && value.Type() == cty.String && !value.IsNull() {
			if !filepath.IsAbs(value.AsString()) {
				continue
			}
			if target, err := filepath.EvalSymlinks(value.AsString()); err == nil && roots.Within(c.from, target) {
				result = quoted(c.place(target))
			}
		}
		insertions = append(insertions, insertion{expr.Range().Start.Byte, "[for p in ["}, insertion{expr.Range().End.Byte, "] : " + result + "][0]"})
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return b.at - a.at })
	for _, i := range insertions {
		text = slices.Concat(text[:i.at], []byte(i.text), text[i.at:])
	}
	return text
}

func pathsIn(body *hclsyntax.Body) (paths []hclsyntax.Expression) {
	for _, block := range body.Blocks {
		if attribute := block.Body.Attributes[pathArguments[block.Type]]; attribute != nil {
			paths = append(paths, attribute.Expr)
		}
	}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics { // it returns only the visitor's diagnostics
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "read_terragrunt_config" && len(call.Args) > 0 && !call.ExpandFinal {
			paths = append(paths, call.Args[0])
		}
		return nil
	})
	return paths
}

func quoted(s string) string { return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes()) }
