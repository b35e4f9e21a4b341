package drift

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTheSieveLosesNoRule(t *testing.T) {
	t.Parallel()
	word := rapid.SampledFrom([]string{"tags", "tags_all", "Owner", "module", "é名", "cafe", "\u0301", "\xff\xfe", "\ufffd", ".", "/", "[0]", `["a.b"]`, "*", `\*`})
	words := rapid.SliceOfN(word, 1, 5)
	rapid.Check(t, func(t *rapid.T) {
		kind, address, path := words.Draw(t, "type"), words.Draw(t, "address"), words.Draw(t, "path")
		d := Difference{Path: strings.Join(path, "")}
		res := &Resource{Type: strings.Join(kind, ""), Address: strings.Join(address, ""), Differences: []Difference{d}}
		if rapid.Bool().Draw(t, "suppressed") {
			res.Differences, res.Suppressed = nil, res.Differences
		}
		// A pattern is made of the text's own words, so that many fit.
		like := func(parts []string) (glob string) {
			for _, part := range parts[:rapid.IntRange(0, len(parts)).Draw(t, "length")] {
				glob += rapid.SampledFrom([]string{part, part, "*"}).Draw(t, "part")
			}
			return glob
		}
		var rules Rules
		for range 20 {
			rules.Ignore = append(rules.Ignore, IgnoreRule{Match: Match{Type: like(kind), Address: like(address), Path: like(path)}})
		}
		compiled := rules.compile(time.Time{})
		passed := compiled.sieve.pass(res)
		for i, rule := range compiled.ignore {
			if rule.fitsResource(res) && rule.fitsPath(pathNames(d)) && !slices.Contains(passed, i) {
				t.Fatalf("the sieve lost the rule %q for %+v", rules.Ignore[i].Match, res)
			}
		}
	})
}
