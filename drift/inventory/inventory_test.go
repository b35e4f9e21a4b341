package inventory_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/drift/inventory"
	"github.com/driftscan/driftscan/internal/lookuptest"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

const account, other = lookuptest.Account, "222222222222"

// arnOf takes service:resource.
func arnOf(short string) string {
	service, resource, _ := strings.Cut(short, ":")
	switch service {
	case "s3":
		return "arn:aws:s3:::" + resource
	case "iam":
		return "arn:aws:iam::" + account + ":" + resource
	}
	return "arn:aws:" + service + ":us-east-1:" + account + ":" + resource
}

func existing(shorts ...string) (all []lookuptest.Resource) {
	for _, short := range shorts {
		r := lookuptest.Resource{ARN: arnOf(short), Tags: map[string]string{"note": lookuptest.Secret}}
		if strings.HasPrefix(short, "iam:") {
			r.Region = inventory.Global
		}
		all = append(all, r)
	}
	return all
}

func record(typ, id, arn string) drift.Resource {
	return drift.Resource{Address: typ + "." + id, Type: typ, ID: id, ARN: arn, Account: account, Region: "us-east-1", Status: drift.InSync}
}

func root(resources ...drift.Resource) drift.Result {
	return drift.Result{Target: drift.Target{Engine: "terraform", ID: "infra"}, Resources: resources}
}

func stack(account, name string, resources ...drift.Resource) drift.Result {
	labels := map[string]string{"account": account, "region": "us-east-1", "stack": name}
	return drift.Result{Target: drift.Target{Engine: "cloudformation", ID: account + "/us-east-1/" + name, Labels: labels}, Resources: resources}
}

func reportOf(results ...drift.Result) *drift.Report {
	return &drift.Report{Scope: &drift.Scope{Complete: true}, Results: results}
}

func start(t testing.TB, w lookuptest.World) *lookuptest.Server {
	s := lookuptest.Start(w)
	t.Cleanup(s.Close)
	return s
}

// add works on a decoded copy, and checks that no secret got in and that the exit code stays.
func add(t rapid.TB, rep *drift.Report, config awsaccount.ConfigFunc, opts *inventory.Options) (out *drift.Report, unmanaged []string, gaps string) {
	t.Helper()
	data, err := json.Marshal(rep)
	if err = errors.Join(err, json.Unmarshal(data, &out), inventory.Add(context.Background(), out, config, opts)); err != nil {
		t.Fatal(err)
	}
	if data, _ = json.Marshal(out); strings.Contains(string(data), lookuptest.Secret) {
		t.Errorf("a secret is in %s", data)
	}
	if strict := (&drift.ExitOptions{Strict: true}); out.ExitCode(strict) != rep.ExitCode(strict) || out.Status() != rep.Status() {
		t.Errorf("the outcome changed: %s", data)
	}
	for _, result := range out.Results {
		for _, res := range result.Resources {
			if res.Unmanaged() && res.Status == drift.NotChecked {
				parts := strings.SplitN(res.Address, ":", 6)
				unmanaged = append(unmanaged, parts[2]+":"+parts[5])
			}
		}
		if result.Inventory != nil {
			gaps += strings.Join(result.Inventory.Incomplete, "\n")
		}
	}
	slices.Sort(unmanaged)
	return out, unmanaged, gaps
}

func TestBothEstatesAreSubtracted(t *testing.T) {
	t.Parallel()
	elsewhere := record("AWS::DynamoDB::Table", "staging-only", "")
	elsewhere.Account = other
	rep := reportOf(
		root(record("aws_sqs_queue", "https://sqs/jobs", arnOf("sqs:jobs")), record("aws_nat_gateway", "nat-0a1b2c3d", ""),
			record("aws_cloudwatch_log_group", "/app", arnOf("logs:log-group:/app")), record("aws_s3_bucket_policy", "stray", ""),
			record("aws_lambda_function", "fn", arnOf("lambda:function:fn"))),
		stack(account, "orders", record("AWS::IAM::Role", "app", ""), record("AWS::SSM::Parameter", "/app/size", ""),
			record("AWS::Events::Rule", "bus|nightly", ""), record("AWS::SNS::Topic", arnOf("sns:news"), ""), record("AWS::ECS::Cluster", "web", "")),
		stack(other, "staging", elsewhere))
	want := []string{
		"dynamodb:table/staging-only", "iam:role/app/other", "iam:user/app", "logs:log-group:/app/more", "logs:log-group:/aws/lambda/gone",
		"s3:stray", "sns:web", "sqs:retained", "ssm:parameter/app/size/more",
	}
	world := existing(append([]string{
		"sqs:jobs", "ec2:natgateway/nat-0a1b2c3d", "logs:log-group:/app:*", "iam:role/path/app", "ssm:parameter/app/size", "events:rule/bus/nightly", "sns:news", "ecs:cluster/web",
		// Children, and what AWS provides.
		"lambda:function:fn:3", "logs:log-group:/aws/lambda/fn", "dynamodb:table/staging-only/stream/2027", "cloudformation:stack/orders/1",
		"iam:role/aws-service-role/x/y", "events:event-bus/default", "rds:pg:default.mysql8.0", "ec2:security-group-rule/sgr-0a1b2c3d",
	}, want...)...)
	world[len(world)-2].Tags["aws:cloudformation:stack-id"] = arnOf("cloudformation:stack/deleted/1")
	world = append(world, lookuptest.Resource{ARN: arnOf("ec2:instance/i-0a1b2c3d"), Tags: map[string]string{"aws:autoscaling:groupName": "web"}})
	s := start(t, lookuptest.World{Resources: world})
	for _, source := range []inventory.Source{nil, inventory.ResourceExplorer{}} {
		out, got, gaps := add(t, rep, s.Config, &inventory.Options{Source: source})
		if diff := cmp.Diff(want, got); diff != "" || gaps != "" {
			t.Errorf("%T: %s%s", source, diff, gaps)
		}
		if again, _, _ := add(t, out, s.Config, &inventory.Options{Source: source}); !cmp.Equal(out, again, cmp.Comparer(drift.Selector.Equal)) {
			t.Error("a second call changed the report")
		}
		if spots := out.Results[2].Inventory.BlindSpots; len(spots) != 3 {
			t.Errorf("got the blind spots %q", spots)
		}
	}
}

func TestAnOwnerInDoubtKeepsItsResourcesOffTheList(t *testing.T) {
	t.Parallel()
	s := start(t, lookuptest.World{Resources: existing("sqs:a", "sns:b")})
	failure, both := drift.Errorf(drift.ErrRead, "no"), []string{"sns:b", "sqs:a"}
	selector, _ := drift.ParseSelector("env=prod")
	with := func(res drift.Resource) func(*drift.Report) {
		return func(r *drift.Report) { r.Results[1].Resources = []drift.Resource{res} }
	}
	for _, c := range []struct {
		edit func(*drift.Report)
		gap  string
		want []string
	}{
		{func(*drift.Report) {}, "", both},
		{func(r *drift.Report) { r.Error = failure }, "failed as a whole", nil},
		{func(r *drift.Report) { r.Scope = nil }, "does not say", nil},
		{func(r *drift.Report) { r.Scope.Complete = false }, "discovered", nil},
		{func(r *drift.Report) { r.Scope.Selector = selector }, "selector", nil},
		{func(r *drift.Report) { r.Scope.Narrowed = []string{"terraform"} }, "narrowed", nil},
		{func(r *drift.Report) { r.Scope.Shard = drift.Shard{Count: 2} }, "shard", nil},
		{func(r *drift.Report) { r.Results[0].Error = failure }, "infra failed", nil},
		{func(r *drift.Report) { r.Results[1].Error = failure }, "orders failed", nil},
		{func(r *drift.Report) { r.Results[1].Partial = true }, "not every resource", nil},
		{func(r *drift.Report) { r.Results[2].Error = failure }, "staging failed", both}, // it is in another account
		{with(record("AWS::SQS::Queue", "https://sqs/"+drift.Withheld, "")), "is withheld", both[:1]},
		{with(record("aws_sqs_queue", "x", "arn:aws:sqs:"+drift.Withheld)), "is withheld", both[:1]},
		{with(record("AWS::SQS::Queue", "", "")), "is not known", both[:1]},
		{with(record("aws_novel_thing", drift.Withheld, "")), "is withheld", nil},
		{with(record("aws_iam_access_key", drift.Withheld, "")), "", both},
		{with(record("AWS::CloudFormation::Stack", arnOf("cloudformation:stack/nested/1"), "")), "nested was not scanned", nil},
	} {
		rep := reportOf(root(), stack(account, "orders"), stack(other, "staging"))
		c.edit(rep)
		out, got, gaps := add(t, rep, s.Config, nil)
		undecided := out.Results[3].Inventory.Undecided
		if !slices.Equal(got, c.want) || !strings.Contains(gaps, c.gap) || (gaps == "") != (c.gap == "") || undecided != 2-len(c.want) {
			t.Errorf("got %v, %d undecided and %q, want %v and %q", got, undecided, gaps, c.want, c.gap)
		}
	}

	s = start(t, lookuptest.World{Resources: existing("sqs:a", "iam:policy/p", "cloudformation:stack/orders/1")})
	if _, got, gaps := add(t, reportOf(root(record("aws_vpc", "vpc-1", ""))), s.Config, nil); got != nil || !strings.Contains(gaps, "stacks, which were not scanned") {
		t.Errorf("a scan of roots alone gave %v and %q", got, gaps)
	}
}

func TestAFailedListingIsIncomplete(t *testing.T) {
	t.Parallel()
	explorer := inventory.ResourceExplorer{}
	for _, c := range []struct {
		source            inventory.Source
		action, code, gap string
	}{
		{nil, "GetResources", "AccessDeniedException", "access to tag:GetResources is denied"},
		{nil, "GetResources", "ThrottledException", "throttled"},
		{nil, "", "", "access to ec2:DescribeVpcs is denied"},
		{explorer, "ListResources", "UnauthorizedException", "no default view in us-east-1"},
		{explorer, "GetIndex", "ResourceNotFoundException", "no index in us-east-1"},
		{inventory.ResourceExplorer{IndexRegion: "eu-west-1"}, "", "", "not an aggregator"},
	} {
		s := start(t, lookuptest.World{Resources: existing("ec2:vpc/vpc-0a1b2c3d"), Refuse: func(call lookuptest.Call) string {
			return map[string]string{c.action: c.code}[call.Action]
		}})
		_, got, gaps := add(t, reportOf(stack(account, "orders")), s.Config, &inventory.Options{Source: c.source})
		if got != nil || !strings.Contains(gaps, c.gap) || c.action == "GetIndex" && len(s.Calls("ListResources")) > 0 {
			t.Errorf("got %v and %q, want %q", got, gaps, c.gap)
		}
	}
	s := start(t, lookuptest.World{Resources: existing("sqs:a")})
	cfg, _ := s.Config(t.Context(), account, "")
	_, got, gaps := add(t, reportOf(stack(other, "staging")), awsaccount.Caller(cfg), nil)
	if got != nil || !strings.Contains(gaps, "not those of the account "+other) || len(s.Calls("GetResources")) > 0 {
		t.Errorf("another account gave %v and %q", got, gaps)
	}
	if _, _, gaps := add(t, reportOf(root()), s.Config, nil); !strings.Contains(gaps, "names no AWS account") {
		t.Errorf("got %q", gaps)
	}
	for _, opts := range []inventory.Options{{Regions: []string{"a b"}}, {Accounts: []string{"1"}}, {Budget: -1}} {
		if err := inventory.Add(t.Context(), reportOf(), s.Config, &opts); !errors.Is(err, drift.ErrConfiguration) {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}

func TestRulesAndScrubbing(t *testing.T) {
	t.Parallel()
	s := start(t, lookuptest.World{Resources: existing("iam:policy/p", "s3:logs-1", "sns:a", "sqs:a", "ssm:parameter/token=a1", "ssm:parameter/token=b2")})
	out, _, _ := add(t, reportOf(stack(account, "orders")), s.Config, &inventory.Options{Rules: drift.Rules{
		Ignore: []drift.IgnoreRule{
			{Match: drift.Match{Engine: inventory.Engine, Address: "arn:aws:s3:::logs-*"}, Reason: "audit's"},
			{Match: drift.Match{Path: "tags"}, Reason: "noise"},
		},
		Severity: []drift.SeverityRule{{Match: drift.Match{Type: "AWS::SNS::*"}, Severity: drift.Low}},
	}})
	var got []string
	for _, res := range slices.Concat(out.Results[1].Resources, out.Results[2].Resources) {
		got = append(got, fmt.Sprintf("%s %s %s %d", strings.SplitN(res.Address, ":", 6)[5], res.Type, res.Severity, len(res.Suppressed)))
	}
	want := []string{
		"policy/p AWS::IAM::ManagedPolicy high 0", "logs-1 AWS::S3::Bucket  1", "a AWS::SNS::Topic low 0", "a AWS::SQS::Queue medium 0",
		"parameter/token=(withheld) AWS::SSM::Parameter high 0", "parameter/token=(withheld) (2) AWS::SSM::Parameter high 0",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(out.RuleNotices) != 1 {
		t.Error(diff, out.RuleNotices)
	}
}

func queues(n int) (shorts []string) {
	for i := range n {
		shorts = append(shorts, fmt.Sprint("sqs:q", i))
	}
	return shorts
}

func TestEveryPageIsRead(t *testing.T) {
	t.Parallel()
	s := start(t, lookuptest.World{Resources: existing(queues(1001)...)})
	for _, source := range []inventory.Source{inventory.Tagging{}, inventory.ResourceExplorer{}} {
		if _, got, _ := add(t, reportOf(stack(account, "orders")), s.Config, &inventory.Options{Source: source}); len(got) != 1001 {
			t.Errorf("%s gave %d", source.Name(), len(got))
		}
	}
}

// A list is a source of one's own.
type list []string

func (list) Name() string         { return "list" }
func (list) BlindSpots() []string { return nil }
func (l list) List(_ context.Context, _ aws.Config, at inventory.Place) (items []inventory.Item, _ error) {
	for _, short := range l {
		if at.Region != inventory.Global {
			items = append(items, inventory.Item{ARN: arnOf(short)})
		}
	}
	return items, nil
}

func noConfig(context.Context, string, string) (aws.Config, error) { return aws.Config{}, nil }

func TestExactlyWhatNobodyOwnsIsListed(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rep := reportOf(root(), stack(account, "orders"))
		var all, want []string
		for _, name := range rapid.SliceOfDistinct(rapid.StringMatching(`[ab]{1,2}(/[ab])?`), rapid.ID).Draw(t, "names") {
			for _, kind := range [][2]string{{"AWS::Logs::LogGroup", "logs:log-group:"}, {"AWS::ECR::Repository", "ecr:repository/"}} {
				typ, short := kind[0], kind[1]+name
				all = append(all, short)
				switch rapid.IntRange(0, 2).Draw(t, "owner") {
				case 0:
					rep.Results[0].Resources = append(rep.Results[0].Resources, record("aws_thing", name, arnOf(short)))
				case 1:
					rep.Results[1].Resources = append(rep.Results[1].Resources, record(typ, name, ""))
				default:
					want = append(want, short)
				}
			}
		}
		slices.Sort(want)
		if _, got, _ := add(t, rep, noConfig, &inventory.Options{Source: list(all)}); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func ExampleAdd() {
	server := lookuptest.Start(lookuptest.World{Resources: existing("sqs:jobs", "sqs:forgotten")})
	defer server.Close()
	ctx := context.Background()
	cfg, _ := server.Config(ctx, account, "us-east-1")                        // in a program: config.LoadDefaultConfig
	rep := reportOf(root(record("aws_sqs_queue", "jobs", arnOf("sqs:jobs")))) // and: scanner.Scan

	if err := inventory.Add(ctx, rep, awsaccount.Caller(cfg), nil); err != nil {
		fmt.Println(err)
	}
	for _, result := range rep.Results {
		for _, res := range result.Resources {
			if res.Unmanaged() {
				fmt.Println(res.Severity, res.Type, res.ARN)
			}
		}
	}
	// Output: medium AWS::SQS::Queue arn:aws:sqs:us-east-1:123456789012:forgotten
}

// BenchmarkAdd judges listed resources, half of which are managed.
func BenchmarkAdd(b *testing.B) {
	for _, listed := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(listed), func(b *testing.B) {
			all, managed := queues(listed), root()
			for _, short := range all[:listed/2] {
				managed.Resources = append(managed.Resources, record("aws_sqs_queue", short, arnOf(short)))
			}
			for b.Loop() {
				rep := reportOf(managed)
				if err := inventory.Add(b.Context(), rep, noConfig, &inventory.Options{Source: list(all)}); err != nil || rep.Counts().NotChecked != listed/2 {
					b.Fatal(err, rep.Counts())
				}
			}
		})
	}
}
