package drift

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTheSieveFindsExactlyTheRulesThatFit(t *testing.T) {
	t.Parallel()
	word := rapid.SampledFrom([]string{"tags", "tags_all", "Owner", "module", "é名", "cafe", "\u0301", "\xff\xfe", "\ufffd", ".", "/", "[0]", `["a.b"]`, "*", `\*`})
	words := rapid.SliceOfN(word, 1, 5)
	rapid.Check(t, func(t *rapid.T) {
		kind, address, path := words.Draw(t, "type"), words.Draw(t, "address"), words.Draw(t, "path")
		id, label := words.Draw(t, "target"), words.Draw(t, "label")
		target := Target{ID: strings.Join(id, ""), Labels: map[string]string{"env": strings.Join(label, "")}}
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
		var matches []Match
		var rules []*matcher
		for i := range 20 {
			matches = append(matches, Match{Target: like(id), Type: like(kind), Address: like(address), Path: like(path)})
			if value := like(label); value != "" {
				matches[i].Labels = map[string]string{"env": value}
			}
			rules = append(rules, matches[i].compile())
		}
		s := newSieve(rules).in(target)
		found := s.fitting(res)
		if !slices.IsSorted(found) {
			t.Fatalf("out of order: %v", found)
		}
		for i, rule := range rules {
			fits, isFound := rule.fitsTarget(target) && rule.fitsResource(res), slices.Contains(found, i)
			isWhole := rule.kind == nil && rule.address == nil && rule.path == nil
			if fits != isFound && (isFound || rule.fitsPath(pathNames(d))) || isWhole && fits != slices.Contains(s.general, i) {
				t.Fatalf("the rule %q: fits %t, found %t, for %+v in %+v", matches[i], fits, isFound, res, target)
			}
		}
	})
}
