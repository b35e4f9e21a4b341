package main

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

// thingData is the data source fake_thing. A missing object is an error.
type thingData struct{ cloud *cloud }

func (thingData) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "fake_thing"
}

func (thingData) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = thingDataSchema()
}

func (d thingData) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	name, diags := d.cloud.beginFor(ctx, "read_data", req.Config)
	if resp.Diagnostics = diags; diags.HasError() {
		return
	}
	value, err := d.cloud.load(name, req.Config.Raw.Type())
	if err != nil {
		resp.Diagnostics.Append(failure(err)...)
		return
	}
	resp.State.Raw = value
}

// token is the ephemeral resource fake_token.
type token struct{ cloud *cloud }

func (token) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "fake_token"
}

func (token) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = tokenSchema()
}

func (t token) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	name, diags := t.cloud.beginFor(ctx, "open", req.Config)
	resp.Diagnostics = diags
	resp.Diagnostics.Append(resp.Result.SetAttribute(ctx, path.Root("value"), "token-for-"+name)...)
}

// upper is the function provider::fake::upper.
type upper struct{}

func (upper) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "upper"
}

func (upper) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Parameters: []function.Parameter{function.StringParameter{Name: "text"}},
		Return:     function.StringReturn{},
	}
}

func (upper) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var text string
	if resp.Error = req.Arguments.Get(ctx, &text); resp.Error == nil {
		resp.Error = resp.Result.Set(ctx, strings.ToUpper(text))
	}
}
