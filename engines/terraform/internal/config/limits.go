package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// HCL parses and evaluates by recursion, without a limit of its own, and Go
// cannot recover from a stack that overflows.
const (
	maxSize  = 32 << 20
	maxDepth = 1000
)

// readFile refuses a file that is too large, or in an encoding that hides its words.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(source) > maxSize:
		return nil, fmt.Errorf("%s: the file is larger than %d MiB", filepath.Base(path), maxSize>>20)
	case bytes.HasPrefix(source, []byte("\xff\xfe")), bytes.HasPrefix(source, []byte("\xfe\xff")):
		return nil, fmt.Errorf("%s: the file is UTF-16, which Terraform does not read: save it as UTF-8", filepath.Base(path))
	}
	return source, nil
}

// TooDeep returns the line at which HCL nests too deeply to be parsed, or 0.
func TooDeep(source []byte) (line int) { return tooDeep(source, hclsyntax.LexConfig) }

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace: hclsyntax.TokenCBrace, hclsyntax.TokenOBrack: hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen: hclsyntax.TokenCParen, hclsyntax.TokenTemplateInterp: hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// A level is an open bracket. Each operator within one item nests the item further.
type level struct {
	closer       hclsyntax.TokenType
	start, depth int
	linesEndItem bool
}

func tooDeep(source []byte, lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)) (line int) {
	marks := 0
	for _, mark := range []byte("{[(!-+*/%<>=&|?") {
		marks += bytes.Count(source, []byte{mark})
	}
	if marks <= maxDepth {
		return 0 // as for most files, which are then lexed only once
	}
	tokens, _ := lex(source, "", hcl.InitialPos) // the parser reports these
	levels := []level{{linesEndItem: true}}
	for i, token := range tokens {
		top := &levels[len(levels)-1]
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			if token.Type == hclsyntax.TokenTemplateControl {
				top.depth = max(top.start, top.depth+directives[string(tokens[i+1].Bytes)]) // the last token is the end
			}
			levels = append(levels, level{closers[token.Type], top.depth + 1, top.depth + 1, token.Type == hclsyntax.TokenOBrace})
		case top.closer:
			if levels = levels[:len(levels)-1]; token.Type == hclsyntax.TokenCBrack {
				levels[len(levels)-1].depth++ // an index may follow
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			top.depth = top.start
		case hclsyntax.TokenNewline:
			if top.linesEndItem {
				top.depth = top.start
			}
		case hclsyntax.TokenIdent:
			top.linesEndItem = top.linesEndItem && string(token.Bytes) != "for"
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
			hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq,
			hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenQuestion:
			top.depth++
		}
		if levels[len(levels)-1].depth > maxDepth {
			return token.Range.Start.Line
		}
	}
	return 0
}

// directives holds how each word after %{ changes the depth of a template.
var directives = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}

// jsonTooDeep is TooDeep for HCL's JSON form, in which each string is a template.
func jsonTooDeep(source []byte) (line int) {
	depth := 0
	for i := 0; i < len(source); i++ {
		start := i
		var template string
		switch source[i] {
		case '{', '[':
			depth++
		case '}', ']':
			depth = max(0, depth-1)
		case '"':
			for i++; i < len(source) && source[i] != '"' && source[i] >= ' '; i++ {
				if source[i] == '\\' {
					i++
				}
			}
			if i-start > maxDepth && i < len(source) {
				_ = json.Unmarshal(source[start:i+1], &template) // the parser reports this
			}
		}
		if depth > maxDepth || template != "" && tooDeep([]byte(template), hclsyntax.LexTemplate) > 0 {
			return 1 + bytes.Count(source[:start], []byte("\n"))
		}
	}
	return 0
}
