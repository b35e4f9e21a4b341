package drift

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// fingerprint identifies a finding across scans. It hashes only what default
// disclosure shows, because a short secret can be guessed from its hash.
func fingerprint(t Target, r Resource) string {
	var lines []string
	for _, d := range disclosed(r.Differences, false) {
		lines = append(lines, fmt.Sprintf("%q %s %s %s %q", d.Path, d.Kind, d.Expected, d.Actual, d.Withheld()))
	}
	slices.Sort(lines)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s %q", t.Engine, t.ID, r.Address, r.Status, lines))
	return hex.EncodeToString(sum[:16])
}
