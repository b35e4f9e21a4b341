package cloudformation_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

const baseA, baseB, baseC = inA + "StackSet-base", inB + "StackSet-base", inC + "StackSet-base"

func (c *cloud) addSet(name string, resources ...cfntest.Resource) *cfntest.LiveStackSet {
	c.opts.StackSets = []string{"*"}
	return c.AddStackSet(cfntest.StackSet{Stack: cfntest.Stack{Name: name, Resources: resources}, ServiceManaged: true})
}

func TestStackSetGivesOneResultPerInstance(t *testing.T) {
	t.Parallel()
	c := newCloud(t, &cfntest.Options{PageSize: 1})
	set := c.addSet("base", queue("A"), queue("B"), unsupported("U"))
	set.AddInstance(cfntest.Instance{Account: accountA, Failure: "User " + canary + " is not authorized to perform: sts:AssumeRole"})
	modify(set.AddInstance(cfntest.Instance{Account: accountB}), "B")
	set.AddInstance(cfntest.Instance{Account: accountC}).DeleteResource("A")
	set.AddInstance(cfntest.Instance{Account: accountC, Region: "eu-west-1", NoStack: true})
	set.AddInstance(cfntest.Instance{Account: "500000000000", Suspended: true})
	c.addSet("empty")
	set.Occupy(30 * time.Millisecond)
	rep := c.scan()
	c.want(rep, "stackset:base#"+accountC+"/eu-west-1 NOT_CHECKED:", "stackset:empty NOT_CHECKED:",
		baseA+" UNKNOWN !permission: A=not_reached B=not_reached U=not_reached",
		baseB+" DRIFTED: A=IN_SYNC B=MODIFIED U=unsupported",
		baseC+" DRIFTED: A=DELETED B=IN_SYNC U=unsupported",
		"500000000000/us-east-1/StackSet-base NOT_CHECKED: A=unsupported B=unsupported U=unsupported")
	wantText(t, c.output(rep), "/DelaySeconds", "stack_set:base")
	wantNoText(t, c.output(rep), canary)
	c.wantCalls(start, 0)
}

// An earlier detection has found every instance in sync, and must not be believed.
func TestStackSetFailures(t *testing.T) {
	type testCase struct {
		spoil func(*cloud, *cfntest.LiveStackSet, *cfntest.LiveStack)
		// meanwhile runs at each poll.
		meanwhile func(*cfntest.LiveStackSet)
		want      []string
	}
	type live = *cfntest.LiveStack
	type liveSet = *cfntest.LiveStackSet
	slow := func(_ *cloud, _ liveSet, st live) { st.SetDelay(time.Hour) }
	deny := func(action string) func(*cloud, liveSet, live) {
		return func(c *cloud, _ liveSet, _ live) {
			c.Fail(cfntest.Fault{Action: action, Code: "AccessDenied", Times: 1})
		}
	}
	const fine, denied = baseB + " IN_SYNC: A=IN_SYNC", "stackset:base UNKNOWN !permission:"
	each(t, map[string]testCase{
		"too slow":    {spoil: slow, want: []string{baseA + " UNKNOWN !timeout: A=not_reached", fine}},
		"stopped":     {spoil: slow, meanwhile: liveSet.Stop, want: []string{baseA + " UNKNOWN !read: A=not_reached", fine}},
		"busy":        {spoil: func(_ *cloud, set liveSet, _ live) { set.Occupy(time.Hour) }, want: []string{"stackset:base UNKNOWN !busy:"}},
		"no start":    {spoil: deny(startSet), want: []string{denied}},
		"no poll":     {spoil: deny("DescribeStackSetOperation"), want: []string{denied}},
		"no outcomes": {spoil: deny("ListStackSetOperationResults"), want: []string{denied}},
		"no listing":  {spoil: deny("ListStackSets"), want: []string{"us-east-1 UNKNOWN !permission:"}},
		"no rows": {
			spoil: func(c *cloud, _ liveSet, _ live) { c.Fail(cfntest.Fault{Action: readInstance, Code: "AccessDenied"}) },
			want:  []string{baseA + " UNKNOWN !permission: A=not_reached", baseB + " UNKNOWN !permission: A=not_reached"},
		},
		"a read fails": {
			spoil: func(_ *cloud, _ liveSet, st live) { st.FailRead("A", cfntest.ReadFault{Style: cfntest.FailedText}) },
			want:  []string{baseA + " UNKNOWN !read: A=read_failed", fine},
		},
		"a read is skipped": {
			spoil: func(_ *cloud, _ liveSet, st live) { st.FailRead("A", cfntest.ReadFault{Style: cfntest.Skipped}) },
			want:  []string{baseA + " UNKNOWN !read: A=stale", fine},
		},
		"the start's reply is lost": {
			spoil: func(c *cloud, _ liveSet, _ live) {
				c.Fail(cfntest.Fault{Action: startSet, Times: 1, TakesEffect: true})
			},
			want: []string{baseA + " IN_SYNC: A=IN_SYNC", fine},
		},
		"an instance leaves": {
			spoil: func(*cloud, liveSet, live) {}, meanwhile: func(set liveSet) { set.RemoveInstance(accountA, "us-east-1") },
			want: []string{baseA + " UNKNOWN !busy:", fine},
		},
	}, func(t *testing.T, tc testCase) {
		var set liveSet
		var meanwhile func(liveSet)
		c := newCloud(t, &cfntest.Options{InProcess: true, OnCall: func(call cfntest.Call) {
			if meanwhile != nil && call.Action == "DescribeStackSetOperation" {
				meanwhile(set)
			}
		}})
		set = c.addSet("base", queue("A"))
		st := set.AddInstance(cfntest.Instance{Account: accountA})
		set.AddInstance(cfntest.Instance{Account: accountB})
		c.want(c.scan(), baseA+" IN_SYNC: A=IN_SYNC", fine)
		tc.spoil(c, set, st)
		meanwhile, c.opts.StackSetTimeout = tc.meanwhile, 500*time.Millisecond
		c.want(c.scan(), tc.want...)
	})
}

func TestChoosingStackSets(t *testing.T) {
	type testCase struct {
		roles, names []string
		tags         map[string]string
		delegated    bool
		want         string
	}
	each(t, map[string]testCase{
		"all":                    {names: []string{"*"}, want: "stackset:base stackset:own"},
		"by name and glob":       {names: []string{"b*", "base", "typo"}, want: "stackset:base stackset:typo!not_found"},
		"by tag":                 {names: []string{"*"}, tags: map[string]string{"env": "prod"}, want: "stackset:own"},
		"from a member":          {roles: roles(accountA), names: []string{"base"}, want: "stackset:base!not_found"},
		"as a delegate":          {roles: roles(accountA), names: []string{"*"}, delegated: true, want: "stackset:base"},
		"seen by three accounts": {roles: roles(ownAccount, accountA, accountB, accountC), names: []string{"*"}, delegated: true, want: "stackset:base stackset:own"},
		"nobody is a delegate":   {roles: roles(accountC), names: []string{"base"}, delegated: true, want: "(delegated administrator)!permission"},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, &cfntest.Options{DelegatedAdmins: []string{accountA, accountB}})
		c.add("app", queue("A"))
		c.addSet("base", queue("A")).AddInstance(cfntest.Instance{Account: accountC})
		c.AddStackSet(cfntest.StackSet{Stack: cfntest.Stack{Name: "own", Tags: map[string]string{"env": "prod"}}})
		c.opts.Roles, c.opts.StackSets, c.opts.Tags, c.opts.DelegatedAdmin, c.opts.SkipStacks = tc.roles, tc.names, tc.tags, tc.delegated, true
		if c.wantTargets(c.engine(), tc.want); tc.want == "stackset:base" {
			c.want(c.scan(), baseC+" IN_SYNC: A=IN_SYNC")
		}
	})
}

func TestStackSetKeepsSecrets(t *testing.T) {
	const plain = `{"Parameters":{"P":{"Type":"String"}},"Resources":{"A":{"Type":"AWS::SQS::Queue","Properties":{"QueueName":{"Ref":"P"}}}}`
	type testCase struct {
		template string
		noEcho   bool
		instance cfntest.Instance
		shown    bool
	}
	each(t, map[string]testCase{
		"no secret":         {template: plain + "}", shown: true},
		"NoEcho":            {noEcho: true},
		"an override":       {template: plain + "}", instance: cfntest.Instance{Overrides: []cfntest.Parameter{{Name: "P", Value: "{{resolve:secretsmanager:x}}"}}}},
		"an older template": {template: plain + "}", instance: cfntest.Instance{Outdated: true}},
		"a macro":           {template: plain + `,"Transform":"Macro"}`},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, nil)
		set := c.AddStackSet(cfntest.StackSet{Stack: cfntest.Stack{
			Name: "base", Template: tc.template, Parameters: []cfntest.Parameter{{Name: "P", Value: canary, NoEcho: tc.noEcho}},
			Resources: []cfntest.Resource{{LogicalID: "A", Type: "AWS::SQS::Queue", PhysicalID: canary, Properties: `{"QueueName":"` + canary + `"}`}},
		}})
		tc.instance.Account = accountA
		set.AddInstance(tc.instance).SetProperty("A", "/QueueName", `"`+canary+`2"`)
		c.opts.StackSets, c.showValues = []string{"base"}, true
		rep := c.scan()
		if c.want(rep, baseA+" DRIFTED: A=MODIFIED"); tc.shown {
			wantText(t, c.output(rep), canary+"2")
		} else {
			wantNoText(t, c.output(rep), canary)
		}
	})
}

// The engine that detects is not the one that listed, as under sharding.
func TestNoStackIsCountedTwice(t *testing.T) {
	t.Parallel()
	accounts := []string{ownAccount, accountA, accountB}
	rapid.Check(t, func(t *rapid.T) {
		c := newCloud(t, &cfntest.Options{InProcess: true, DelegatedAdmins: []string{accountA}})
		set := c.addSet("base", queue("A"), nested("Child", queue("B")))
		scanned := append(rapid.SliceOfDistinct(rapid.SampledFrom(accounts[1:]), rapid.ID).Draw(t, "members"), ownAccount)
		c.opts.Roles, c.opts.DelegatedAdmin = roles(scanned...), slices.Contains(scanned, accountA)
		var want, got []string
		for _, account := range rapid.SliceOfNDistinct(rapid.SampledFrom(accounts), 1, 2, rapid.ID).Draw(t, "instances") {
			st := set.AddInstance(cfntest.Instance{Account: account})
			if want = append(want, account+"/us-east-1/StackSet-base"); slices.Contains(scanned, account) {
				want = append(want, account+"/us-east-1/StackSet-base-Child")
				if rapid.Bool().Draw(t, "named") {
					c.opts.Stacks = append(c.opts.Stacks, "*", st.ARN())
				}
			}
		}
		detector := c.engine()
		for _, target := range must(c.engine().Targets(t.Context())) {
			for _, result := range must(detector.Detect(t.Context(), target)) {
				if len(result.Resources) > 0 {
					got = append(got, result.Target.ID)
				}
			}
		}
		if slices.Sort(got); fmt.Sprint(got) != fmt.Sprint(slices.Sorted(slices.Values(want))) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
