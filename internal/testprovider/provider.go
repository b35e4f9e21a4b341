package main

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// fakeProvider shares one cloud among everything the process serves, so two
// configurations that wrongly share a process read the same folder, as they
// would with a real provider.
type fakeProvider struct{ cloud cloud }

func (*fakeProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "fake", version
}

func (*fakeProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"dir": schema.StringAttribute{Optional: true}}
	if os.Getenv("FAKE_EXPERIMENT") != "" {
		resp.Schema.Attributes["experiment"] = schema.BoolAttribute{Optional: true}
	}
}

func (*fakeProvider) ValidateConfig(ctx context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	var dir types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("dir"), &dir)...)
	if strings.HasSuffix(dir.ValueString(), "/") {
		resp.Diagnostics.AddAttributeError(path.Root("dir"), "Invalid folder", "It must not end in a slash.")
	}
}

func (p *fakeProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var dir types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("dir"), &dir)...)
	if resp.Diagnostics.HasError() || dir.IsUnknown() {
		return
	}
	p.cloud.dir = cmp.Or(dir.ValueString(), os.Getenv("FAKE_CLOUD_DIR"))
	resp.Diagnostics.Append(p.cloud.begin(ctx, "configure", configureName)...)
}

func (p *fakeProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &object{&p.cloud, "fake_thing", thingSchema()} },
		func() resource.Resource { return &object{&p.cloud, "fake_label", labelSchema()} },
	}
}

func (p *fakeProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return thingData{&p.cloud} }}
}

func (p *fakeProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return token{&p.cloud} }}
}

func (*fakeProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return upper{} }}
}
