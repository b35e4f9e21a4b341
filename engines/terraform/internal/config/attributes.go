package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftscan/driftscan/internal/attrpath"
)

// Attributes answers what the code says about the attributes of one resource
// instance. The zero value stands for an instance whose block is gone.
type Attributes struct {
	block *Block
	scope *scope
	each  map[string]cty.Value
	// module is the address of the module instance that scope evaluates.
	module string
}

// InCode reports whether the code still has the instance's block.
func (a Attributes) InCode() bool { return a.block != nil }

// Sets reports whether the code gives a top-level attribute or block a value, or
// may do so. An argument that is null and a dynamic block over nothing do not.
func (a Attributes) Sets(name string) bool {
	if a.block == nil {
		return false
	}
	if expr := a.block.Args[name]; expr != nil {
		return !a.scope.eval(expr, a.each).IsNull()
	}
	for _, body := range a.block.Bodies {
		if len(blocks(body, name)) > 0 {
			return true
		}
		for _, dynamic := range blocks(body, "dynamic", "name") {
			if dynamic.Labels[0] == name && !a.isEmpty(arguments(dynamic.Body)["for_each"]) {
				return true
			}
		}
	}
	return false
}

func (a Attributes) isEmpty(expr hcl.Expression) bool {
	if expr == nil {
		return false
	}
	value := a.scope.eval(expr, a.each)
	return value.IsKnown() && !value.IsNull() && value.CanIterateElements() && value.LengthInt() == 0
}

// Ignores reports whether the path of a difference is under ignore_changes.
func (a Attributes) Ignores(path string) bool {
	if a.block == nil {
		return false
	}
	expr := a.block.lifecycle("ignore_changes")
	if expr == nil {
		return false
	}
	if hcl.ExprAsKeyword(expr) == "all" {
		return true
	}
	steps := attrpath.Split(path)
	entries, _ := hcl.ExprList(expr)
	return slices.ContainsFunc(entries, func(entry hcl.Expression) bool {
		ignored := stepsOf(entry)
		return len(ignored) > 0 && len(ignored) <= len(steps) &&
			slices.EqualFunc(ignored, steps[:len(ignored)], func(key string, step attrpath.Step) bool { return key == step.Key })
	})
}

// stepsOf returns the names and keys of a reference, which old code puts in quotes.
func stepsOf(expr hcl.Expression) []string {
	traversal, diags := hcl.AbsTraversalForExpr(expr)
	if diags.HasErrors() {
		traversal, _ = hclsyntax.ParseTraversalAbs([]byte(Literal(expr)), "", hcl.InitialPos)
	}
	var steps []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step.Name)
		case hcl.TraverseAttr:
			steps = append(steps, step.Name)
		case hcl.TraverseIndex:
			steps = append(steps, text(step.Key))
		}
	}
	return steps
}
