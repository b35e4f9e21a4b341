// Package config reads what a scan must know from Terraform's HCL files.
// Terraform itself validates them and has the last word on what they mean.
package config

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// Files returns the names of the configuration files among a folder's entries,
// with the override files last. A .tofu file hides the .tf file of its name.
func Files(entries []fs.DirEntry) []string {
	var primary, overrides []string
	for _, entry := range entries {
		name := entry.Name()
		stem, extension := splitName(name)
		hidden := func(other fs.DirEntry) bool {
			return other.Name() == stem+strings.Replace(extension, ".tf", ".tofu", 1)
		}
		switch {
		case extension == "" || entry.IsDir() || strings.HasPrefix(name, "."):
		case !isTofu(name) && slices.ContainsFunc(entries, hidden):
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, name)
		default:
			primary = append(primary, name)
		}
	}
	return append(primary, overrides...)
}

func splitName(name string) (stem, extension string) {
	for _, extension := range []string{".tf", ".tf.json", ".tofu", ".tofu.json"} {
		if stem, ok := strings.CutSuffix(name, extension); ok {
			return stem, extension
		}
	}
	return name, ""
}

func isTofu(name string) bool {
	_, extension := splitName(name)
	return strings.HasPrefix(extension, ".tofu")
}

// parse returns as much of the file as could be parsed, also with an error.
func parse(source []byte, path string) (hcl.Body, error) {
	isJSON, check := strings.HasSuffix(path, ".json"), TooDeep
	if isJSON {
		check = jsonTooDeep
	}
	if line := check(source); line > 0 {
		return hcl.EmptyBody(), fmt.Errorf("%s:%d: the code nests more than %d deep", filepath.Base(path), line, maxDepth)
	}
	if isJSON && bytes.HasPrefix(source, []byte("\ufeff")) {
		return hcl.EmptyBody(), fmt.Errorf("%s: Terraform does not read JSON with a byte order mark: save it without one", filepath.Base(path))
	}
	var file *hcl.File
	var diags hcl.Diagnostics
	if isJSON {
		file, diags = hcljson.Parse(source, path)
	} else {
		file, diags = hclsyntax.ParseConfig(source, path, hcl.InitialPos)
	}
	for _, d := range diags {
		// The detail may quote the file, which may hold a secret.
		if d.Severity == hcl.DiagError && d.Subject != nil {
			return file.Body, fmt.Errorf("%s:%d: %s", filepath.Base(path), d.Subject.Start.Line, d.Summary)
		}
	}
	return file.Body, nil
}

func parseFile(path string) (hcl.Body, error) {
	source, err := readFile(path)
	if err != nil {
		return hcl.EmptyBody(), err
	}
	return parse(source, path)
}

// blocks returns the blocks of one type in body.
func blocks(body hcl.Body, blockType string, labels ...string) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{
		Blocks: []hcl.BlockHeaderSchema{{Type: blockType, LabelNames: labels}},
	})
	return content.Blocks
}

// arguments returns the attributes of body, whatever blocks it also has.
func arguments(body hcl.Body) map[string]hcl.Expression {
	attributes, _ := body.JustAttributes()
	expressions := make(map[string]hcl.Expression, len(attributes))
	for name, attribute := range attributes {
		expressions[name] = attribute.Expr
	}
	return expressions
}
