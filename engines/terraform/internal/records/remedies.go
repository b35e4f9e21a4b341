package records

import (
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/remedy"
)

// addRemedies expects the records of the instances first, in their order.
func (b *builder) addRemedies(records []drift.Resource) {
	// Terraform refuses a -target that leaves out a pending move.
	hasMoves := slices.ContainsFunc(b.instances, func(i instance) bool { return i.movedFrom != "" })
	for n := range records {
		r := &records[n]
		if !r.Status.Drifted() && !r.Planned {
			continue
		}
		var facts remedy.Facts
		if n < len(b.instances) {
			facts = b.facts(b.instances[n])
		}
		if !hasMoves {
			facts.Target = r.Address
		}
		b.Invocation.Write(r, facts)
	}
}

func (b *builder) facts(i instance) remedy.Facts {
	facts := remedy.Facts{Code: b.Attributes(i.Address), Orphan: b.isOrphan(i), Tainted: i.Tainted, Attributes: i.Attributes}
	if i.planned == nil {
		return facts
	}
	planned := b.plannedDifferences(i)
	facts.Changes = func(path string) bool { return touches(planned, path) }
	unknowns, _ := i.planned.Change.AfterUnknown.(map[string]any)
	for name, mark := range unknowns {
		if mark == true {
			facts.Open = append(facts.Open, name)
		}
	}
	if actions := i.planned.Change.Actions; actions.Delete() {
		facts.Action = remedy.Destroy
	} else if actions.Replace() {
		facts.Action = remedy.Replace
	}
	return facts
}
