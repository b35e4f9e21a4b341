package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// maxUnmanagedLines is how many unmanaged resources of a place the formats with
// little room name. The text report, the page's list and JSON have them all.
const maxUnmanagedLines = 50

// unmanagedIn returns the unmanaged resources that no rule accepts, the worst first.
func unmanagedIn(result *drift.Result) (found []*drift.Resource) {
	for i := range result.Resources {
		if res := &result.Resources[i]; res.Unmanaged() {
			found = append(found, res)
		}
	}
	slices.SortStableFunc(found, func(a, b *drift.Resource) int { return b.Severity.Rank() - a.Severity.Rank() })
	return found
}

// inventoryCounts is the heading of an inventory's result.
func inventoryCounts(result *drift.Result) string {
	text := fmt.Sprintf("%d unmanaged of %d listed", len(unmanagedIn(result)), result.Inventory.Listed)
	if n := result.Inventory.Undecided; n > 0 {
		text += fmt.Sprintf(", %d undecided", n)
	}
	if len(result.Inventory.Incomplete) > 0 {
		text += ", incomplete"
	}
	return text
}

// inventoryHeadline sums up all inventories, and is empty without any.
func inventoryHeadline(rep *drift.Report) string {
	found, listed, incomplete := 0, false, false
	for i := range rep.Results {
		if result := &rep.Results[i]; result.Inventory != nil {
			found += len(unmanagedIn(result))
			listed, incomplete = true, incomplete || len(result.Inventory.Incomplete) > 0
		}
	}
	switch {
	case !listed:
		return ""
	case !incomplete:
		return "; " + plural(found, "unmanaged resource")
	case found == 0:
		return "; the list of unmanaged resources is incomplete"
	}
	return "; at least " + plural(found, "unmanaged resource")
}

// withoutInventories keeps what was listed out of the totals of what was scanned.
func withoutInventories(rep *drift.Report) *drift.Report {
	scanned := *rep
	scanned.Results = slices.DeleteFunc(slices.Clone(rep.Results), func(r drift.Result) bool { return r.Inventory != nil })
	return &scanned
}

// tellBlindSpots has only the last of the inventories that share blind spots tell them.
func tellBlindSpots(targets []target) {
	told := map[string]bool{}
	for i := range slices.Backward(targets) {
		if inventory := targets[i].Inventory; inventory != nil {
			if key := strings.Join(inventory.BlindSpots, "\x00"); !told[key] {
				told[key], targets[i].blindSpots = true, inventory.BlindSpots
			}
		}
	}
}

// inventoryRemarks says what the target's inventory lacks, if it has one.
func (t target) inventoryRemarks() (remarks []remark) {
	if t.Inventory != nil {
		for _, reason := range t.Inventory.Incomplete {
			remarks = append(remarks, remark{"gap", "the answer is incomplete: " + reason})
		}
	}
	for _, spot := range t.blindSpots {
		remarks = append(remarks, remark{"blind", spot})
	}
	return remarks
}

func (p *page) inventory(t target) {
	for _, res := range unmanagedIn(t.Result) {
		p.line(differenceIndent, severityLabel(res.Severity), span{cyan, "?"}, span{bold, " " + res.Address}, span{dim, "  " + res.Type})
	}
	for _, remark := range t.inventoryRemarks() {
		p.paragraph(detailIndent, label(cyan, remark.label), remark.text)
	}
}

func (l *lines) inventory(t target) {
	all := unmanagedIn(t.Result)
	for _, res := range all[:min(len(all), maxUnmanagedLines)] {
		l.add(fmt.Sprintf("unmanaged: %s (%s, %s)", res.Address, res.Type, resourceView{Resource: res}.severity()))
	}
	if more := len(all) - maxUnmanagedLines; more > 0 {
		l.add(fmt.Sprintf("  (%d more unmanaged resources are in the JSON report)", more))
	}
	for _, remark := range t.inventoryRemarks() {
		l.paragraph(remark.label+": ", remark.text)
	}
}
