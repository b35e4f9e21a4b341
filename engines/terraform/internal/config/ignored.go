package config

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/driftscan/driftscan/internal/attrpath"
)

// Ignored is a block's ignore_changes.
type Ignored struct {
	Range hcl.Range
	All   bool
	Paths []string
	// Explained is set if a comment in words stands in the list, at the end of one
	// of its lines, or directly above it or its lifecycle block.
	Explained bool
}

// Ignored returns what the module's resources ignore, by type.name.
func (m *Module) Ignored() map[string]Ignored {
	all, lexed := map[string]Ignored{}, map[string]hclsyntax.Tokens{}
	tokensOf := func(path string) hclsyntax.Tokens {
		if _, ok := lexed[path]; !ok {
			source, _ := os.ReadFile(path) // it has been read once already
			lexed[path], _ = hclsyntax.LexConfig(source, path, hcl.InitialPos)
		}
		return lexed[path]
	}
	for address, block := range m.Resources {
		if ignored, ok := block.ignored(tokensOf); ok {
			all[address] = ignored
		}
	}
	return all
}

func (b *Block) ignored(tokensOf func(path string) hclsyntax.Tokens) (Ignored, bool) {
	expr := b.lifecycle("ignore_changes")
	if expr == nil {
		return Ignored{}, false
	}
	ignored := Ignored{Range: expr.Range(), All: hcl.ExprAsKeyword(expr) == "all"}
	entries, _ := hcl.ExprList(expr)
	for _, entry := range entries {
		ignored.All = ignored.All || Literal(entry) == "*" // as Terraform 0.11 spelled it
		path := ""
		for _, step := range stepsOf(entry) {
			if strings.Trim(step, "0123456789") == "" {
				path += "[" + step + "]"
			} else {
				path = attrpath.Key(path, step)
			}
		}
		if path != "" {
			ignored.Paths = append(ignored.Paths, path)
		}
	}
	starts := []int{ignored.Range.Start.Line}
	for _, body := range b.Bodies {
		for _, lifecycle := range blocks(body, "lifecycle") {
			if lifecycle.DefRange.Filename == ignored.Range.Filename {
				starts = append(starts, lifecycle.DefRange.Start.Line)
			}
		}
	}
	ignored.Explained = isExplained(tokensOf(ignored.Range.Filename), ignored.Range, starts)
	return ignored, ignored.All || len(ignored.Paths) > 0
}

var (
	prose = regexp.MustCompile(`\pL\S*\s+\S*\pL|[\p{Han}\p{Hiragana}\p{Katakana}]{2}`)
	// Code that is commented out explains nothing, nor does a note to a linter.
	notProse = regexp.MustCompile(`^\W*(?:[\w-]+\s*=|(?:tflint-ignore|checkov|tfsec|trivy|nosemgrep)\b)`)
)

func isExplained(tokens hclsyntax.Tokens, list hcl.Range, starts []int) bool {
	// The comments that follow one another on lines of their own count as one.
	inWords, codeLine := false, 0
	for _, token := range tokens {
		line := token.Range.Start.Line
		switch {
		case token.Type == hclsyntax.TokenComment:
			isProse := prose.Match(token.Bytes) && !notProse.Match(token.Bytes)
			if isProse && (slices.Contains(starts, line) || list.Start.Line <= line && line <= list.End.Line) {
				return true
			}
			inWords = inWords || isProse && line != codeLine
		case token.Type == hclsyntax.TokenNewline:
		case inWords && slices.Contains(starts, line):
			return true
		default:
			inWords, codeLine = false, token.Range.End.Line
		}
	}
	return false
}
