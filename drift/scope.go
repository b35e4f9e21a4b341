package drift

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
)

// A Scope says what a scan set out to look at, and what it found there. It
// tells a target that is gone from one that was left out.
type Scope struct {
	// Request is a digest of [Scanner.Request], or empty if that was.
	Request  string   `json:"request,omitempty"`
	Selector Selector `json:"selector,omitzero"`
	// Shard is set if the report holds only some of Targets. A merge clears it.
	Shard Shard `json:"shard,omitzero"`
	// Complete is set if discovery found targets, found none twice and failed
	// nowhere. A merge also needs every shard. It says nothing of how the targets
	// then fared.
	Complete bool `json:"complete"`
	// Targets holds, by engine, the sorted ids of all the targets that were
	// discovered and selected, in every shard. See [Result.PartOf].
	Targets map[string][]string `json:"targets"`
}

// Has reports whether discovery found the target.
func (s *Scope) Has(engine, id string) bool {
	_, found := slices.BinarySearch(s.Targets[engine], id)
	return found
}

// Same reports whether both scans are known to have been asked for the same
// thing, so that what only the earlier one found is gone, provided that the
// later one is Complete. Either may be nil.
func (s *Scope) Same(other *Scope) bool {
	return s != nil && other != nil && s.Request != "" && s.Request == other.Request && s.Selector.Equal(other.Selector)
}

func digest(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
