package cloudtrail_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/drift/cloudtrail"
	"github.com/driftscan/driftscan/internal/lookuptest"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

const account, group = lookuptest.Account, "sg-0a1b2c3d"

var (
	scanned = time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC)
	unpaced = cloudtrail.Options{RequestsPerSecond: 1e6}
)

func ago(minutes int) time.Time { return scanned.Add(-time.Duration(minutes) * time.Minute) }

func modified(typ, id, arn string) drift.Resource {
	return drift.Resource{Address: id, Type: typ, ID: id, ARN: arn, Account: account, Region: "us-east-1", Status: drift.Modified}
}

func write(name string, minutes int) lookuptest.Event {
	return lookuptest.Event{Service: "ec2", Name: name, Time: ago(minutes), Resources: []string{group}, Role: "admin", Session: "ana"}
}

func reportOf(resources ...drift.Resource) *drift.Report {
	return &drift.Report{FinishedAt: scanned, Results: []drift.Result{{Resources: resources}}}
}

// attribute also checks that the findings stay as they were, and that no secret got in.
func attribute(t rapid.TB, config awsaccount.ConfigFunc, opts cloudtrail.Options, resources ...drift.Resource) (found []*drift.Attribution) {
	t.Helper()
	rep := reportOf(slices.Clone(resources)...)
	if err := cloudtrail.Attribute(context.Background(), rep, config, &opts); err != nil {
		t.Fatal(err)
	}
	if data, _ := json.Marshal(rep); strings.Contains(string(data), lookuptest.Secret) {
		t.Errorf("a secret is in %s", data)
	}
	for i, res := range rep.Results[0].Resources {
		found, res.Attribution = append(found, res.Attribution), nil
		if diff := cmp.Diff(resources[i], res); diff != "" {
			t.Error(diff)
		}
	}
	return found
}

func start(t testing.TB, w lookuptest.World) *lookuptest.Server {
	s := lookuptest.Start(w)
	t.Cleanup(s.Close)
	return s
}

func names(a *drift.Attribution) (all []string) {
	for _, e := range a.Events {
		all = append(all, e.Name)
	}
	return all
}

func TestOnlySuccessfulWritesAreCandidates(t *testing.T) {
	t.Parallel()
	read, failed, related, console := write("DescribeSecurityGroups", 1), write("Failed", 2), write("ModifyDBInstance", 3), write("AuthorizeSecurityGroupIngress", 4)
	read.ReadOnly, failed.Record, related.Service = true, map[string]any{"errorCode": "Client.UnauthorizedOperation"}, "rds"
	console.Record = map[string]any{"sessionCredentialFromConsole": "true"}
	events := append([]lookuptest.Event{console, failed, related, write("AfterTheScan", -5)}, slices.Repeat([]lookuptest.Event{read}, 120)...)
	s := start(t, lookuptest.World{Events: events})
	inSync := modified("aws_vpc", "vpc-0a1b2c3d", "")
	inSync.Status = drift.InSync

	got := attribute(t, s.Config, unpaced, modified("aws_security_group", group, ""), inSync, modified("google_thing", "x", ""))
	want := []*drift.Attribution{{Events: []drift.AuditEvent{{
		ID: "event-0", Time: ago(4), Name: console.Name, Identity: "arn:aws:sts::123456789012:assumed-role/admin/ana", SourceAddress: "203.0.113.7", Console: true,
	}}}, nil, nil}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDeployments(t *testing.T) {
	t.Parallel()
	byRole, byStack, byARN, posing := write("Role", 1), write("Stack", 2), write("ARN", 3), write("Posing", 9)
	byRole.Role, byARN.Role, posing.Session = "deploy-prod", "ci", "deploy-prod"
	byStack.Record = map[string]any{"userIdentity": map[string]any{"invokedBy": "cloudformation.amazonaws.com"}}
	older := byRole
	older.Time = ago(5)
	s := start(t, lookuptest.World{Events: []lookuptest.Event{byRole, byStack, byARN, older, posing, write("Oldest", 10)}})
	opts := unpaced
	opts.DeployRoles = []string{"deploy-*", "arn:aws:iam::*:role/ops/ci"}
	var got []string
	for _, e := range attribute(t, s.Config, opts, modified("AWS::EC2::SecurityGroup", group, ""))[0].Events {
		got = append(got, fmt.Sprint(e.Name, " ", e.Deploy))
	}
	if diff := cmp.Diff([]string{"Role true", "Stack true", "ARN true", "Posing false"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhereAndByWhichName(t *testing.T) {
	t.Parallel()
	const queue, function = "arn:aws:sqs:eu-west-1:222222222222:jobs", "arn:aws:lambda:eu-west-1:222222222222:function:app"
	rule := modified("aws_security_group_rule", "sgrule-123", "")
	rule.Claims = []string{"222222222222|eu-west-1|" + group + "|ingress|tcp|22|22|0.0.0.0/0"}
	for _, c := range []struct {
		res                   drift.Resource
		service, region, name string
	}{
		{modified("AWS::IAM::Role", "app", ""), "iam", "us-east-1", "app"},
		{modified("aws_iam_role", "app", "arn:aws-us-gov:iam::222222222222:role/app"), "iam", "us-gov-west-1", "app"},
		{modified("aws_iam_role_policy", "app:inline", ""), "iam", "us-east-1", "app"},
		{modified("aws_iam_role_policy_attachment", "app/arn:aws:iam::aws:policy/X", ""), "iam", "us-east-1", "app"},
		{modified("aws_iam_role_policy_attachment", "my-app-20270102060000000000000001", ""), "iam", "us-east-1", "my-app"},
		{modified("AWS::CloudFront::Distribution", "E1", ""), "cloudfront", "us-east-1", "E1"},
		{modified("aws_route53_record", "Z1_www_A", ""), "route53", "us-east-1", "Z1"},
		{modified("aws_route53_resolver_rule", "rslvr-rr-1", ""), "route53resolver", "eu-west-1", "rslvr-rr-1"},
		{modified("aws_route", "r-rtb-0123456789abcdef01080289494", ""), "ec2", "eu-west-1", "rtb-0123456789abcdef0"},
		{modified("AWS::SQS::Queue", "https://sqs.eu-west-1.amazonaws.com/222222222222/jobs", queue), "sqs", "eu-west-1", "jobs"},
		{modified("aws_lambda_function", "app", function), "lambda", "eu-west-1", function},
		{rule, "ec2", "eu-west-1", group},
	} {
		c.res.Account, c.res.Region = "222222222222", "eu-west-1"
		own := lookuptest.Event{Account: c.res.Account, Region: c.region, Service: c.service, Name: "Update20150331v2", Time: ago(1), Resources: []string{c.name}}
		otherAccount := own
		otherAccount.Account, otherAccount.Name = account, "Elsewhere"
		s := start(t, lookuptest.World{Events: []lookuptest.Event{own, otherAccount}})
		if got := attribute(t, s.Config, unpaced, c.res)[0]; !slices.Equal(names(got), []string{"Update"}) || got.Incomplete != "" {
			t.Errorf("%s %s: got %+v after %v", c.res.Type, c.res.ID, got, s.Calls("LookupEvents"))
		}
	}
}

func TestWhatIsNotLookedUp(t *testing.T) {
	t.Parallel()
	s := start(t, lookuptest.World{})
	cfg, _ := s.Config(t.Context(), account, "us-east-1")
	for want, edit := range map[string]func(*drift.Resource){
		"id is withheld":                        func(r *drift.Resource) { r.ID = drift.Withheld },
		"has no id":                             func(r *drift.Resource) { r.ID = "" },
		"account is not known":                  func(r *drift.Resource) { r.Account = "" },
		"region is not known":                   func(r *drift.Resource) { r.Region = "example.com/" },
		"not those of the account 222222222222": func(r *drift.Resource) { r.Account = "222222222222" },
	} {
		res := modified("aws_security_group", group, "")
		edit(&res)
		if got := attribute(t, awsaccount.Caller(cfg), unpaced, res)[0]; !strings.Contains(got.Incomplete, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
	if calls := s.Calls("LookupEvents"); len(calls) > 0 {
		t.Errorf("it asked: %v", calls)
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]struct {
		text  string
		calls int
	}{
		"AccessDeniedException":          {"access to cloudtrail:LookupEvents is denied", 1},
		"ExpiredTokenException":          {"credentials are missing, invalid or expired", 1},
		"ThrottlingException":            {"throttled on every attempt", 6},
		"OperationNotPermittedException": {"failed with OperationNotPermittedException", 2},
	} {
		s := start(t, lookuptest.World{Refuse: func(lookuptest.Call) string { return code }})
		for _, got := range attribute(t, s.Config, unpaced, modified("aws_vpc", "a", ""), modified("aws_vpc", "b", "")) {
			if calls := len(s.Calls("LookupEvents")); !strings.Contains(got.Incomplete, want.text) || calls != want.calls {
				t.Errorf("%s: got %+v after %d calls, want %+v", code, got, calls, want)
			}
		}
	}
	read := write("DescribeSecurityGroups", 1)
	read.ReadOnly = true
	s := start(t, lookuptest.World{Events: slices.Repeat([]lookuptest.Event{read}, 301)})
	if got := attribute(t, s.Config, unpaced, modified("aws_security_group", group, ""))[0]; got.Incomplete != "only the latest 300 events were searched" {
		t.Errorf("got %+v", got)
	}
	if err := cloudtrail.Attribute(t.Context(), reportOf(), s.Config, &cloudtrail.Options{Budget: -1}); !errors.Is(err, drift.ErrConfiguration) {
		t.Errorf("got %v", err)
	}
}

func TestWorstFirstAtTwoASecondWithinTheBudget(t *testing.T) {
	t.Parallel()
	s := start(t, lookuptest.World{})
	var resources []drift.Resource
	for i := range 20 {
		resources = append(resources, modified("aws_vpc", fmt.Sprint("low-", i), ""))
		resources[i].Severity = drift.Low
	}
	resources[19].ID, resources[19].Severity = "high", drift.High
	got := attribute(t, s.Config, cloudtrail.Options{Budget: 1900 * time.Millisecond}, resources...)
	if calls := s.Calls("LookupEvents"); len(calls) == 0 || len(calls) > 4 || calls[0].Name != "high" {
		t.Errorf("got the calls %v", calls)
	}
	if got[19].Incomplete != "" || got[18].Incomplete != "the time for lookups ran out" {
		t.Errorf("got %+v and %+v", got[19], got[18])
	}
}

func TestTheLatestWritesAreFoundAmongAnyEvents(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var events []lookuptest.Event
		var want []string
		for i, kind := range rapid.SliceOfN(rapid.IntRange(0, 9), 0, 120).Draw(t, "kinds") {
			e := write(fmt.Sprint("Call", i), i)
			if e.ReadOnly = kind < 8; kind == 8 {
				e.Record = map[string]any{"errorCode": "AccessDenied"}
			} else if kind == 9 && len(want) < 3 {
				want = append(want, e.Name)
			}
			events = append(events, e)
		}
		s := lookuptest.Start(lookuptest.World{Events: events})
		defer s.Close()
		if got := names(attribute(t, s.Config, unpaced, modified("aws_security_group", group, ""))[0]); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func ExampleAttribute() {
	server := lookuptest.Start(lookuptest.World{Events: []lookuptest.Event{write("AuthorizeSecurityGroupIngress", 30)}})
	defer server.Close()
	ctx := context.Background()
	cfg, _ := server.Config(ctx, account, "us-east-1")         // in a program: config.LoadDefaultConfig
	rep := reportOf(modified("aws_security_group", group, "")) // and: scanner.Scan

	if err := cloudtrail.Attribute(ctx, rep, awsaccount.Caller(cfg), nil); err != nil {
		fmt.Println(err)
	}
	for _, e := range rep.Results[0].Resources[0].Attribution.Events {
		fmt.Println(e.Time.Format(time.Kitchen), e.Name, e.Identity, e.SourceAddress)
	}
	// Output: 5:30AM AuthorizeSecurityGroupIngress arn:aws:sts::123456789012:assumed-role/admin/ana 203.0.113.7
}

// BenchmarkAttribute looks up resources that have 50 events each.
func BenchmarkAttribute(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var resources []drift.Resource
			event := write("CreateTags", 1)
			for i := range count {
				resources = append(resources, modified("aws_vpc", fmt.Sprint("vpc-", i), ""))
				event.Resources = append(event.Resources, resources[i].ID)
			}
			s := start(b, lookuptest.World{Events: slices.Repeat([]lookuptest.Event{event}, 50)})
			for b.Loop() {
				if err := cloudtrail.Attribute(b.Context(), reportOf(resources...), s.Config, &unpaced); err != nil || len(resources[count-1].Attribution.Events) != 3 {
					b.Fatal(err, resources[count-1].Attribution)
				}
			}
		})
	}
}
