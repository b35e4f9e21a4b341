package main

import (
	"context"
	"maps"

	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	ephemeralschema "github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func thingSchema() schema.Schema {
	s := objectSchema(map[string]schema.Attribute{
		"description": schema.StringAttribute{Optional: true},
		"note":        schema.StringAttribute{Optional: true},
		"size":        schema.NumberAttribute{Optional: true},
		"enabled":     schema.BoolAttribute{Optional: true},
		"tags":        schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"items":       schema.ListAttribute{Optional: true, ElementType: types.StringType},
		"members":     schema.SetAttribute{Optional: true, ElementType: types.StringType},
		"secret":      schema.StringAttribute{Optional: true, Sensitive: true},
		"secret_wo":   schema.StringAttribute{Optional: true, WriteOnly: true},
		"legacy":      schema.StringAttribute{Optional: true, DeprecationMessage: "Use note instead."},
		"risky":       schema.StringAttribute{Optional: true, Validators: []validator.String{warnWhenSet{}}},
		"status":      computed(), // "running" once created
		"endpoint":    computed(), // null once created
	})
	s.Blocks = map[string]schema.Block{
		"rule": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{
			Attributes: map[string]schema.Attribute{
				"from_port":   schema.Int64Attribute{Optional: true},
				"to_port":     schema.Int64Attribute{Optional: true},
				"protocol":    schema.StringAttribute{Optional: true},
				"cidr_blocks": schema.ListAttribute{Optional: true, ElementType: types.StringType},
			},
		}},
	}
	return s
}

func labelSchema() schema.Schema {
	return objectSchema(map[string]schema.Attribute{
		"thing_id": schema.StringAttribute{Optional: true},
		"value":    schema.StringAttribute{Optional: true},
	})
}

// objectSchema adds name, and id, which is a copy of it.
func objectSchema(attributes map[string]schema.Attribute) schema.Schema {
	s := schema.Schema{Attributes: map[string]schema.Attribute{
		"id": computed(),
		"name": schema.StringAttribute{
			Required:      true,
			PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
		},
	}}
	maps.Copy(s.Attributes, attributes)
	if version != "1.0.0" {
		s.Version = 1
	}
	return s
}

func computed() schema.Attribute {
	return schema.StringAttribute{
		Computed:      true,
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

func thingDataSchema() dataschema.Schema {
	return dataschema.Schema{Attributes: map[string]dataschema.Attribute{
		"name":        dataschema.StringAttribute{Required: true},
		"id":          dataschema.StringAttribute{Computed: true},
		"description": dataschema.StringAttribute{Computed: true},
		"note":        dataschema.StringAttribute{Computed: true},
		"size":        dataschema.NumberAttribute{Computed: true},
	}}
}

func tokenSchema() ephemeralschema.Schema {
	return ephemeralschema.Schema{Attributes: map[string]ephemeralschema.Attribute{
		"name":  ephemeralschema.StringAttribute{Required: true},
		"value": ephemeralschema.StringAttribute{Computed: true, Sensitive: true}, // "token-for-NAME"
	}}
}

// warnWhenSet gives a warning that is neither a deprecation nor a failed read.
type warnWhenSet struct{}

func (warnWhenSet) Description(context.Context) string { return "warns about any value" }

func (w warnWhenSet) MarkdownDescription(ctx context.Context) string { return w.Description(ctx) }

func (warnWhenSet) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if !req.ConfigValue.IsNull() {
		resp.Diagnostics.AddAttributeWarning(req.Path, "Risky setting", "This setting is not recommended.")
	}
}
