package drift_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
)

func drawEstate(t *rapid.T) (results []drift.Result) {
	keys := rapid.SampledFrom([]string{"", "k1", "k2"})
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		result := part(id, nil)
		for i := range rapid.IntRange(1, 3).Draw(t, "resources") {
			address := fmt.Sprintf("r[%d]", i)
			r := rapid.SampledFrom([]drift.Resource{
				inSync(address), deleted(address), modified(address), unread(address, drift.ReasonReadFailed), unread(address, drift.ReasonNotApplied),
				modified(address, keyed("ingress", keys.Draw(t, "key"))),
				modified(address, keyed("ingress", keys.Draw(t, "key")), added("login", tree(t, `{"port": 1, "password": "x"}`)), added("tags.A", "b")),
				modified(address, keyed("ingress", keys.Draw(t, "key")), keyed("ingress", "k3"), changed("env", tree(t, `{"a": "x y", "n": 1}`), tree(t, `{"n": 2}`))),
			}).Draw(t, "record")
			if r.Planned = !r.Failed() && rapid.Bool().Draw(t, "planned"); r.Planned {
				result.Changes++
			}
			result.Resources = append(result.Resources, claiming(r, rapid.SampledFrom([]string{"", "", "k1", "k2", "k3"}).Draw(t, "claim")))
		}
		results = append(results, result)
	}
	return results
}

func drawScanner(t *rapid.T) drift.Scanner {
	s := ignoring(rapid.SliceOfN(rapid.SampledFrom([]drift.Match{
		{Target: "a"}, {Address: "r[1]"}, {Path: "ingress"}, {Path: "tags.*"}, {Target: "b", Path: "*"}, {Type: "none"},
	}), 0, 3).Draw(t, "rules")...)
	if rapid.Bool().Draw(t, "severity") {
		s.Rules.Severity = []drift.SeverityRule{{Match: drift.Match{Path: "ingress"}, Severity: drift.Low}}
	}
	s.ShowValues = rapid.Bool().Draw(t, "show")
	return s
}

func TestRulesLoseNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		results := drawEstate(t)
		rep := scan(t, drawScanner(t), estate(results...))
		for i, result := range rep.Results {
			equal(t, "failure", result.Failed(), results[i].Failed())
			equal(t, "changes", result.Changes+result.IgnoredChanges, results[i].Changes)
			for j, r := range result.Resources {
				before := results[i].Resources[j]
				all := slices.Concat(r.Differences, r.Suppressed)
				if before.Status.Drifted() && !r.Status.Drifted() && len(r.Suppressed) == 0 || !before.Status.Drifted() && r.Status != before.Status {
					t.Errorf("%+v became %+v", before, r)
				}
				equal(t, "differences", len(slices.DeleteFunc(all, func(d drift.Difference) bool { return d.Path == "" })), len(before.Differences))
			}
		}
	})
}

func TestAPastedAddressMatchesOnlyItself(t *testing.T) {
	t.Parallel()
	key := rapid.StringOf(rapid.RuneFrom([]rune(`ab0 .[]"'\/?$(|é“`)))
	rapid.Check(t, func(t *rapid.T) {
		own, other := "a.b["+strconv.Quote(key.Draw(t, "own"))+"]", "a.b["+strconv.Quote(key.Draw(t, "other"))+"]"
		s := ignoring(drift.Match{Address: own})
		equal(t, own, isIgnored(t, s, deleted(own)), true)
		equal(t, other, isIgnored(t, s, deleted(other)), own == other)
		path := strings.TrimPrefix(own, "a.")
		equal(t, path, isIgnored(t, ignoring(drift.Match{Path: path}), modified("a", added(path, 1))), true)
	})
}

func TestAnyTextIsAPattern(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + string(rapid.SliceOf(rapid.SampledFrom([]byte("a.*\\/[]\"'(\x00\xff\n"))).Draw(t, "text"))
		s := ignoring(drift.Match{Target: text}, drift.Match{Address: text}, drift.Match{Path: text})
		equal(t, "ignored", isIgnored(t, s, modified("a", added("b", 1))), false)
	})
}
