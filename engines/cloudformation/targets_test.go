package cloudformation_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

func TestDefaultsFromTheEnvironment(t *testing.T) {
	c := newCloud(t, &cfntest.Options{Account: "210987654321", Region: "eu-west-1"})
	c.add("app", queue("A"))
	for _, pair := range c.Env() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	cfg, err := config.LoadDefaultConfig(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got, err := cloudformation.New(cfg, nil).Targets(t.Context())
	want := []drift.Target{{Engine: "cloudformation", ID: "210987654321/eu-west-1/app",
		Labels: map[string]string{"account": "210987654321", "region": "eu-west-1", "stack": "app"}}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	c.wantCalls("", 1)
}

func TestTargets(t *testing.T) {
	type testCase struct {
		stacks, regions []string
		tags            map[string]string
		fault           cfntest.Fault
		want            string // the targets, then scope!kind for each error
	}
	both := []string{"us-east-1", "eu-west-1"}
	const euApp = "123456789012/eu-west-1/app"
	each(t, map[string]testCase{
		"every live top-level stack": {want: "app db"},
		"two regions":                {regions: both, want: euApp + " app db"},
		"a name in every region":     {regions: both, stacks: []string{"app"}, want: euApp + " app"},
		"a name in one region":       {regions: both, stacks: []string{"db"}, want: "db"},
		"an ARN in its own region":   {stacks: []string{"ARN"}, want: euApp},
		"aliases, spaces and twins":  {stacks: []string{"db", " db\n", "database"}, want: "db"},
		"a nested stack by name":     {stacks: []string{"app-Child"}, want: "app-Child"},
		"missing and deleted":        {regions: both, stacks: []string{"db", "gone", "typo"}, want: "db gone!not_found typo!not_found"},
		"malformed names": {stacks: []string{"", "arn:x", "db", "my_stack"},
			want: `db ""!configuration arn:x!configuration my_stack!configuration`},
		"a glob":                        {regions: both, stacks: []string{"a*"}, want: euApp + " app"},
		"globs and a name that overlap": {stacks: []string{"?b", "d*", "db"}, want: "db"},
		"a glob that fits nothing":      {stacks: []string{"*Child", "a.*", "db"}, want: "db *Child!not_found a.*!not_found"},
		"a glob and a denied region":    {regions: both, stacks: []string{"x*"}, fault: cfntest.Fault{Region: "eu-west-1", Code: "AccessDenied"}, want: "eu-west-1!permission"},
		"tags":                          {regions: both, tags: map[string]string{"env": "prod", "team": "a*"}, want: "db"},
		"tags narrow names":             {stacks: []string{"app", "db"}, tags: map[string]string{"env": "*"}, want: "db"},
		"tags that nothing has":         {tags: map[string]string{"env": "prod", "team": "a"}, want: "(tags)!not_found"},
		"malformed region":              {regions: []string{"us-east-1", "Europe/"}, want: "app db Europe/!configuration"},
		"a region is denied": {regions: both, fault: cfntest.Fault{Region: "eu-west-1", Code: "AccessDenied"},
			want: "app db eu-west-1!permission"},
		"a region is not enabled": {regions: both, stacks: []string{"app", "db", "typo"},
			fault: cfntest.Fault{Region: "eu-west-1", Code: "InvalidClientTokenId"}, want: "app db eu-west-1!credentials"},
		"a stack is denied": {stacks: []string{"app", "db"}, fault: cfntest.Fault{Stack: "app", Code: "AccessDenied"},
			want: "db us-east-1/app!permission"},
		"a stack is unavailable": {stacks: []string{"app", "db"}, fault: cfntest.Fault{Stack: "app", Code: "ServiceUnavailable", HTTPStatus: 503},
			want: "db us-east-1/app!network"},
		"a later page is lost": {fault: cfntest.Fault{Code: "InternalFailure", After: 1}, want: "app us-east-1!read"},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, &cfntest.Options{PageSize: 1})
		c.add("app", nested("Child"))
		c.add("gone").SetStatus("DELETE_COMPLETE")
		c.AddStack(cfntest.Stack{Name: "db", Alias: "database", Tags: map[string]string{"env": "prod", "team": "a/b"}})
		arn := c.AddStack(cfntest.Stack{Name: "app", Region: "eu-west-1"}).ARN()
		if tc.fault.Code != "" {
			c.Fail(tc.fault)
		}
		c.opts.Regions, c.opts.Tags = tc.regions, tc.tags
		for _, name := range tc.stacks {
			c.opts.Stacks = append(c.opts.Stacks, strings.Replace(name, "ARN", arn, 1))
		}
		c.wantTargets(c.engine(), tc.want)
		c.wantCalls(start, 0)
	})
}

func TestFailedRegionDoesNotStopTheScan(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	modify(c.add("app", queue("A")), "A")
	c.Fail(cfntest.Fault{Region: "eu-west-1", Code: "AccessDenied"})
	c.opts.Regions = []string{"eu-west-1", "us-east-1"}
	c.want(c.scan(), "app DRIFTED: A=MODIFIED", "eu-west-1 UNKNOWN !permission:")
}

func TestBadSettings(t *testing.T) {
	each(t, map[string]func(*cloud){
		"no region":           func(c *cloud) { c.cfg.Region = "" },
		"role":                func(c *cloud) { c.opts.Roles = []string{"driftscan"} },
		"roles and no region": func(c *cloud) { c.cfg.Region, c.opts.Roles = "", roles(accountA) },
		"profile":             func(c *cloud) { c.opts.Profiles = []string{" "} },
		"organization":        func(c *cloud) { c.opts.Organization = &cloudformation.Organization{} },
		"unit":                func(c *cloud) { c.opts.Organization = &cloudformation.Organization{Role: "r", Units: []string{"Prod"}} },
		"exclusion": func(c *cloud) {
			c.opts.Organization = &cloudformation.Organization{Role: "r", Exclude: []string{"123"}}
		},
		"external id":     func(c *cloud) { c.opts.ExternalID = "x" },
		"nothing to scan": func(c *cloud) { c.opts.SkipStacks = true },
		"tag":             func(c *cloud) { c.opts.Tags = map[string]string{"": "x"} },
		"concurrency":     func(c *cloud) { c.opts.Concurrency = -1 },
		"rate":            func(c *cloud) { c.opts.RequestsPerSecond = math.NaN() },
		"timeout":         func(c *cloud) { c.opts.StackTimeout = -1 },
	}, func(t *testing.T, spoil func(*cloud)) {
		c := newCloud(t, nil)
		spoil(c)
		if _, err := c.engine().Targets(t.Context()); !errors.Is(err, drift.ErrConfiguration) {
			t.Errorf("got %v", err)
		}
		c.wantCalls("", 0)
	})
}

func TestDetectWithoutTargets(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.add("app", queue("A"))
	for id, want := range map[string]string{
		prefix + "app":               "app IN_SYNC: A=IN_SYNC",
		prefix + "typo":              "typo UNKNOWN !not_found:",
		"999999999999/us-east-1/app": "999999999999/us-east-1/app UNKNOWN !configuration:",
	} {
		results, _ := c.engine().Detect(t.Context(), drift.Target{Engine: "cloudformation", ID: id})
		c.want(&drift.Report{Results: results}, want)
	}
}

func TestStackDeletedAfterItWasListed(t *testing.T) {
	t.Parallel()
	var st *cfntest.LiveStack
	c := newCloud(t, &cfntest.Options{OnCall: func(call cfntest.Call) {
		if call.Action == start {
			st.SetStatus("DELETE_COMPLETE")
		}
	}})
	st = c.add("app", queue("A"))
	c.want(c.scan(), "app UNKNOWN !not_found: A=not_reached")
}

func TestOnlyChosenTagsBecomeLabels(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.AddStack(cfntest.Stack{
		Name: "app", Tags: map[string]string{"env": "prod", "note": canary, "password": canary, "url": "https://u:" + canary + "@host"},
		Resources: []cfntest.Resource{{LogicalID: "Child", Nested: &cfntest.Stack{Tags: map[string]string{"env": canary}}}},
	})
	c.opts.TagLabels = []string{"env", "password", "url"}
	rep := c.scan()
	wantNoText(t, c.output(rep), canary)
	if len(rep.Results) != 2 || rep.Results[0].Target.Labels["tag.env"] != "prod" || rep.Results[1].Target.Labels["tag.env"] != "prod" {
		t.Errorf("%+v", rep.Results)
	}
}

func TestTagsMatchWithAccentsInEitherForm(t *testing.T) {
	t.Parallel()
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	c := newCloud(t, nil)
	for name, word := range map[string]string{"a": composed, "b": decomposed, "c": "cafe"} {
		c.AddStack(cfntest.Stack{Name: name, Tags: map[string]string{word: word}})
	}
	for _, glob := range []string{composed, decomposed, "caf?"} {
		c.opts.Tags, c.opts.TagLabels = map[string]string{decomposed: glob}, []string{composed}
		targets, err := c.engine().Targets(t.Context())
		if err != nil || len(targets) != 2 || targets[0].Labels["tag."+composed] != composed || targets[1].Labels["tag."+decomposed] != decomposed {
			t.Errorf("%+q finds %+q, %v", glob, targets, err)
		}
	}
}

func TestDescribeStartsNothing(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	app := c.add("app", queue("A"))
	c.addSet("base", queue("A")).AddInstance(cfntest.Instance{Account: accountA})
	for id, want := range map[string]string{"app": start + " " + app.ARN(), "stackset:base": startSet + " base in us-east-1"} {
		steps, err := c.engine().Describe(t.Context(), drift.Target{ID: prefix + id})
		if wantText(t, strings.Join(steps, "\n"), want); err != nil {
			t.Error(err)
		}
	}
	if _, err := c.engine().Describe(t.Context(), drift.Target{ID: prefix + "stackset:typo"}); !errors.Is(err, drift.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	c.wantCalls(start, 0)
	c.wantCalls(startSet, 0)
}
