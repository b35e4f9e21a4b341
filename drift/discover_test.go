package drift_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

func selector(t tester, text string) drift.Selector {
	t.Helper()
	s, err := drift.ParseSelector(text)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func TestSelector(t *testing.T) {
	labels := map[string]string{"env": "prod", "team": "payments", "tag.aws:Owner": "Zoë B", "ref": "release/1.x"}
	for text, want := range map[string]bool{
		"": true, "env=prod": true, "env==prod": true, ` env = "prod" , `: true, "env=pro": false, "env=Prod": false,
		"env!=development,team=pay*": true, "env=prod,team=web": false, "env=dev|prod": true, "env!=dev | prod": false,
		"tier!=gold": true, "tier=*": false, "team": true, "!team": false, "! tier": true, "tag.aws:Owner=Zoë B": true,
		"ref=release/*": true, "ref=release/1..": false,
	} {
		s := selector(t, text)
		equal(t, text, s.Matches(labels), want)
		equal(t, text+" read back", selector(t, s.String()), s)
	}
	for _, text := range []string{"=prod", "env=", "env!=", "env!=a|", "env in (a)", "!env=a", "env=~a", "env!=dev team=a", "a*=b", "!", "a>1"} {
		if _, err := drift.ParseSelector(text); !errors.Is(err, drift.ErrConfiguration) {
			t.Errorf("%q: got %v, want an error", text, err)
		}
	}
	s := selector(t, "workspace=a,env=b")
	equal(t, "without", s.Without("workspace").String(), "env=b")
	equal(t, "names", s.Names("workspace") && !s.Names("a"), true)
}

func TestShards(t *testing.T) {
	for text, want := range map[string]string{
		"0/4": "<nil>", "3 / 4": "<nil>", "4/4": "from 0 to 3", "-1/4": "from 0 to 3", "0/0": "from 1 to", "0/10001": "from 1 to",
		"/4": "write I/N", "2": "write I/N", "": "write I/N",
	} {
		if _, err := drift.ParseShard(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	// Shards of different builds must agree, so the split may never change.
	sizes := make([]int, 4)
	for i := range 4000 {
		for j := range sizes {
			if (drift.Shard{Index: j, Count: 4}).Holds(drift.Target{Engine: "terraform", ID: fmt.Sprint("infra/", i)}) {
				sizes[j]++
			}
		}
	}
	equal(t, "sizes", sizes, []int{956, 1018, 1014, 1012})
	_, err := (&drift.Scanner{Shard: drift.Shard{Index: 2, Count: 2}}).Scan(t.Context())
	equal(t, "a shard that does not exist", errors.Is(err, drift.ErrConfiguration), true)
}

// labelled has the targets dev and prod, each with its id as the label env.
func labelled() stub {
	return stub{name: "stub", list: func(context.Context) (list []drift.Target, _ error) {
		for _, env := range []string{"prod", "dev"} {
			list = append(list, drift.Target{ID: env, Labels: map[string]string{"env": env}})
		}
		return list, nil
	}}
}

// A workspaced engine learns a label only when it detects.
type workspaced struct {
	stub
	selector drift.Selector
}

func (w workspaced) Select(s drift.Selector) drift.Engine { return workspaced{w.stub, s} }

func (w workspaced) Detect(_ context.Context, t drift.Target) (results []drift.Result, _ error) {
	if w.selector.Matches(map[string]string{"workspace": t.ID}) {
		results = append(results, part(t.ID+"#"+t.ID, nil, inSync("r")))
	}
	return results, nil
}

func (w workspaced) Describe(_ context.Context, t drift.Target) ([]string, error) {
	if t.ID == "broken" {
		return nil, denied()
	}
	return []string{"fetch https://ci:" + secret + "@example.com for " + w.selector.String()}, nil
}

func TestSelecting(t *testing.T) {
	report := scan(t, drift.Scanner{Selector: selector(t, "env!=dev")}, labelled())
	equal(t, "by the Scanner", outline(report), "prod r=IN_SYNC")
	equal(t, "scope", marshal(t, report.Scope), `{"selector":"env!=dev","complete":true,"targets":{"stub":["prod"]}}`)

	engine := workspaced{stub: labelled()}
	s := drift.Scanner{Selector: selector(t, "workspace=dev")}
	report = scan(t, s, engine)
	equal(t, "by the engine", outline(report), "dev#dev r=IN_SYNC")
	equal(t, "part of", report.Results[0].PartOf, "dev")
	merged, _ := drift.Merge(shards(t, s, 3, engine), drift.Rules{})
	equal(t, "merged", timeless(t, merged), timeless(t, report))

	for _, engine := range []drift.Engine{labelled(), engine} {
		s := drift.Scanner{Engines: []drift.Engine{engine}, Selector: selector(t, "workspace=prdo")}
		_, err := s.Scan(t.Context())
		_, mergeErr := drift.Merge(shards(t, s, 3, engine), drift.Rules{})
		for _, err := range []error{err, mergeErr} {
			equal(t, "no match", fmt.Sprint(err), "nothing to scan: no target matches the selector workspace=prdo")
		}
	}
}

func TestDiscoveryIsWholeOrAnError(t *testing.T) {
	found, err := (&drift.Scanner{Engines: []drift.Engine{labelled()}}).Discover(t.Context())
	equal(t, "error", err, nil)
	equal(t, "targets", marshal(t, found[0]), `{"engine":"stub","id":"dev","labels":{"env":"dev"}}`)

	partial := stub{list: func(context.Context) ([]drift.Target, error) {
		return targets("t"), &drift.Error{Kind: drift.ErrPermission, Scope: "eu", Message: "denied"}
	}}
	for want, engines := range map[string][]drift.Engine{
		"nothing to scan: no engine found a target": {stub{}},
		"two targets have the id a":                 {stub{ids: []string{"a", "b", "a"}}},
		"two targets have the id b":                 {stub{ids: []string{"a", "b"}}, stub{ids: []string{"b"}}},
		"eu: denied":                                {partial, labelled()},
	} {
		s := drift.Scanner{Engines: engines}
		found, err := s.Discover(t.Context())
		equal(t, "discovery", fmt.Sprint(found, err), "[] "+want)
		described, err := s.DryRun(t.Context())
		equal(t, "dry run", fmt.Sprint(described, err), "[] "+want)
		report, _ := s.Scan(t.Context())
		equal(t, want+": the scan fails", report.Failed() && !report.Scope.Complete, true)
	}
}

func TestDryRun(t *testing.T) {
	plain := labelled()
	plain.detect = func(context.Context, drift.Target) ([]drift.Result, error) {
		t.Error("a dry run detected")
		return nil, nil
	}
	s := drift.Scanner{Selector: selector(t, "env=dev"), Engines: []drift.Engine{plain, workspaced{stub: stub{name: "own", ids: []string{"sound", "broken"}}}}}
	all, err := s.DryRun(t.Context())
	equal(t, "error", fmt.Sprint(err), "broken: access denied")
	equal(t, "targets", len(all), 3)
	equal(t, "the failure", all[0].Error.Kind, drift.ErrPermission)
	equal(t, "the selected engine describes", strings.HasSuffix(all[1].Steps[0], "for env=dev"), true)
	noLeak(t, all, secret)
}

type inAccount struct{ stub }

func (inAccount) Origin(found []drift.Target) []string { return []string{found[0].Labels["account"]} }

func TestSameScope(t *testing.T) {
	scope := func(s drift.Scanner, ids ...string) *drift.Scope {
		return decoded(t, scan(t, s, inAccount{stub{name: "stub", list: func(context.Context) (list []drift.Target, _ error) {
			for _, id := range ids {
				list = append(list, drift.Target{ID: id, Labels: map[string]string{"account": id[:1]}})
			}
			return list, nil
		}}})).Scope
	}
	s := drift.Scanner{Request: "all stacks"}
	before, after := scope(s, "1/a", "1/b"), scope(s, "1/a")
	asBefore := func(other *drift.Scope) bool {
		return before.Request != "" && other.Request == before.Request && other.Origin == before.Origin && other.Selector.Equal(before.Selector)
	}
	equal(t, "a target is gone", asBefore(after) && before.Has("stub", "1/b") && !after.Has("stub", "1/b"), true)
	equal(t, "another account", asBefore(scope(s, "2/a")), false)
	equal(t, "another request", asBefore(scope(drift.Scanner{Request: "one stack"}, "1/a")), false)
	equal(t, "another selector", asBefore(scope(drift.Scanner{Request: s.Request, Selector: selector(t, "!x")}, "1/a")), false)
	unknown := scope(drift.Scanner{}, "1/a")
	equal(t, "no request", unknown.Request, "")
}
