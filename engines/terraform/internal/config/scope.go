package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// A scope evaluates the expressions of one module instance as far as they
// depend on variables and locals alone. Everything else is unknown.
type scope struct {
	module    *Module
	workspace string
	inputs    Inputs // for the root module

	parent *scope
	call   *Block
	each   map[string]cty.Value // count or each, for the call's arguments

	values  map[reference]cty.Value
	tainted map[reference]bool
}

// A reference is a variable or a local.
type reference struct{ kind, name string }

func rootScope(m *Module, inputs Inputs, workspace string) *scope {
	return &scope{
		module: m, inputs: inputs, workspace: workspace,
		values: map[reference]cty.Value{}, tainted: map[reference]bool{},
	}
}

func (s *scope) child(m *Module, call *Block, each map[string]cty.Value) *scope {
	child := rootScope(m, nil, s.workspace)
	child.parent, child.call, child.each = s, call, each
	return child
}

func referenceOf(traversal hcl.Traversal) (reference, bool) {
	if kind := traversal.RootName(); (kind == "var" || kind == "local") && len(traversal) > 1 {
		step, ok := traversal[1].(hcl.TraverseAttr)
		return reference{kind, step.Name}, ok
	}
	return reference{}, false
}

func (s *scope) eval(expr hcl.Expression, each map[string]cty.Value) cty.Value {
	named := map[string]map[string]cty.Value{"var": {}, "local": {}}
	variables := map[string]cty.Value{}
	for _, traversal := range expr.Variables() {
		variables[traversal.RootName()] = cty.DynamicVal
		if ref, ok := referenceOf(traversal); ok {
			named[ref.kind][ref.name] = s.value(ref)
		} else if named[traversal.RootName()] != nil {
			return cty.DynamicVal // an error would send try to its fallback
		}
	}
	for kind, values := range named {
		variables[kind] = cty.ObjectVal(values)
	}
	for name, value := range each {
		variables[name] = value
	}
	variables["terraform"] = cty.ObjectVal(map[string]cty.Value{"workspace": cty.StringVal(s.workspace)})
	value, diags := expr.Value(&hcl.EvalContext{Variables: variables, Functions: functionsFor(expr)})
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

func (s *scope) value(ref reference) cty.Value {
	if value, ok := s.values[ref]; ok {
		return value
	}
	s.values[ref] = cty.DynamicVal // ends a cycle
	if expr := s.module.locals[ref.name]; ref.kind == "local" && expr != nil {
		s.values[ref] = s.eval(expr, nil)
	} else if variable := s.module.variables[ref.name]; ref.kind == "var" && variable != nil {
		s.values[ref] = s.variable(variable)
	}
	return s.values[ref]
}

func (s *scope) variable(variable *Block) cty.Value {
	name, value, given := variable.Type, cty.DynamicVal, false
	if inputs := s.inputs[name]; len(inputs) > 0 {
		value, given = inputs[len(inputs)-1], true
	} else if s.call != nil && s.call.Args[name] != nil {
		value, given = s.parent.eval(s.call.Args[name], s.each), true
	}
	takesDefault := !given || value.IsNull() && Literal(variable.Args["nullable"]) == "false"
	if expr := variable.Args["default"]; expr != nil && takesDefault {
		value, _ = expr.Value(nil)
	}
	t, defaults := typeOf(variable)
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	return as(value, t)
}

func typeOf(variable *Block) (cty.Type, *typeexpr.Defaults) {
	if expr := variable.Args["type"]; expr != nil {
		if t, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr); !diags.HasErrors() {
			return t, defaults
		}
	}
	return cty.DynamicPseudoType, nil
}

// as converts value, or makes it unknown.
func as(value cty.Value, t cty.Type) cty.Value {
	converted, err := convert.Convert(value, t)
	if err != nil {
		return cty.DynamicVal
	}
	return converted
}
