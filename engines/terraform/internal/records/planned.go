package records

import (
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
)

// This file is plan mode: it lays what an apply would do over the records of what was read.

type objectKey struct{ address, deposed string }

// compareWithCode expects the records of the instances first, in their order.
func (b *builder) compareWithCode(result *drift.Result) {
	planned, stale := map[objectKey]*tfjson.ResourceChange{}, b.restsOnUnread(result.Resources)
	if plan := b.Run.Plan; plan != nil {
		for _, change := range plan.Changes {
			if change.Mode == tfjson.ManagedResourceMode && b.isTargeted(change.Address) {
				planned[objectKey{change.Address, change.DeposedKey}] = change
			}
		}
		for _, output := range plan.Outputs {
			if !output.Actions.NoOp() && !b.Run.Failed && !b.Narrowed {
				result.Changes++
			}
		}
	}
	for n := range b.instances {
		i, r := &b.instances[n], &result.Resources[n]
		key := objectKey{i.Address, i.Deposed}
		change := planned[key]
		delete(planned, key)
		switch {
		case r.Failed():
		case change != nil && !stale[i.Address]:
			i.planned = change
			b.markPlanned(*i, r)
		case r.Status == drift.InSync:
			r.Status, r.Reason = drift.NotChecked, drift.ReasonNotReached
			r.Notes = append(r.Notes, "matches the state, but was not compared with the code")
		}
	}
	b.markCreations(result, planned)
	for _, r := range result.Resources {
		if r.Planned {
			result.Changes++
		}
	}
}

// restsOnUnread returns the addresses whose plan may use the stored values of a
// resource that could not be read.
func (b *builder) restsOnUnread(records []drift.Resource) map[string]bool {
	unread, stale := map[string]bool{}, map[string]bool{}
	for _, r := range records {
		// A targeted plan also reads what its targets depend on.
		if r.Failed() || b.Run.Stream.Started[r.Address] > b.Run.Stream.Completed[r.Address] {
			unread[addr.Block(r.Address)] = true
		}
	}
	if len(unread) > 0 && b.Run.Plan != nil {
		for _, r := range b.Run.Plan.Resources() {
			if slices.ContainsFunc(r.DependsOn, func(block string) bool { return unread[block] }) {
				stale[r.Address] = true
			}
		}
	}
	return stale
}

func (b *builder) markPlanned(i instance, r *drift.Resource) {
	change := i.planned.Change
	actions := change.Actions
	r.Planned = !actions.NoOp() || i.movedFrom != ""
	switch {
	case r.Status == drift.Deleted || i.Deposed != "":
		return
	case actions.Delete():
		r.Notes = append(r.Notes, "an apply would destroy it")
	case actions.Replace():
		r.Notes = append(r.Notes, "an apply would replace it")
	case !actions.Update():
		return
	case reflect.DeepEqual(change.Before, withUnknowns(change.After, change.AfterUnknown)):
		r.Notes = append(r.Notes, "an apply would change no value, only what the state marks as sensitive")
		return
	}
	r.Status, r.Reason = drift.Modified, drift.ReasonDiffersFromCode
	r.Differences = slices.Concat(r.Differences, b.newDifferences(i, r.Differences))
}

// markCreations marks, or adds, the records of what the state lacks.
func (b *builder) markCreations(result *drift.Result, planned map[objectKey]*tfjson.ResourceChange) {
	expanded := map[string]bool{}
	for key := range planned {
		expanded[addr.Block(key.address)] = true
	}
	absent := slices.DeleteFunc(result.Resources[len(b.instances):], func(r drift.Resource) bool {
		// The plan knows the instances of a block better than the code alone tells.
		block := b.Declared.Blocks[r.Address]
		return planned[objectKey{address: r.Address}] != nil ||
			r.Reason == drift.ReasonNotApplied && block != nil && block.Open && (expanded[r.Address] || b.Run.Plan != nil && !b.Run.Failed)
	})
	for _, change := range planned {
		if change.Change.Actions.Create() || change.Change.Importing != nil {
			absent = append(absent, drift.Resource{
				Address: change.Address, Type: change.Type, Status: drift.NotChecked, Reason: drift.ReasonNotApplied, Planned: true,
			})
		}
	}
	result.Resources = append(result.Resources[:len(b.instances)], absent...)
}
