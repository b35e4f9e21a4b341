package drift_test

import (
	"context"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

func keyed(path, key string) drift.Difference {
	d := added(path, 22)
	d.Key = key
	return d
}

func claiming(r drift.Resource, keys ...string) drift.Resource {
	r.Claims = keys
	return r
}

// estate returns an engine with one target for each result.
func estate(results ...drift.Result) stub {
	engine := stub{name: "stub"}
	byID := map[string]drift.Result{}
	for _, r := range results {
		engine.ids, byID[r.Target.ID] = append(engine.ids, r.Target.ID), r
	}
	engine.detect = func(_ context.Context, t drift.Target) ([]drift.Result, error) {
		return []drift.Result{byID[t.ID]}, nil
	}
	return engine
}

func TestClaims(t *testing.T) {
	t.Parallel()
	parent := modified("sg", keyed("ingress", "k"))
	parent.Reason = drift.ReasonAbsorbed
	for name, tt := range map[string]struct {
		owner drift.Resource
		want  drift.Status
	}{
		"in sync":     {claiming(inSync("rule"), "k"), drift.InSync},
		"not read":    {claiming(unread("rule", drift.ReasonReadFailed), "k"), drift.InSync},
		"another key": {claiming(inSync("rule"), "other", ""), drift.Modified},
		"deleted":     {claiming(deleted("rule"), "k"), drift.Modified},
		"not applied": {claiming(unread("rule", drift.ReasonNotApplied), "k"), drift.Modified},
	} {
		rep := scan(t, ignoring(drift.Match{Target: "b"}), estate(part("a", nil, parent), part("b", nil, tt.owner)))
		// An ignored deletion is IN_SYNC, and must not claim in a second pass.
		equal(t, name, rep.Apply(drift.Rules{}), nil)
		got := rep.Results[0].Resources[0]
		equal(t, name, got.Status, tt.want)
		if tt.want == drift.InSync {
			equal(t, name, got.Suppressed[0].Why, "managed by rule in b")
			equal(t, name, string(got.Reason)+string(got.Severity)+got.Fingerprint, "")
		}
	}
	equal(t, "its own claim", reported(t, false, claiming(parent, "k")).Status, drift.Modified)
}

func TestWhatIsLeftIsRankedAndFingerprintedAlone(t *testing.T) {
	t.Parallel()
	tag := added("tags.Owner", "ann")
	rep := scan(t, drift.Scanner{}, estate(part("t", nil, modified("a", keyed("ingress", "k"), tag), claiming(inSync("b"), "k"))))
	equal(t, "severity", rep.Results[0].Resources[0].Severity, drift.Low)
	equal(t, "fingerprint", rep.Results[0].Resources[0].Fingerprint, reported(t, false, modified("a", tag)).Fingerprint)
}

func TestSecretsInKeysNotesAndRemedies(t *testing.T) {
	t.Parallel()
	const quoted = "it's-a-secret"
	var secrets drift.Secrets
	secrets.Add(quoted)
	d := keyed("inline_policy", "role/"+quoted)
	d.Note = "see " + quoted
	r := claiming(modified("a", d), "role/"+quoted, "role/"+drift.Withheld, "role/plain")
	r.Remedy.Revert = []drift.Step{
		{Text: "Delete " + quoted, Command: `aws delete 'it'\''s-a-secret'`},
		{Text: "b", Command: `apply '-target=a["(withheld 2)"]'`},
		{Text: "c", Command: "apply 'a\x1b[2J'"},
		{Text: "d", Command: "apply"},
	}
	result := part("t", nil, r)
	secrets.ScrubResult(&result)
	got := result.Resources[0]
	equal(t, "claims", got.Claims, []string{"role/plain"})
	equal(t, "key and note", got.Differences[0].Key+got.Differences[0].Note, "see (withheld)")
	equal(t, "steps", got.Remedy.Revert, []drift.Step{{Text: "Delete (withheld)"}, {Text: "b"}, {Text: "c"}, {Text: "d", Command: "apply"}})
}

func TestRemedyFollowsWhatIsSuppressed(t *testing.T) {
	t.Parallel()
	r := modified("a", keyed("ingress", "k"), added("ingress", 23), added("tags.Owner", "ann"))
	for i := range r.Differences {
		r.Differences[i].Number = i + 1
	}
	r.Remedy = drift.Remedy{
		Revert: []drift.Step{{Text: "revoke 22", For: []int{1}}, {Text: "revoke 23", For: []int{2}}, {Text: "untag", For: []int{3}}},
		Accept: []drift.Step{{Text: "refresh"}},
	}
	engine := estate(part("t", nil, r, claiming(inSync("b"), "k")))
	got := scan(t, ignoring(drift.Match{Path: "tags"}), engine).Results[0].Resources[0].Remedy
	equal(t, "revert", got.Revert, r.Remedy.Revert[1:2])
	equal(t, "accept", got.Accept, []drift.Step{{
		Text: "refresh", Caution: "This also accepts a suppressed difference, which is ignored or managed elsewhere.",
	}})
	equal(t, "nothing left", scan(t, ignoring(drift.Match{Address: "a"}), engine).Results[0].Resources[0].Remedy, drift.Remedy{})
}
