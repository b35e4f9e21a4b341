// Package doctest_test holds the README and the pages under docs/ to the product.
package doctest_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const top = "../.."

// A page is what the tests need of one Markdown file.
type page struct {
	name                  string // from the top of the repository
	blocks                []block
	spans, links, anchors []string
}

// A block is a fenced sample.
type block struct {
	page, language, text string
	line                 int
}

func (b block) place() string { return fmt.Sprintf("%s:%d", b.page, b.line) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pages returns the README, and then the others.
func pages(t *testing.T) []page {
	t.Helper()
	all := []page{readPage(t, "README.md")}
	names, err := filepath.Glob(top + "/docs/*.md")
	must(t, err)
	for _, name := range names {
		all = append(all, readPage(t, "docs/"+filepath.Base(name)))
	}
	return all
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func readPage(t *testing.T, name string) page {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(top, name))
	must(t, err)
	p := page{name: name}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	must(t, ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Heading:
			words := notInAnchor.ReplaceAllString(strings.ToLower(string(n.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(words, " ", "-"))
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.CodeSpan:
			span := source[n.FirstChild().(*ast.Text).Segment.Start:n.LastChild().(*ast.Text).Segment.Stop]
			p.spans = append(p.spans, strings.ReplaceAll(string(span), "\n", " "))
		case *ast.FencedCodeBlock:
			line := 1 + strings.Count(string(source[:n.Lines().At(0).Start]), "\n")
			p.blocks = append(p.blocks, block{name, string(n.Language(source)), string(n.Lines().Value(source)), line})
		}
		return ast.WalkContinue, nil
	}))
	return p
}

// blocks returns every page's blocks in one language.
func blocks(t *testing.T, language string) (found []block) {
	t.Helper()
	for _, p := range pages(t) {
		found = append(found, slices.DeleteFunc(p.blocks, func(b block) bool { return b.language != language })...)
	}
	if len(found) == 0 {
		t.Fatalf("there is no sample in %s", language)
	}
	return found
}

func TestLinksResolve(t *testing.T) {
	t.Parallel()
	for _, p := range pages(t) {
		for _, link := range p.links {
			to, err := url.Parse(link)
			must(t, err)
			if to.IsAbs() {
				continue
			}
			name := p.name
			if to.Path != "" {
				name = filepath.Join(filepath.Dir(p.name), to.Path)
			}
			if _, err := os.Stat(filepath.Join(top, name)); err != nil {
				t.Errorf("%s: %s leads to no file", p.name, link)
			} else if to.Fragment != "" && !slices.Contains(readPage(t, name).anchors, to.Fragment) {
				t.Errorf("%s: %s leads to no heading", p.name, link)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	all := pages(t)
	for _, p := range all[1:] {
		if !slices.Contains(all[0].links, p.name) {
			t.Errorf("the README lacks %s", p.name)
		}
	}
}
