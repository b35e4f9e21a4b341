package plugin

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
)

// The fields of the replies that hold schemas.
const (
	fieldSchemaDiagnostics, fieldCapabilities = 4, 6
	fieldIdentities, fieldIdentityDiagnostics = 1, 2
	// In the capabilities: the provider works without having been asked for its schema.
	fieldSchemaOptional = 2
	// In an entry of a map.
	fieldKey = 1
)

// The maps by type: resources, data sources, ephemeral resources, lists and actions.
var fieldsByType = []protowire.Number{2, 3, 8, 9, 11}

// IdentityMethod gives the identity schemas.
const IdentityMethod = "GetResourceIdentitySchemas"

// SchemaMethod returns the method that gives the schema.
func SchemaMethod(protocol int) string {
	if protocol == 5 {
		return "GetSchema"
	}
	return "GetProviderSchema"
}

// Schema holds a provider's replies about its schemas.
type Schema struct {
	Protocol int
	Provider Message
	// Identities is empty for a provider from before they existed.
	Identities Message
}

// Schema asks the provider for its schemas.
func (p *Process) Schema(ctx context.Context) (*Schema, error) {
	s := &Schema{Protocol: p.Protocol}
	var err error
	if s.Provider, err = p.Call(ctx, SchemaMethod(p.Protocol), nil); err != nil {
		return nil, err
	}
	if s.Identities, err = p.Call(ctx, IdentityMethod, nil); err != nil && status.Code(err) != codes.Unimplemented {
		return nil, err
	}
	if len(s.Provider.Errors(fieldSchemaDiagnostics))+len(s.Identities.Errors(fieldIdentityDiagnostics)) > 0 {
		return nil, errors.New("the provider gave an error in place of its schema")
	}
	return s, nil
}

// MustBeAsked reports whether each process must be asked for its schema before
// anything else.
func (s *Schema) MustBeAsked() bool {
	return s.Provider.Get(fieldCapabilities).Bytes.Get(fieldSchemaOptional).Varint == 0
}

// Cut returns the schema with only the named types. Terraform decodes all that
// it is sent, for every command.
func (s *Schema) Cut(types map[string]bool) *Schema {
	return &Schema{Protocol: s.Protocol, Provider: cut(s.Provider, types, fieldsByType...), Identities: cut(s.Identities, types, fieldIdentities)}
}

func cut(m Message, types map[string]bool, maps ...protowire.Number) Message {
	var kept Message
	for f := range m.Fields() {
		if !slices.Contains(maps, f.Number) || types[string(f.Bytes.Get(fieldKey).Bytes)] {
			kept = append(kept, f.Encoded...)
		}
	}
	return kept
}
