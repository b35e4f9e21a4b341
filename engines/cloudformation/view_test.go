package cloudformation_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

func TestSelectorsReachInstances(t *testing.T) {
	type testCase struct {
		selector string
		stacks   []string
		want     []string
	}
	const app, appChild, childA = inA + "app", inA + "app-Child", baseA + "-Child"
	each(t, map[string]testCase{
		"a member":             {selector: "account=" + accountA, want: []string{baseA, childA, app, appChild}},
		"an unscanned member":  {selector: "account=" + accountB, want: []string{baseB}},
		"all but the owner":    {selector: "account!=" + ownAccount, want: []string{baseA, childA, app, appChild, baseB}},
		"the owner":            {selector: "account=" + ownAccount, want: []string{prefix + "stackset:empty"}},
		"an instance's name":   {selector: "stack=StackSet-base", want: []string{baseA, baseB}},
		"the set":              {selector: "stack_set=base", want: []string{baseA, childA, baseB}},
		"the set's tag":        {selector: "tag.team=ops", want: []string{baseA, childA, baseB}},
		"a named instance":     {selector: "stack_set=base", stacks: []string{"*", "StackSet-base"}, want: []string{baseA, baseB}},
		"a named nested stack": {selector: "stack=app", stacks: []string{"*", "app-Child"}, want: []string{app, appChild}},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, &cfntest.Options{InProcess: true})
		resources := []cfntest.Resource{queue("A"), nested("Child", queue("B"))}
		c.AddStack(cfntest.Stack{Name: "app", Account: accountA, Resources: resources})
		set := c.AddStackSet(cfntest.StackSet{Stack: cfntest.Stack{Name: "base", Tags: map[string]string{"team": "ops"}, Resources: resources}})
		set.AddInstance(cfntest.Instance{Account: accountA})
		set.AddInstance(cfntest.Instance{Account: accountB})
		c.addSet("empty")
		c.opts.Roles, c.opts.Stacks, c.opts.TagLabels = roles(ownAccount, accountA), tc.stacks, []string{"team"}

		var shards []*drift.Report
		for i := range 2 {
			scanner := drift.Scanner{Engines: []drift.Engine{c.engine()}, Selector: must(drift.ParseSelector(tc.selector)), Shard: drift.Shard{Index: i, Count: 2}}
			shards = append(shards, must(scanner.Scan(t.Context())))
		}
		rep := must(drift.Merge(shards, drift.Rules{}))
		var got []string
		for _, result := range rep.Results {
			got = append(got, result.Target.ID)
		}
		if rep.Failed() || strings.Join(got, " ") != strings.Join(tc.want, " ") {
			t.Errorf("got %v, want %v:\n%s", got, tc.want, text(t, rep))
		}
	})
}
