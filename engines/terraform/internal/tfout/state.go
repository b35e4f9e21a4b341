// Package tfout decodes what Terraform prints: states, plans, the message
// stream and diagnostics. Numbers stay exact, as json.Number.
package tfout

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// State is a stored state. It is the zero State if there is none.
type State struct {
	Lineage string
	Serial  uint64
	// Objects holds the objects of managed resources and data sources.
	Objects []Object
	// SensitiveOutputs holds the values of the root's sensitive outputs.
	SensitiveOutputs []any
}

// An Object is one object of a resource instance.
type Object struct {
	Address string
	Type    string
	// Provider is the full source address.
	Provider string
	Managed  bool
	Tainted  bool
	// Deposed is the key of an object that was replaced and awaits deletion.
	Deposed    string
	Attributes map[string]any
	// Sensitive holds the values that the state marks sensitive.
	Sensitive []any
	// Marked holds the names of the attributes that those values lie in.
	Marked []string
}

type stateFile struct {
	Version int
	Lineage string
	Serial  uint64
	Outputs map[string]struct {
		Value     any
		Sensitive bool
	}
	Resources []struct {
		Module, Mode, Type, Name, Provider string
		Instances                          []struct {
			Key             any `json:"index_key"`
			Status, Deposed string
			Attributes      map[string]any
			Sensitive       [][]pathStep `json:"sensitive_attributes"`
		}
	}
}

// ErrStateFormat means that a state is not plain JSON of format version 4.
var ErrStateFormat = errors.New("the state is not in a known format")

// ParseState decodes the output of state pull.
func ParseState(data []byte) (*State, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return &State{}, nil
	}
	var file stateFile
	if jsontree.Unmarshal(data, &file) != nil || file.Version != 4 {
		return nil, ErrStateFormat
	}
	state := &State{Lineage: file.Lineage, Serial: file.Serial}
	for _, output := range file.Outputs {
		if output.Sensitive {
			state.SensitiveOutputs = append(state.SensitiveOutputs, output.Value)
		}
	}
	for _, r := range file.Resources {
		name := r.Type + "." + r.Name
		if r.Mode != "managed" {
			name = r.Mode + "." + name
		}
		for _, instance := range r.Instances {
			object := Object{
				Address: addr.Join(r.Module, name) + keySuffix(instance.Key), Type: r.Type, Provider: providerOf(r.Provider),
				Managed: r.Mode == "managed", Tainted: instance.Status == "tainted", Deposed: instance.Deposed,
				Attributes: instance.Attributes,
			}
			for _, path := range instance.Sensitive {
				object.Sensitive = append(object.Sensitive, follow(instance.Attributes, path))
				if len(path) > 0 {
					name, _ := path[0].Value.(string)
					object.Marked = append(object.Marked, name)
				}
			}
			state.Objects = append(state.Objects, object)
		}
	}
	return state, nil
}

// Managed returns the objects of managed resources.
func (s *State) Managed() []Object {
	var managed []Object
	for _, object := range s.Objects {
		if object.Managed {
			managed = append(managed, object)
		}
	}
	return managed
}

func keySuffix(key any) string {
	switch key := key.(type) {
	case json.Number:
		return "[" + key.String() + "]"
	case string:
		return addr.Key(cty.StringVal(key))
	}
	return ""
}

// providerOf takes the source from module.a.provider["source"].alias.
func providerOf(configuration string) string {
	_, source, _ := strings.Cut(configuration, `provider["`)
	source, _, _ = strings.Cut(source, `"`)
	return source
}

// A pathStep's value is an attribute's name, or an object that holds an index.
type pathStep struct{ Value any }

// follow returns the node at the path, or the nearest one above it that exists.
func follow(node any, path []pathStep) any {
	for _, step := range path {
		key := step.Value
		if index, ok := key.(map[string]any); ok {
			key = index["value"]
		}
		switch parent := node.(type) {
		case map[string]any:
			name, _ := key.(string)
			child, ok := parent[name]
			if _, isDynamic := parent["type"]; !ok && !isDynamic {
				return nil
			} else if !ok {
				return parent["value"]
			}
			node = child
		case []any:
			number, _ := key.(json.Number)
			i, err := number.Int64()
			if err != nil || i < 0 || i >= int64(len(parent)) {
				return node
			}
			node = parent[i]
		}
	}
	return node
}
