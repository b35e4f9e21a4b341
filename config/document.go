package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/driftscan/driftscan/drift"
)

const (
	quoteHint = "Put a value in single quotes if it starts with * or { or has brackets, ': ' or ' #' in it."
	// maxNodes bounds the work that aliases of aliases can ask for, and maxDepth
	// ends an alias that leads to itself.
	maxNodes = 1_000_000
	maxDepth = 100
	maxKeys  = 1000
	// maxText keeps a pattern within what package regexp compiles.
	maxText = 64 << 10
)

// A decoder reads a YAML tree. It keeps the first error, and after that its
// methods return zero values.
type decoder struct {
	file         string
	err          *drift.Error
	anchors      map[string]ast.Node
	nodes, depth int
}

func (d *decoder) keep(err error) {
	if d.err == nil {
		d.err = drift.AsError(err)
	}
}

func (d *decoder) source(n ast.Node) string {
	return fmt.Sprintf("%s:%d", d.file, n.GetToken().Position.Line)
}

func (d *decoder) fail(n ast.Node, hint, problem string) { d.failAt(d.source(n), hint, problem) }

// failAt scrubs the problem, which may quote something pasted by mistake.
func (d *decoder) failAt(source, hint, problem string) {
	d.keep(drift.Errorf(drift.ErrConfiguration, "%s: %s", source, new(drift.Secrets).Scrub(problem)).WithHint(hint))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// lineStart matches the part of a line in which spaces are structure.
var lineStart = regexp.MustCompile(`(?m)^[ \x{a0}-]*(?:\w+:[ \x{a0}]+)?`)

// plainSpaces undoes the no-break spaces of text that was copied from a page. YAML
// takes them for part of a key, which would move that key to an outer mapping.
func plainSpaces(text string) string {
	return lineStart.ReplaceAllStringFunc(text, func(start string) string { return strings.ReplaceAll(start, "\u00a0", " ") })
}

// document returns the file's one document, or nil if it is empty.
func (d *decoder) document(data []byte) (body ast.Node) {
	if len(data) > maxSize {
		d.failAt(d.file, "Check that this is the right file.", "the file is larger than 1 MiB")
		return nil
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // what does not decode becomes U+FFFD
	text := lineEnds.Replace(string(data))
	if i := strings.IndexAny(text, "\x00\ufffd"); i >= 0 {
		d.failAt(fmt.Sprintf("%s:%d", d.file, 1+strings.Count(text[:i], "\n")), "Save the file as UTF-8.", "the text is not UTF-8")
		return nil
	}
	tokens := lexer.Tokenize(plainSpaces(text))
	if line := tooDeep(tokens); line > 0 {
		d.failAt(fmt.Sprintf("%s:%d", d.file, line), "Check that this is the right file.", fmt.Sprintf("the file nests more than %d deep", maxDepth))
		return nil
	}
	if line := tooWide(tokens); line > 0 {
		d.failAt(fmt.Sprintf("%s:%d", d.file, line), "Check that this is the right file.", fmt.Sprintf("a mapping has more than %d keys", maxKeys))
		return nil
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		// The error's own text quotes the lines around it.
		source, problem := d.file, "the file is not YAML"
		if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
			source, problem = fmt.Sprintf("%s:%d", d.file, syntax.GetToken().Position.Line), syntax.GetMessage()
		}
		d.failAt(source, "Indent with spaces, and give each key once. "+quoteHint, problem)
		return nil
	}
	for _, doc := range file.Docs {
		switch {
		case doc.Body == nil, doc.Body.Type() == ast.DirectiveType:
		case body != nil:
			d.fail(doc.Body, "Remove the line with --- above it.", "a second YAML document starts here")
		default:
			body = doc.Body
		}
	}
	d.anchors = map[string]ast.Node{}
	if body != nil {
		for _, n := range ast.Filter(ast.AnchorType, body) {
			anchor := n.(*ast.AnchorNode)
			name := anchor.Name.GetToken().Value
			if d.anchors[name] != nil {
				d.fail(n, "Give each anchor its own name.", fmt.Sprintf("the anchor &%s is defined twice", name))
			}
			d.anchors[name] = anchor.Value
		}
	}
	return body
}

// tooDeep returns the line at which brackets, or the marks before one value, nest
// too deeply, or 0. The parser's memory grows with the square of the depth.
func tooDeep(tokens token.Tokens) (line int) {
	brackets, marks := 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			line, marks = t.Position.Line, 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType, token.AnchorType, token.TagType:
			marks++
		case token.CollectEntryType:
			marks = 0
		}
		if max(brackets, marks) > maxDepth {
			return line
		}
	}
	return 0
}

// tooWide returns the line at which a mapping gets too many keys, or 0. The
// parser's time grows with the square of their number.
func tooWide(tokens token.Tokens) (line int) {
	var columns []int // of the keys of all open mappings, in ascending order
	for _, t := range tokens {
		isKey := t.NextType() == token.MappingValueType
		if !isKey && t.Type != token.SequenceEntryType {
			continue
		}
		first, _ := slices.BinarySearch(columns, t.Position.Column)
		end, _ := slices.BinarySearch(columns, t.Position.Column+1)
		if columns = columns[:end]; isKey {
			columns = append(columns, t.Position.Column)
		}
		if len(columns)-first > maxKeys {
			return t.Position.Line
		}
	}
	return 0
}

// resolve returns the node that n stands for. It is nil for a null, and after an error.
func (d *decoder) resolve(n ast.Node) ast.Node {
	for n != nil && d.err == nil {
		if d.nodes++; d.nodes > maxNodes || d.depth > maxDepth {
			d.fail(n, "Check for an alias inside its own anchor.", "the file nests or repeats too much")
		}
		switch node := n.(type) {
		case *ast.NullNode:
			return nil
		case *ast.AnchorNode:
			n = node.Value
		case *ast.AliasNode:
			name := node.Value.GetToken().Value
			if n = d.anchors[name]; n == nil {
				d.fail(node, quoteHint, fmt.Sprintf("*%s is read as a YAML alias, and there is no such anchor", name))
			}
		case *ast.TagNode:
			if n = node.Value; node.Start.Value != "!!str" {
				d.fail(node, "Put a value that starts with ! in single quotes.", "YAML tags are not supported")
			}
		default:
			return n
		}
	}
	return nil
}
