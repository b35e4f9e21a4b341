package records

import (
	"encoding/json"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/engines/terraform/internal/explain"
)

// explain judges all instances together, since one may account for a change to another.
func (b *builder) explain() {
	refreshed := map[string]*tfjson.StateResource{}
	var callers []string
	if plan := b.Run.Plan; plan != nil {
		for _, r := range plan.Resources() {
			if r.DeposedKey == "" {
				refreshed[r.Address] = r
			}
			if account, ok := r.AttributeValues["account_id"].(string); ok && r.Type == "aws_caller_identity" {
				callers = append(callers, account)
			}
		}
	}
	objects := make([]explain.Object, len(b.instances))
	for n, i := range b.instances {
		objects[n] = b.object(i, refreshed[i.Address])
	}
	for n, finding := range explain.Explain(objects, callers...) {
		b.instances[n].finding = finding
	}
}

// object describes an instance. One whose own record would not show a change
// counts as unread, so that the change cannot excuse another.
func (b *builder) object(i instance, refreshed *tfjson.StateResource) explain.Object {
	o := explain.Object{Address: i.Address, Type: i.Type, Before: i.Attributes, Code: b.Attributes(i.Address)}
	var masks []any
	if refreshed != nil && i.Deposed == "" {
		var mask any
		_ = json.Unmarshal(refreshed.SensitiveValues, &mask) // it has been decoded once already
		masks = append(masks, mask)
		o.Account, _ = refreshed.IdentityValues["account_id"].(string)
	}
	switch {
	case i.Deposed != "" || !b.isTargeted(i.Address) || readsNothing(i.Object):
	case i.change != nil:
		change := i.change.Change
		masks = append(masks, change.BeforeSensitive, change.AfterSensitive)
		o.Read = true
		o.Before, _ = change.Before.(map[string]any)
		o.After, _ = change.After.(map[string]any)
		for name := range o.After {
			if _, stored := i.Attributes[name]; !stored && len(i.Attributes) > 0 {
				o.NewAttributes = append(o.NewAttributes, name)
			}
		}
	case b.action(i) != "": // only the stream says so, and it has no values
		o.Read = b.action(i) == tfjson.ActionDelete
	default:
		if status, _ := b.unchanged(i); status == drift.InSync {
			if refreshed != nil {
				o.Before = refreshed.AttributeValues
			}
			o.Read, o.After = true, o.Before
		}
	}
	o.Mask = diff.MaskOf(masks...).With(i.Marked)
	if i.block != nil {
		o.Mask = o.Mask.With(i.block.Sensitive)
	}
	return o
}

// compare fills in the differences. An update in which none can be seen stays
// MODIFIED, unless all of it is explained.
func (b *builder) compare(i instance, r *drift.Resource) {
	r.Differences, r.Suppressed = i.finding.Differences, i.finding.Suppressed
	if len(r.Differences) == 0 && (b.action(i) == "" || len(r.Suppressed) > 0) {
		r.Status, r.Reason = b.unchanged(i)
		return
	}
	r.Status = drift.Modified
	if i.finding.Absorbed {
		r.Reason = drift.ReasonAbsorbed
	}
}
