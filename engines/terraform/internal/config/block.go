package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// lifecycle returns an argument of the block's lifecycle block, or nil.
func (b *Block) lifecycle(name string) hcl.Expression {
	var last hcl.Expression
	for _, body := range b.Bodies {
		for _, lifecycle := range blocks(body, "lifecycle") {
			if expr := arguments(lifecycle.Body)[name]; expr != nil {
				last = expr
			}
		}
	}
	return last
}

// parts returns the expressions of each argument and of each type of nested
// block, dynamic ones included, by the attribute that they set.
func (b *Block) parts() map[string][]hcl.Expression {
	parts := map[string][]hcl.Expression{}
	for name, expr := range b.Args {
		parts[name] = append(parts[name], expr)
	}
	for _, body := range b.Bodies {
		native, ok := body.(*hclsyntax.Body)
		if !ok {
			continue // in JSON, a nested block reads as an argument
		}
		for _, nested := range native.Blocks {
			name := nested.Type
			if name == "dynamic" && len(nested.Labels) > 0 {
				name = nested.Labels[0]
			}
			parts[name] = append(parts[name], expressions(nested.Body)...)
		}
	}
	return parts
}

func expressions(body *hclsyntax.Body) []hcl.Expression {
	var all []hcl.Expression
	for _, attribute := range body.Attributes {
		all = append(all, attribute.Expr)
	}
	for _, nested := range body.Blocks {
		all = append(all, expressions(nested.Body)...)
	}
	return all
}

// sensitiveParts finds what the code marks sensitive. The state learns of a
// mark only at the next apply, and a refresh goes by the state.
func (s *scope) sensitiveParts(block *Block) []string {
	var names []string
	for name, expressions := range block.parts() {
		if slices.ContainsFunc(expressions, s.isSensitive) {
			names = append(names, name)
		}
	}
	return names
}

func (s *scope) isSensitive(expr hcl.Expression) bool {
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "nonsensitive" {
		return false
	}
	if native, ok := expr.(hclsyntax.Expression); ok && slices.Contains(calls(native), "sensitive") {
		return true
	}
	return slices.ContainsFunc(expr.Variables(), func(traversal hcl.Traversal) bool {
		ref, ok := referenceOf(traversal)
		return ok && s.isTainted(ref)
	})
}

func (s *scope) isTainted(ref reference) bool {
	if tainted, ok := s.tainted[ref]; ok {
		return tainted
	}
	s.tainted[ref] = false // ends a cycle
	if expr := s.module.locals[ref.name]; ref.kind == "local" && expr != nil {
		s.tainted[ref] = s.isSensitive(expr)
	} else if variable := s.module.variables[ref.name]; ref.kind == "var" && variable != nil {
		s.tainted[ref] = isSensitive(variable) ||
			s.call != nil && s.call.Args[ref.name] != nil && s.parent.isSensitive(s.call.Args[ref.name])
	}
	return s.tainted[ref]
}
