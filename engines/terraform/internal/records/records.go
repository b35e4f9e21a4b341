// Package records turns a state and a plan into one record for each resource.
// Only Terraform's word that it finished reading an object makes it IN_SYNC.
package records

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/explain"
	"github.com/driftscan/driftscan/engines/terraform/internal/remedy"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// Input is what was learned about one workspace.
type Input struct {
	// Objects holds the state's managed objects.
	Objects  []tfout.Object
	Run      *tfout.Run
	Declared *config.Declarations
	// Attributes finds the code of an instance.
	Attributes func(address string) config.Attributes
	// Narrowed limits the scan to Targets.
	Narrowed bool
	Targets  []string
	// Validate returns the diagnostics that the code gives without any read. It
	// is called only if there is a warning to judge.
	Validate func() []tfout.Diagnostic
	Scrub    func(string) string
	// WithCode is set in plan mode.
	WithCode   bool
	Invocation remedy.Invocation
}

// An instance is an object of the state under its address after moves.
type instance struct {
	tfout.Object
	movedFrom string
	// change is its entry in the plan's drift, or nil.
	change *tfjson.ResourceChange
	// planned is what an apply would do. It is set only in plan mode, and only if it can be trusted.
	planned *tfjson.ResourceChange
	// block is nil if the code no longer has it.
	block   *config.Declared
	finding explain.Finding
}

type builder struct {
	Input
	instances []instance
	// objects counts the objects, deposed ones too, at each address.
	objects  map[string]int
	findings findings
}

// Build returns the records, notes and error of a workspace, without its target.
func Build(in Input) drift.Result {
	b := newBuilder(in)
	b.findings = b.readDiagnostics()
	b.explain()
	var result drift.Result
	for _, i := range b.instances {
		result.Resources = append(result.Resources, b.record(i))
	}
	result.Resources = append(result.Resources, b.notApplied()...)
	if b.WithCode {
		b.compareWithCode(&result)
	}
	b.addRemedies(result.Resources)
	slices.SortFunc(result.Resources, func(a, b drift.Resource) int { return strings.Compare(a.Address, b.Address) })
	b.conclude(&result)
	return result
}

func newBuilder(in Input) *builder {
	b := &builder{Input: in, objects: map[string]int{}}
	changes, moves := map[string]*tfjson.ResourceChange{}, maps.Clone(in.Run.Stream.Moves)
	if plan := in.Run.Plan; plan != nil {
		for _, change := range slices.Concat(plan.Drift, plan.Changes) {
			if change.PreviousAddress != "" {
				moves[change.PreviousAddress] = change.Address
			}
		}
		for _, change := range plan.Drift {
			if change.DeposedKey == "" && !change.Change.Actions.NoOp() {
				changes[change.Address] = change
			}
		}
	}
	for _, object := range in.Objects {
		i := instance{Object: object}
		if to := moves[object.Address]; to != "" && to != object.Address {
			i.movedFrom, i.Address = object.Address, to
		}
		i.change, i.block = changes[i.Address], in.Declared.Blocks[addr.Block(i.Address)]
		b.instances = append(b.instances, i)
		b.objects[i.Address]++
	}
	return b
}

func (b *builder) record(i instance) drift.Resource {
	r := drift.Resource{Address: i.Address, Type: i.Type, Status: drift.NotChecked, Notes: b.remarks(i), Claims: i.finding.Claims}
	r.ID, _ = i.Attributes["id"].(string)
	if slices.Contains(i.Sensitive, any(r.ID)) || i.block != nil && idIsSensitive(i) {
		r.ID = drift.Withheld
	}
	locate(i, &r)
	if i.Deposed != "" {
		r.Address += " (deposed " + i.Deposed + ")"
	}
	action := b.action(i)
	switch {
	case !b.isTargeted(i.Address):
		r.Reason = drift.ReasonNotTargeted
	case i.Deposed != "":
		r.Reason = drift.ReasonDeposed
	case readsNothing(i.Object):
		r.Reason, r.ID = drift.ReasonUnsupported, "" // a random value is its own id
	case action == tfjson.ActionDelete:
		r.Status = drift.Deleted
	default:
		b.compare(i, &r)
	}
	return r
}

// idIsSensitive reports whether the id copies an argument that the code marks
// sensitive. A long one would be scrubbed anyway.
func idIsSensitive(i instance) bool {
	id, ok := i.Attributes["id"].(string)
	return ok && slices.ContainsFunc(i.block.Sensitive, func(name string) bool { return i.Attributes[name] == any(id) })
}

// action returns what happened to the instance out of band, or "".
func (b *builder) action(i instance) tfjson.Action {
	switch {
	case i.change != nil && i.change.Change.Actions.Delete():
		return tfjson.ActionDelete
	case i.change != nil:
		return tfjson.ActionUpdate
	case b.Run.Plan == nil:
		return tfjson.Action(b.Run.Stream.Drift[i.Address])
	}
	return ""
}

// unchanged judges an instance in which the plan shows no change.
func (b *builder) unchanged(i instance) (drift.Status, drift.Reason) {
	stream := b.Run.Stream
	started, completed := stream.Started[i.Address], stream.Completed[i.Address]
	switch {
	case b.findings.doubted[i.Address], started > completed && !b.wasCutShort():
		return drift.NotChecked, drift.ReasonReadFailed
	case completed < b.objects[i.Address], b.Run.Plan == nil && !stream.Summarised:
		return drift.NotChecked, drift.ReasonNotReached
	}
	return drift.InSync, ""
}

func (b *builder) wasCutShort() bool { return b.Run.Err != nil && !b.Run.Stream.Summarised }

func (b *builder) remarks(i instance) []string {
	var notes []string
	if i.movedFrom != "" {
		notes = append(notes, "has a move that is not applied yet")
	}
	if i.Tainted {
		notes = append(notes, "tainted: the next apply replaces it")
	}
	if b.isOrphan(i) {
		notes = append(notes, "not in the configuration")
	}
	return append(notes, b.findings.notes[i.Address]...)
}

func (b *builder) isOrphan(i instance) bool {
	_, declared := b.Declared.Instances[i.Address]
	// Without a plan, the address may be one that a move would have replaced.
	return b.Run.Plan != nil && !declared && (i.block == nil || !i.block.Open)
}

func (b *builder) isTargeted(address string) bool {
	return !b.Narrowed || slices.ContainsFunc(b.Targets, func(t string) bool { return addr.Contains(t, address) })
}

// notApplied returns a record for what the code asks for and the state lacks.
func (b *builder) notApplied() []drift.Resource {
	var records []drift.Resource
	add := func(address, resourceType string, notes ...string) {
		reason := drift.ReasonNotApplied
		if !b.isTargeted(address) {
			reason = drift.ReasonNotTargeted
		}
		records = append(records, drift.Resource{Address: address, Type: resourceType, Status: drift.NotChecked, Reason: reason, Notes: notes})
	}
	inState := map[string]bool{}
	for address := range b.objects {
		inState[addr.Block(address)] = true
	}
	for address, resourceType := range b.Declared.Instances {
		if b.objects[address] == 0 {
			add(address, resourceType)
			inState[addr.Block(address)] = true
		}
	}
	for address, block := range b.Declared.Blocks {
		if block.Open && !inState[address] {
			add(address, block.Type, "has no instance, and its count or for_each may ask for none")
		}
	}
	return records
}
