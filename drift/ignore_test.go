package drift_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
)

func ignoring(matches ...drift.Match) drift.Scanner {
	var s drift.Scanner
	for _, m := range matches {
		s.Rules.Ignore = append(s.Rules.Ignore, drift.IgnoreRule{Match: m, Reason: "accepted"})
	}
	return s
}

func isIgnored(t tester, s drift.Scanner, r drift.Resource) bool {
	return scan(t, s, estate(part("t", nil, r))).Status() == drift.VerdictInSync
}

func problems(rep *drift.Report) string {
	var all []string
	for _, n := range rep.RuleNotices {
		all = append(all, n.Source+": "+string(n.Problem))
	}
	return strings.Join(all, ", ")
}

type patternCase struct {
	pattern, subject string
	want             bool
}

func TestAddressPatterns(t *testing.T) {
	t.Parallel()
	for _, tt := range []patternCase{
		{`a.b["x"]`, `a.b["x"]`, true}, {`a.b[\"x\"]`, `a.b["x"]`, true}, {`a.b['x']`, `a.b["x"]`, true},
		{`a.b[“x”]`, `a.b["x"]`, true}, {`a.b[x]`, `a.b["x"]`, true}, {`a.b["x"]`, `a.b["xy"]`, false},
		{`a.b[0]`, `a.b[0]`, true}, {`a.b[0]`, `a.b0`, false}, {`a.b[1]`, `a.b[10]`, false},
		{`a.b[*]`, `a.b[10]`, true}, {`a.b[*]`, `a.b["x"]`, true}, {`a.b["prod-*"]`, `a.b["prod-eu/1"]`, true},
		{`a.b`, `a.b["x"]`, true}, {`a.b`, `a.bc`, false}, {`a.b`, `module.m.a.b`, false}, {`a.b`, `aXb`, false},
		{`module.m`, `module.m["x"].a.b`, true}, {`module.m`, `module.m2.a.b`, false}, {`*.a.b`, `module.m.a.b`, true},
		{`a.b["*.example.com"]`, `a.b["*.example.com"]`, true}, {`a.b["*.example.com"]`, `a.b["api.example.com"]`, false},
		{`a.b["**.example.com"]`, `a.b["api.example.com"]`, true}, {`a.b["x\*"]`, `a.b["xy"]`, false},
		{`a.b["q\"[r]"]`, `a.b["q\"[r]"]`, true}, {`Queue`, `Queue2`, false},
	} {
		equal(t, tt.pattern+" on "+tt.subject, isIgnored(t, ignoring(drift.Match{Address: tt.pattern}), deleted(tt.subject)), tt.want)
	}
}

func TestPathPatterns(t *testing.T) {
	t.Parallel()
	for _, tt := range []patternCase{
		{`tags`, `tags.Owner`, true}, {`tags.Owner`, `tags_all.Owner`, true}, {`tags["Owner"]`, `tags.Owner`, true},
		{`tags.Own`, `tags.Owner`, false}, {`tags.Own*`, `tags.Owner`, true}, {`tags.Owner`, `tags`, false},
		{`tags.k8s.io/*`, `tags["k8s.io/role"]`, true}, {`tags["k8s.io/*"]`, `tags["k8s.io/role"]`, true},
		{`tags.k8s`, `tags["k8s.io/role"]`, false}, {`tags["*.x"]`, `tags["*.x"]`, true}, {`tags["*.x"]`, `tags["a.x"]`, false},
		{`rule.port`, `rule[0].port`, true}, {`rule[*].port`, `rule[3].port`, true}, {`rule[1].port`, `rule[0].port`, false},
		{`rule`, `rules`, false}, {`/A/B`, `/A/0/B/C`, true}, {`A.B`, `/A/B`, true}, {`/A/*/B`, `/A/2/B`, true}, {`/A`, `/AB`, false},
	} {
		equal(t, tt.pattern+" on "+tt.subject, isIgnored(t, ignoring(drift.Match{Path: tt.pattern}), modified("a", added(tt.subject, 1))), tt.want)
	}
	tag := func(key string) any { return map[string]any{"Key": key, "Value": "v"} }
	for _, pattern := range []string{"tags.Owner", "/Tags/Owner"} {
		s := ignoring(drift.Match{Path: pattern})
		equal(t, "that tag", isIgnored(t, s, modified("a", added("/Tags/3", tag("Owner")))), true)
		equal(t, "another tag", isIgnored(t, s, modified("a", added("/Tags/3", tag("Team")))), false)
		equal(t, "in another's place", isIgnored(t, s, modified("a", changed("/Tags/3", tag("Team"), tag("Owner")))), false)
	}
}

func TestTargetSelectors(t *testing.T) {
	t.Parallel()
	result := part("infra/net#prod", nil, drift.Resource{Address: "a", Type: "aws_vpc", Status: drift.Deleted})
	result.Target.Labels = map[string]string{"env": "prod"}
	for want, matches := range map[drift.Verdict][]drift.Match{
		drift.VerdictInSync: {
			{Engine: "stub"}, {Target: "infra/net"}, {Target: "./infra/net/"}, {Target: "infra/*"}, {Target: "infra/net (prod)"},
			{Labels: map[string]string{"env": "pro*"}, Type: "aws_*"},
		},
		drift.VerdictDrifted: {
			{Engine: "other"}, {Target: "infra"}, {Target: "infra/net#dev"}, {Labels: map[string]string{"team": "*"}},
			{Labels: map[string]string{"env": ""}}, {Engine: "stub", Type: "aws_vp"}, {Path: "*"},
		},
	} {
		for _, m := range matches {
			equal(t, m.String(), scan(t, ignoring(m), estate(result)).Status(), want)
		}
	}
}

func TestIgnoredDriftStaysVisibleAndFailuresStay(t *testing.T) {
	t.Parallel()
	s := ignoring(drift.Match{Target: "*"})
	var announced drift.Verdict
	s.Progress = func(e drift.Event) {
		if e.Kind == drift.Finished {
			announced = e.Results[0].Status()
		}
	}
	rep := scan(t, s, estate(part("t", denied(), deleted("a"), modified("b"), modified("c", added("x", 1)), unread("d", drift.ReasonReadFailed))))
	equal(t, "report", outline(rep), "t(permission) a=IN_SYNC b=IN_SYNC c=IN_SYNC d=NOT_CHECKED:read_failed")
	equal(t, "exit", rep.ExitCode(nil), drift.ExitFailed)
	equal(t, "event", announced, drift.VerdictUnknown)
	equal(t, "deletion", marshal(t, rep.Results[0].Resources[0].Suppressed), `[{"path":"","kind":"REMOVE","why":"ignored: accepted","ignored":true}]`)
	equal(t, "unexplained change", rep.Results[0].Resources[1].Suppressed[0].Kind, drift.NotEqual)
}

func TestExpiredAndUnusedRules(t *testing.T) {
	t.Parallel()
	last := time.Date(2030, 3, 1, 23, 59, 59, 0, time.UTC)
	rules := ignoring(drift.Match{Address: "a"}, drift.Match{Address: "b"}, drift.Match{Address: "c"}, drift.Match{Address: "c*"}).Rules
	rules.Ignore[0].Expires, rules.Ignore[0].Source = last, "f:1"
	for at, want := range map[time.Time]string{
		last:                  "t a=IN_SYNC b=IN_SYNC c=IN_SYNC / ignore rule 2: unused",
		last.Add(time.Second): "t a=DELETED b=IN_SYNC c=IN_SYNC / f:1: expired, ignore rule 2: unused",
	} {
		rep := &drift.Report{StartedAt: at, Results: []drift.Result{part("t", nil, deleted("a"), inSync("b"), deleted("c"))}}
		equal(t, "error", rep.Apply(rules), nil)
		equal(t, "report", outline(rep)+" / "+problems(rep), want)
	}
}

func TestPinning(t *testing.T) {
	t.Parallel()
	const policy = `{"Statement": [{"Effect": "Allow", "Action": "s3:*"}]}`
	removed := drift.Difference{Path: "size", Kind: drift.Remove, Expected: drift.ValueOf(1)}
	for name, tt := range map[string]struct {
		pin     any
		d       drift.Difference
		problem drift.RuleProblem
	}{
		"same":              {5, changed("size", 1, 5), ""},
		"as text":           {"5", changed("size", 1, 5), ""},
		"changed again":     {5, changed("size", 1, 6), drift.RuleUnused},
		"then removed":      {5, removed, drift.RuleUnused},
		"removal":           {nil, removed, ""},
		"policy":            {policy, added("policy", policy), ""},
		"policy as object":  {tree(t, policy), added("policy", policy), ""},
		"part of an object": {tree(t, `{"port": 1}`), added("rule", tree(t, `{"port": 1, "open": true}`)), drift.RuleUnused},
		"tag pair":          {"ann", added("/Tags/0", tree(t, `{"Key": "Owner", "Value": "ann"}`)), ""},
		"withheld":          {"hunter2", changed("password", "a", "hunter2"), drift.RuleUnpinnable},
		"partly withheld":   {tree(t, `{"port": 1}`), added("login", tree(t, `{"port": 1, "password": "x"}`)), drift.RuleUnpinnable},
	} {
		for _, showValues := range []bool{false, true} {
			s := ignoring(drift.Match{Path: tt.d.Path})
			s.ShowValues, s.Rules.Ignore[0].Value = showValues, drift.ValueOf(tt.pin)
			rep := scan(t, s, estate(part("t", nil, modified("a", tt.d))))
			equal(t, name, strings.TrimPrefix(problems(rep), "ignore rule 1: "), string(tt.problem))
			equal(t, name, rep.Status() == drift.VerdictInSync, tt.problem == "")
			noLeak(t, rep.RuleNotices, "hunter2")
		}
	}
}

func TestIncompleteRulesStopTheScan(t *testing.T) {
	t.Parallel()
	m := drift.Match{Type: "a"}
	for want, rules := range map[string]drift.Rules{
		"ignore rule 1: the rule would ignore everything": {Ignore: []drift.IgnoreRule{{Reason: "r"}}},
		"f:3: the rule has no reason":                     {Ignore: []drift.IgnoreRule{{Match: m, Source: "f:3"}}},
		"ignore rule 1: the rule has a value and no path": {Ignore: []drift.IgnoreRule{{Match: m, Reason: "r", Value: drift.ValueOf(1)}}},
		"severity rule 1: the rule needs a severity":      {Severity: []drift.SeverityRule{{Match: m, Severity: "dire"}}},
	} {
		engine, calls := answering(nil)
		rep, err := (&drift.Scanner{Engines: []drift.Engine{engine}, Rules: rules}).Scan(t.Context())
		if !errors.Is(err, drift.ErrConfiguration) || err.Error() != want || *calls > 0 || rep.ExitCode(nil) != drift.ExitFailed {
			t.Errorf("got %v after %d calls, want %s", err, *calls, want)
		}
	}
}

func TestPlannedChanges(t *testing.T) {
	t.Parallel()
	update, create := modified("a", added("tags.Owner", "ann")), unread("b", drift.ReasonNotApplied)
	update.Planned, create.Planned = true, true
	tags, b := drift.Match{Path: "tags"}, drift.Match{Address: "b"}
	for name, tt := range map[string]struct {
		scanner             drift.Scanner
		changes, left, code int
		failOn              drift.Severity
	}{
		"no rules":               {ignoring(), 2, 2, 2, ""},
		"the creation is left":   {ignoring(tags), 2, 1, 2, ""},
		"both are ignored":       {ignoring(tags, b), 2, 0, 0, ""},
		"an output is left":      {ignoring(tags, b), 3, 1, 2, ""},
		"the target is ignored":  {ignoring(drift.Match{Target: "t"}), 3, 0, 0, ""},
		"a creation is medium":   {ignoring(), 2, 2, 2, drift.Medium},
		"and not high":           {ignoring(), 2, 2, 0, drift.High},
		"an update has its rank": {ignoring(b), 2, 1, 0, drift.Medium},
		"none":                   {ignoring(), 2, 2, 0, drift.FailOnNone},
	} {
		result := part("t", nil, update, create)
		result.Mode, result.Changes = drift.ModePlan, tt.changes
		rep := scan(t, tt.scanner, estate(result))
		equal(t, name, rep.Apply(tt.scanner.Rules), nil)
		got := rep.Results[0]
		equal(t, name, []int{got.Changes, got.IgnoredChanges, rep.ExitCode(&drift.ExitOptions{FailOn: tt.failOn})}, []int{tt.left, tt.changes - tt.left, tt.code})
		equal(t, name, rep.Status() == drift.VerdictDrifted, tt.left > 0)
		equal(t, name, string(got.Resources[1].Reason)+problems(rep), "not_applied")
	}
}
