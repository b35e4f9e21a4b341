package terragrunt

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var armed = regexp.MustCompile(`(?:before|after|error)_hook|mock_outputs|terraform_binary|download_dir|\bengine\b`)

const unsafeFile = "this file cannot be made safe, so whatever reads it must fail"

// disarm takes from a Terragrunt file what could write outside the copy, get
// past the stand-in, or put made-up values in place of a dependency's outputs.
// Every line keeps its number.
func disarm(text []byte, path string, hooks bool) []byte {
	if !armed.Match(text) {
		return text
	}
	if strings.HasSuffix(path, ".json") {
		return []byte(unsafeFile)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if diags.HasErrors() {
		return text // Terragrunt will refuse it too
	}
	body := file.Body.(*hclsyntax.Body)
	e := editor{text: text, edits: map[int]edit{}}
	for _, name := range []string{"terraform_binary", "download_dir"} {
		if attribute := body.Attributes[name]; attribute != nil {
			e.remove(attribute.Range())
		}
	}
	for _, block := range body.Blocks {
		switch block.Type {
		case "engine":
			e.remove(block.Range())
		case "dependency":
			e.limitMocks(block.Body.Attributes)
		case "terraform":
			for _, nested := range block.Body.Blocks {
				if nested.Type == "error_hook" || !hooks && strings.HasSuffix(nested.Type, "_hook") {
					e.remove(nested.Range())
				}
			}
		}
	}
	return e.apply()
}

// limitMocks keeps mock outputs only where they are the real input: the
// dependency is turned off, or its outputs are never fetched.
func (e editor) limitMocks(attributes hclsyntax.Attributes) {
	mocks := attributes["mock_outputs"]
	if mocks == nil {
		return
	}
	if object, ok := mocks.Expr.(*hclsyntax.ObjectConsExpr); ok && len(object.Items) == 0 {
		return
	}
	source := func(name, otherwise string) string {
		if attribute := attributes[name]; attribute != nil {
			return string(attribute.Expr.Range().SliceBytes(e.text))
		}
		return otherwise
	}
	if attributes["skip_outputs"] == nil && attributes["enabled"] == nil {
		e.remove(mocks.Range())
		return
	}
	// An index, since the two sides of a condition must have one type.
	e.replace(mocks.Expr.Range(), fmt.Sprintf("[{}, (%[3]s)][(%[1]s) || !(%[2]s) ? 1 : 0]",
		source("skip_outputs", "false"), source("enabled", "true"), source("mock_outputs", "")))
}

// An editor replaces parts of a text that do not overlap.
type editor struct {
	text  []byte
	edits map[int]edit // by where they start
}

type edit struct {
	end  int
	with string
}

func (e editor) replace(part hcl.Range, with string) {
	e.edits[part.Start.Byte] = edit{part.End.Byte, with}
}

func (e editor) remove(part hcl.Range) {
	e.replace(part, strings.Repeat("\n", part.End.Line-part.Start.Line))
}

func (e editor) apply() []byte {
	var out []byte
	for i := 0; i < len(e.text); {
		if edit, ok := e.edits[i]; ok {
			out, i = append(out, edit.with...), edit.end
		} else {
			out, i = append(out, e.text[i]), i+1
		}
	}
	return out
}
