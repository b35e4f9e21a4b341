// Package addr spells and matches the addresses of Terraform resources.
package addr

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Key returns the suffix for an instance key, a string or a number, as
// Terraform spells it: ["a"] or [0].
func Key(key cty.Value) string {
	return "[" + string(hclwrite.TokensForValue(key).Bytes()) + "]"
}

// Join returns the address of something in a module. The root module is "".
func Join(module, name string) string {
	if module == "" {
		return name
	}
	return module + "." + name
}

var keys = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// Block returns the address without its instance keys, which names a block of
// the configuration.
func Block(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	return keys.ReplaceAllString(address, "")
}

// Contains reports whether address is the module, block or instance that outer
// names, or lies inside it.
func Contains(outer, address string) bool {
	rest, ok := strings.CutPrefix(address, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// shape matches an address in which # stands for each key.
var shape = regexp.MustCompile(`^(?:module\.[^.#[]+#?\.)*(?:data\.)?[^.#[]+\.[^.#[]+#?$`)

// Parse checks an address that a user typed, and returns Terraform's spelling.
func Parse(text string) (string, error) {
	steps, diags := hclsyntax.ParseTraversalAbs([]byte(strings.TrimSpace(text)), "", hcl.InitialPos)
	var address string
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			address = step.Name
		case hcl.TraverseAttr:
			address += "." + step.Name
		case hcl.TraverseIndex:
			address += Key(step.Key)
		}
	}
	if diags.HasErrors() || !shape.MatchString(keys.ReplaceAllString(address, "#")) {
		return "", fmt.Errorf("%q is not the address of a resource or a module", text)
	}
	return address, nil
}
