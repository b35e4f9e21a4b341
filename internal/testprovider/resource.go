package main

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// object is a managed resource of any schema, kept whole in one file.
type object struct {
	cloud    *cloud
	typeName string
	schema   schema.Schema
}

func (o *object) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = o.typeName
}

func (o *object) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = o.schema
}

func (o *object) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.Diagnostics = o.write(ctx, "create", req.Plan, &resp.State)
}

func (o *object) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics = o.write(ctx, "update", req.Plan, &resp.State)
}

func (o *object) write(ctx context.Context, op string, plan tfsdk.Plan, state *tfsdk.State) diag.Diagnostics {
	name, diags := o.cloud.beginFor(ctx, op, plan)
	if diags.HasError() {
		return diags
	}
	computed := map[tftypes.AttributeName]*string{"id": &name, "status": new("running")}
	value, err := tftypes.Transform(plan.Raw, func(p *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if v.IsKnown() {
			return v, nil
		}
		attribute, _ := p.LastStep().(tftypes.AttributeName)
		return tftypes.NewValue(tftypes.String, computed[attribute]), nil
	})
	if err != nil {
		return failure(err)
	}
	state.Raw = value
	return failure(o.cloud.save(name, value))
}

func (o *object) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	name, diags := o.cloud.beginFor(ctx, "read", req.State)
	if len(diags) > 0 { // A warning too leaves the old values in place.
		resp.Diagnostics = diags
		return
	}
	value, err := o.cloud.load(name, req.State.Raw.Type())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		resp.State.RemoveResource(ctx)
	case err != nil:
		resp.Diagnostics = failure(err)
	default:
		resp.State.Raw = value
	}
}

func (o *object) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	name, diags := o.cloud.beginFor(ctx, "delete", req.State)
	if diags.HasError() {
		resp.Diagnostics = diags
		return
	}
	resp.Diagnostics = failure(os.RemoveAll(o.cloud.objectFile(name)))
}

func (*object) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("name"), req, resp)
}

func (o *object) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	keep := func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
		value, err := decode(req.RawState.JSON, o.schema.Type().TerraformType(ctx))
		resp.State.Raw, resp.Diagnostics = value, failure(err)
	}
	return map[int64]resource.StateUpgrader{0: {StateUpgrader: keep}}
}
