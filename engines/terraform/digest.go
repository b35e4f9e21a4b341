package terraform

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// digestMethod must change with what goes into a digest, or a history would take
// an upgrade for an edited state.
const digestMethod = "objects1"

// digestOf stands for which objects a state manages: their blocks, and those of
// their ids and ARNs that a report always shows. A short secret can be guessed
// from a hash, and a state alone does not say which other values or instance
// keys are secret, so none goes in. It depends on neither the code nor the plan.
func digestOf(state *tfout.State) string {
	var lines []string
	for _, object := range state.Managed() {
		line := fmt.Sprintf("%q %t %t", addr.Block(object.Address), object.Tainted, object.Deposed != "")
		for _, name := range []string{"id", "arn"} {
			if id, _ := object.Attributes[name].(string); drift.IsCloudID(id) && !slices.Contains(object.Marked, name) {
				line += fmt.Sprintf(" %s=%q", name, id)
			}
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", lines))
	return fmt.Sprintf("%s:%x", digestMethod, sum[:16])
}
