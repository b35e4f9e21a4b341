package config

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
)

// A call is one step of an address: a module's or a resource's name, and its key.
type call struct{ name, key string }

const keyPattern = `(\[(?:\d+|"(?:[^"\\]|\\.)*")\])?`

var (
	moduleStep   = regexp.MustCompile(`^module\.([^.\[]+)` + keyPattern + `\.`)
	resourceStep = regexp.MustCompile(`^([^\[]*)` + keyPattern)
)

func splitAddress(address string) (calls []call, resource call) {
	rest := address
	for m := moduleStep.FindStringSubmatch(rest); m != nil; m = moduleStep.FindStringSubmatch(rest) {
		calls, rest = append(calls, call{m[1], m[2]}), rest[len(m[0]):]
	}
	m := resourceStep.FindStringSubmatch(rest)
	return calls, call{m[1], m[2]}
}

// Attributes returns a function that finds the code of the instance at an
// address, with the variables and locals of its own module instance. The
// function is not safe for concurrent use.
func (t Tree) Attributes(inputs Inputs, workspace string) func(address string) Attributes {
	type placed struct {
		scope *scope
		block *Block
	}
	expanded := map[placed]map[string]map[string]cty.Value{}
	eachOf := func(s *scope, block *Block, key string) map[string]cty.Value {
		at := placed{s, block}
		if _, ok := expanded[at]; !ok {
			expanded[at], _ = s.instances(block)
		}
		return expanded[at][key]
	}
	scopes := map[string]*scope{"": rootScope(t[""], inputs, workspace)}

	return func(address string) Attributes {
		calls, resource := splitAddress(address)
		s, path, module := scopes[""], "", ""
		for _, c := range calls {
			path, module = addr.Join(path, c.name), addr.Join(module, "module."+c.name+c.key)
			block := s.module.Calls[c.name]
			if block == nil || t[path] == nil {
				return Attributes{}
			}
			if scopes[module] == nil {
				scopes[module] = s.child(t[path], block, eachOf(s, block, c.key))
			}
			s = scopes[module]
		}
		block := s.module.Resources[resource.name]
		if block == nil {
			return Attributes{}
		}
		return Attributes{block: block, scope: s, each: eachOf(s, block, resource.key), module: module}
	}
}

// Provider returns text that instances share only if they use the same provider
// configuration, and whether that has an alias. The text is "" if that is unknown.
func (a Attributes) Provider() (configuration string, aliased bool) {
	if a.block == nil {
		return "", false
	}
	name, _, _ := strings.Cut(a.block.Type, "_")
	if expr := a.block.Args["provider"]; expr != nil {
		name = providerName(expr)
	}
	module := a.module
	for s := a.scope; name != "" && s.call != nil && !s.module.configures(name); s = s.parent {
		if expr := s.call.Args["providers"]; expr != nil {
			passed, _ := hcl.ExprMap(expr)
			for _, pair := range passed {
				if providerName(pair.Key) == name {
					name = providerName(pair.Value)
					break
				}
			}
		}
		calls, _ := splitAddress(module + ".")
		last := calls[len(calls)-1]
		module = strings.TrimSuffix(strings.TrimSuffix(module, "module."+last.name+last.key), ".")
	}
	if name == "" {
		return "", true
	}
	return addr.Join(module, name), strings.Contains(name, ".")
}

// providerName is "" for an instance of a provider that OpenTofu picks by a key.
func providerName(expr hcl.Expression) string { return strings.Join(stepsOf(expr), ".") }

// configures reports whether the module has its own block for a provider.
func (m *Module) configures(name string) bool {
	for _, p := range m.providers {
		if strings.TrimSuffix(p.Type+"."+Literal(p.Args["alias"]), ".") == name {
			return true
		}
	}
	return false
}
