package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Inputs holds what was given for a root's variables, lowest precedence first.
type Inputs map[string][]cty.Value

// LoadInputs reads the values of the root's variables from env, from the files
// that Terraform loads by itself, and from varFiles.
func (m *Module) LoadInputs(env map[string]string, varFiles []string) (Inputs, error) {
	inputs := Inputs{}
	for name := range m.variables {
		if raw, ok := env["TF_VAR_"+name]; ok {
			inputs[name] = []cty.Value{m.VariableValue(name, raw)}
		}
	}
	entries, err := os.ReadDir(m.Dir)
	if err != nil {
		return nil, err
	}
	var defaults, auto []string
	for _, entry := range entries {
		path := filepath.Join(m.Dir, entry.Name())
		if name := strings.TrimSuffix(entry.Name(), ".json"); name == "terraform.tfvars" {
			defaults = append(defaults, path)
		} else if strings.HasSuffix(name, ".auto.tfvars") {
			auto = append(auto, path)
		}
	}
	for _, path := range append(append(defaults, auto...), varFiles...) {
		values, err := ReadValues(path)
		if err != nil {
			return nil, fmt.Errorf("reading variables: %w", err)
		}
		for name, value := range values {
			inputs[name] = append(inputs[name], value)
		}
	}
	return inputs, nil
}

// ReadValues reads a file of variables or of backend settings.
func ReadValues(path string) (map[string]cty.Value, error) {
	body, err := parseFile(path)
	return Constants(arguments(body)), err
}

// Constants evaluates expressions without a scope. One that needs a scope is unknown.
func Constants(expressions map[string]hcl.Expression) map[string]cty.Value {
	values := make(map[string]cty.Value, len(expressions))
	for name, expr := range expressions {
		values[name], _ = expr.Value(nil)
	}
	return values
}

// VariableValue reads the text of TF_VAR_name or -var as Terraform does: it is a
// string unless the variable has a type with parts.
func (m *Module) VariableValue(name, raw string) cty.Value {
	variable := m.variables[name]
	if variable == nil {
		return cty.StringVal(raw)
	}
	if t, _ := typeOf(variable); variable.Args["type"] != nil && !t.IsPrimitiveType() {
		return ParseValue(raw)
	}
	return cty.StringVal(raw)
}

// ParseValue returns the constant that text spells in HCL, or else text itself.
func ParseValue(text string) cty.Value {
	if TooDeep([]byte("("+text)) > 0 { // as in brackets, a line does not end it
		return cty.StringVal(text)
	}
	if expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos); !diags.HasErrors() {
		if value, diags := expr.Value(nil); !diags.HasErrors() {
			return value
		}
	}
	return cty.StringVal(text)
}

// Variables returns every value that was given for each variable or is its
// default, apart by whether the variable is declared sensitive or ephemeral.
func (m *Module) Variables(inputs Inputs) (plain, sensitive map[string][]cty.Value) {
	plain, sensitive = map[string][]cty.Value{}, map[string][]cty.Value{}
	for name, v := range m.variables {
		into := plain
		if isSensitive(v) {
			into = sensitive
		}
		into[name] = append(into[name], inputs[name]...)
		if expr := v.Args["default"]; expr != nil {
			value, _ := expr.Value(nil)
			into[name] = append(into[name], value)
		}
	}
	return plain, sensitive
}

func isSensitive(variable *Block) bool {
	return Literal(variable.Args["sensitive"]) == "true" || Literal(variable.Args["ephemeral"]) == "true"
}

// Strings returns the known strings in value, at any depth.
func Strings(value cty.Value) []string {
	var all []string
	for _, part := range cty.DeepValues(value) {
		if part.Type() == cty.String && part.IsKnown() && !part.IsNull() {
			all = append(all, part.AsString())
		}
	}
	return all
}
