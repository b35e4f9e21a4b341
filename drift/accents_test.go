package drift_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

func TestAccentsMatchInEitherForm(t *testing.T) {
	t.Parallel()
	for _, forms := range [][2]string{{"caf\u00e9", "cafe\u0301"}, {"cafe\u0301", "caf\u00e9"}} {
		typed, saved := forms[0], forms[1]
		result := part("infra/"+saved, nil, modified(`a.b["`+saved+`"]`, added(`tags["`+saved+`"]`, map[string]any{saved: saved})))
		result.Target.Labels = map[string]string{saved: saved}
		for word, want := range map[string]bool{typed: true, "cafe": false} {
			for _, m := range []drift.Match{
				{Target: "infra/" + word}, {Target: "*" + word}, {Address: "a.b[" + word + "]"}, {Path: "tags." + word},
				{Labels: map[string]string{word: "*"}}, {Labels: map[string]string{saved: word}},
			} {
				equal(t, fmt.Sprintf("ignoring %+q", m), scan(t, ignoring(m), estate(result)).Status() == drift.VerdictInSync, want)
				m.Path = cmp.Or(m.Path, "tags")
				rated := scan(t, drift.Scanner{Rules: drift.Rules{Severity: []drift.SeverityRule{{Match: m, Severity: drift.High}}}}, estate(result))
				equal(t, fmt.Sprintf("rating %+q", m), rated.Results[0].Resources[0].Severity == drift.High, want)
			}
			pinned := ignoring(drift.Match{Path: "tags"})
			pinned.Rules.Ignore[0].Value = drift.ValueOf(map[string]any{typed: word})
			equal(t, fmt.Sprintf("pinning %+q", word), scan(t, pinned, estate(result)).Status() == drift.VerdictInSync, want)
			for _, text := range []string{word, typed + "=" + word} {
				s, err := drift.ParseSelector(text)
				equal(t, fmt.Sprintf("selecting %+q", text), err == nil && s.Matches(result.Target.Labels), want)
			}
		}
		s, _ := drift.ParseSelector(typed)
		equal(t, "the label is known", s.Names(saved) && s.Without(saved).IsZero(), true)
	}
}
