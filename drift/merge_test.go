package drift_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
)

func decoded(t tester, report *drift.Report) *drift.Report {
	t.Helper()
	var read drift.Report
	if err := json.Unmarshal([]byte(marshal(t, report)), &read); err != nil {
		t.Fatalf("decoding: %v", err)
	}
	return &read
}

// shards returns the saved reports of a scan that is split in n.
func shards(t tester, s drift.Scanner, n int, engines ...drift.Engine) (reports []*drift.Report) {
	t.Helper()
	s.Engines = engines
	for i := range n {
		s.Shard = drift.Shard{Index: i, Count: n}
		report, _ := s.Scan(context.Background())
		reports = append(reports, decoded(t, report))
	}
	return reports
}

func timeless(t tester, report *drift.Report) string {
	t.Helper()
	report.StartedAt, report.FinishedAt = time.Time{}, time.Time{}
	return marshal(t, report)
}

func TestMergedShardsEqualOneScan(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := drawScanner(t)
		s.Request = "paths"
		s.Engines = []drift.Engine{estate(drawEstate(t)...)}
		if rapid.Bool().Draw(t, "a region refuses") {
			s.Engines = append(s.Engines, stub{name: "regions", list: func(context.Context) ([]drift.Target, error) {
				return targets("us/app"), errors.Join(&drift.Error{Kind: drift.ErrPermission, Scope: "eu"}, denied(), denied())
			}})
		}
		reports := shards(t, s, rapid.IntRange(1, 6).Draw(t, "shards"), s.Engines...)
		merged, err := drift.Merge(rapid.Permutation(reports).Draw(t, "order"), s.Rules)
		equal(t, "error", err, nil)
		equal(t, "report", timeless(t, merged), timeless(t, scan(t, s, s.Engines...)))
	})
}

func TestAClaimReachesAcrossShards(t *testing.T) {
	engine := estate(
		part("parent", nil, modified("group", keyed("ingress", "k"), added("password", secret), added("tags.A", "b"))),
		part("owner", nil, claiming(inSync("rule"), "k")),
	)
	s := ignoring(drift.Match{Path: "tags.A"})
	reports := shards(t, s, 9, engine)
	own := reports[slices.IndexFunc(reports, func(r *drift.Report) bool { return outline(r) == "parent group=MODIFIED" })]
	equal(t, "differences in the shard", len(own.Results[0].Resources[0].Differences), 2)
	empty := reports[slices.IndexFunc(reports, func(r *drift.Report) bool { return len(r.Results) == 0 })]
	equal(t, "an empty shard's exit code", empty.ExitCode(nil), 0)

	merged, err := drift.Merge(reports, s.Rules)
	equal(t, "error", err, nil)
	group := merged.Results[1].Resources[0]
	equal(t, "why", group.Suppressed[0].Why, "managed by rule in owner")
	equal(t, "left", group.Differences[0].Withheld(), []string{"password"})
	equal(t, "notices", merged.RuleNotices, nil)
	equal(t, "report", timeless(t, merged), timeless(t, scan(t, s, engine)))
	equal(t, "the shard afterwards", len(own.Results[0].Resources[0].Differences), 2)
	noLeak(t, merged, secret)
}

func TestShardsThatDoNotFitFail(t *testing.T) {
	ids := strings.Split("abcdefgh", "")
	in := func(mode drift.Mode, ids ...string) stub {
		return stub{name: "stub", ids: ids, detect: func(_ context.Context, t drift.Target) ([]drift.Result, error) {
			return []drift.Result{{Target: t, Mode: mode, Resources: []drift.Resource{deleted("r")}}}, nil
		}}
	}
	engine := in(drift.ModeRefresh, ids...)
	good := shards(t, drift.Scanner{}, 2, engine)
	second := func(s drift.Scanner, n int, e stub) []*drift.Report {
		return []*drift.Report{good[0], shards(t, s, n, e)[1]}
	}
	for want, reports := range map[string][]*drift.Report{
		"there is no report of shard 1/2":        {good[0], nil},
		"shard 0/2 is given more than once":      {good[0], good[1], good[0]},
		"0/2 and 1/3 split the scan in":          second(drift.Scanner{}, 3, engine),
		"different targets: only 1/2 found new":  second(drift.Scanner{}, 2, in(drift.ModeRefresh, append([]string{"new"}, ids...)...)),
		"different targets: only 0/2 found a":    second(drift.Scanner{}, 2, in(drift.ModeRefresh, ids[1:]...)),
		"shard 1/2 in the mode plan":             second(drift.Scanner{}, 2, in(drift.ModePlan, ids...)),
		"asked for different things":             second(drift.Scanner{Request: "more"}, 2, engine),
		`different selectors, "" and "env!=dev"`: second(drift.Scanner{Selector: selector(t, "env!=dev")}, 2, engine),
		"other ignore or severity rules":         second(ignoring(drift.Match{Type: "none"}), 2, engine),
		"is not a shard":                         {good[0], scan(t, drift.Scanner{}, engine)},
	} {
		merged, err := drift.Merge(reports, drift.Rules{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		equal(t, want+": exit code", merged.ExitCode(nil), 3)
		equal(t, want+": complete", merged.Scope.Complete, false)
		equal(t, want+": one result for each target", len(merged.Results), len(merged.Scope.Targets["stub"]))
	}
	merged, err := drift.Merge(nil, drift.Rules{})
	equal(t, "no report", errors.Is(err, drift.ErrNotFound) && merged.Failed(), true)
}

func TestMergeKeepsAShardsFailure(t *testing.T) {
	reports := shards(t, drift.Scanner{}, 2, stub{ids: strings.Split("abcdefgh", "")})
	lost := reports[0].Results[0].Target.ID
	reports[0].Results, reports[1].Error = reports[0].Results[1:], drift.AsError(context.Canceled)
	merged, err := drift.Merge(reports, drift.Rules{})
	equal(t, "error", fmt.Sprint(err), "shard 1/2: the scan was cancelled")
	equal(t, "the lost target fails", strings.Contains(outline(merged), lost+"(not_found)"), true)

	_, err = drift.Merge(shards(t, drift.Scanner{}, 2, stub{}), drift.Rules{})
	equal(t, "error", fmt.Sprint(err), "nothing to scan: no engine found a target")
}

func TestMergeOfAWholeReport(t *testing.T) {
	s := drift.Scanner{Rules: drift.Rules{Severity: []drift.SeverityRule{{Match: drift.Match{Address: "r"}, Severity: drift.High}}}}
	saved := decoded(t, scan(t, s, estate(part("t", nil, deleted("r")))))
	same, err := drift.Merge([]*drift.Report{saved}, drift.Rules{})
	equal(t, "error", err, nil)
	equal(t, "without rules", marshal(t, same), marshal(t, saved))
	muted, _ := drift.Merge([]*drift.Report{saved}, ignoring(drift.Match{Address: "r"}).Rules)
	equal(t, "with a rule", outline(muted), "t r=IN_SYNC")
	equal(t, "the report that was given", outline(saved), "t r=DELETED")
}

func TestWithholdUndoesShowValues(t *testing.T) {
	t.Parallel()
	policy := `{"Statement": [{"Effect": "Allow", "Condition": {"StringEquals": {"aws:Referer": "` + secret + `"}}}]}`
	names := rapid.SampledFrom([]string{"password", "policy", "tags", "name", "motto", "environment", "Key", "Value"})
	var values func(depth int) *rapid.Generator[any]
	values = func(depth int) *rapid.Generator[any] {
		leaf := rapid.SampledFrom([]any{"some text", 22, true, "10.0.0.0/8", policy, nil})
		if depth == 0 {
			return leaf
		}
		return rapid.OneOf(leaf, rapid.SliceOfN(values(depth-1), 0, 3).AsAny(), rapid.MapOfN(names, values(depth-1), 0, 3).AsAny())
	}
	rapid.Check(t, func(t *rapid.T) {
		d := changed(names.Draw(t, "path"), values(2).Draw(t, "from"), values(2).Draw(t, "to"))
		r := modified("r", d)
		r.Suppressed = []drift.Difference{d}
		engine := estate(part("t", nil, r))
		shown, want := scan(t, drift.Scanner{ShowValues: true}, engine), scan(t, drift.Scanner{}, engine)
		before := timeless(t, shown)
		equal(t, "withheld", timeless(t, shown.Withhold()), timeless(t, want))
		equal(t, "decoded and withheld", timeless(t, decoded(t, shown).Withhold()), timeless(t, want))
		equal(t, "withheld twice", timeless(t, decoded(t, want).Withhold()), timeless(t, want))
		equal(t, "the original", timeless(t, shown), before)
	})
}
