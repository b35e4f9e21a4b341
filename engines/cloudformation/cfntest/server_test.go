package cfntest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

var app = aws.String("app")

func setUp(t *testing.T, opts *cfntest.Options) (*cfntest.Server, *cfntest.LiveStack, *cfn.Client) {
	s := cfntest.NewServer(opts)
	t.Cleanup(s.Close)
	st := s.AddStack(cfntest.Stack{Name: "app", Parameters: []cfntest.Parameter{{Name: "P", Value: "hidden", NoEcho: true}}, Resources: []cfntest.Resource{
		{LogicalID: "A", Type: "AWS::SQS::Queue", Properties: `{"N":1.10,"S":"a<b","Tags":[{"Key":"x","Value":"1"},{"Key":"y","Value":"2"}]}`},
		{LogicalID: "B", Type: "AWS::SNS::Topic"},
		{LogicalID: "C", Nested: &cfntest.Stack{}, Unsupported: true},
	}})
	return s, st, cfn.NewFromConfig(s.Config(), func(o *cfn.Options) { o.Retryer = aws.NopRetryer{} })
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func detect(t *testing.T, c *cfn.Client) (*cfn.DescribeStackDriftDetectionStatusOutput, []types.StackResourceDrift) {
	id := must(c.DetectStackDrift(t.Context(), &cfn.DetectStackDriftInput{StackName: app})).StackDriftDetectionId
	status := must(c.DescribeStackDriftDetectionStatus(t.Context(), &cfn.DescribeStackDriftDetectionStatusInput{StackDriftDetectionId: id}))
	var rows []types.StackResourceDrift
	for p := cfn.NewDescribeStackResourceDriftsPaginator(c, &cfn.DescribeStackResourceDriftsInput{StackName: app}); p.HasMorePages(); {
		rows = append(rows, must(p.NextPage(t.Context())).StackResourceDrifts...)
	}
	return status, rows
}

func TestDifferencesAndPaging(t *testing.T) {
	s, st, c := setUp(t, &cfntest.Options{PageSize: 1})
	st.SetProperty("A", "/N", "1.1")
	st.SetProperty("A", "/S", `"c&d"`)
	st.SetProperty("A", "/Undeclared", "true")
	st.RemoveProperty("A", "/Tags/0")
	st.SetProperty("A", "/Tags/0/Value", `"3"`)
	st.SetProperty("A", "/Tags/-", `{"Key":"z","Value":"4"}`)
	st.DeleteResource("B")
	status, rows := detect(t, c)
	if status.StackDriftStatus != "DRIFTED" || *status.DriftedStackResourceCount != 2 || len(rows) != 2 || len(s.Calls("DescribeStackResourceDrifts")) != 2 {
		t.Fatalf("status %+v, rows %+v", status, rows)
	}
	var got []string
	for _, d := range rows[0].PropertyDifferences {
		got = append(got, fmt.Sprintf("%s %s %s %s", *d.PropertyPath, d.DifferenceType, *d.ExpectedValue, *d.ActualValue))
	}
	want := []string{
		"/N NOT_EQUAL 1.10 1.1", "/S NOT_EQUAL a<b c&d", `/Tags/0 REMOVE {"Key":"x","Value":"1"} null`,
		"/Tags/1/Value NOT_EQUAL 2 3", `/Tags/2 ADD null {"Key":"z","Value":"4"}`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if b := rows[1]; b.StackResourceDriftStatus != "DELETED" || b.ExpectedProperties != nil || b.PropertyDifferences != nil {
		t.Errorf("deleted row: %+v", b)
	}
}

func TestReadStyles(t *testing.T) {
	for style, want := range map[cfntest.ReadStyle]string{
		cfntest.UnknownRow:       "DETECTION_COMPLETE UNKNOWN  UNKNOWN fresh=true",
		cfntest.UnknownRowFailed: "DETECTION_FAILED UNKNOWN Failed to detect drift on resource [A] UNKNOWN fresh=true",
		cfntest.FailedText:       "DETECTION_FAILED IN_SYNC Failed to detect drift on resource [A] IN_SYNC fresh=false",
		cfntest.FailedJSON:       `DETECTION_FAILED IN_SYNC {"Failures":[{"Resource":"A","FailureReason":"Internal Failure"}],"Summary":"Failed to detect drift on resources [A]"} IN_SYNC fresh=false`,
		cfntest.Skipped:          "DETECTION_COMPLETE IN_SYNC  IN_SYNC fresh=false",
	} {
		_, st, c := setUp(t, nil)
		detect(t, c)
		st.FailRead("A", cfntest.ReadFault{Style: style})
		s, rows := detect(t, c)
		got := fmt.Sprintf("%s %s %s %s fresh=%t", s.DetectionStatus, s.StackDriftStatus, aws.ToString(s.DetectionStatusReason),
			rows[0].StackResourceDriftStatus, rows[0].Timestamp.After(*s.Timestamp))
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestRunningDetection(t *testing.T) {
	_, st, c := setUp(t, nil)
	st.SetDelay(time.Hour)
	s, rows := detect(t, c)
	if s.DetectionStatus != "DETECTION_IN_PROGRESS" || s.StackDriftStatus != "" || s.DriftedStackResourceCount != nil || len(rows) != 0 {
		t.Errorf("status %+v, rows %+v", s, rows)
	}
}

func TestRefusals(t *testing.T) {
	s, st, c := setUp(t, &cfntest.Options{RateLimit: 1e-6, Burst: 7})
	refused := func(want string, in cfn.DetectStackDriftInput, opts ...func(*cfn.Options)) {
		t.Helper()
		if _, err := c.DetectStackDrift(t.Context(), &in, opts...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	in := cfn.DetectStackDriftInput{StackName: app}
	refused("Stack [app] does not exist", in, func(o *cfn.Options) { o.Region = "eu-west-1" })
	refused("at 'stackName'", cfn.DetectStackDriftInput{StackName: aws.String("a b")})
	refused("at 'logicalResourceIds'", cfn.DetectStackDriftInput{StackName: app, LogicalResourceIds: make([]string, 201)})
	s.Fail(cfntest.Fault{Code: "AccessDenied", Times: 1})
	refused("perform: cloudformation:DetectStackDrift", in)
	st.SetDelay(time.Hour)
	s.Fail(cfntest.Fault{TakesEffect: true, Times: 1})
	refused("StatusCode: 500", in)
	refused("already in progress", in)
	st.SetStatus("ROLLBACK_COMPLETE")
	refused("in [ROLLBACK_COMPLETE] state", in)
	st.SetStatus("DELETE_COMPLETE")
	refused("does not exist", in)
	refused("Throttling: Rate exceeded", in)
}

func TestListings(t *testing.T) {
	_, st, c := setUp(t, nil)
	st.DeleteResource("C")
	all := must(c.ListStacks(t.Context(), &cfn.ListStacksInput{})).StackSummaries
	if len(all) != 2 || *all[1].ParentId != st.ARN() || *all[1].StackId != st.Child("C").ARN() || all[1].StackStatus != "DELETE_COMPLETE" {
		t.Errorf("ListStacks: %+v", all)
	}
	live := must(c.DescribeStacks(t.Context(), &cfn.DescribeStacksInput{})).Stacks
	if len(live) != 1 || *live[0].Parameters[0].ParameterValue != "****" {
		t.Errorf("DescribeStacks: %+v", live)
	}
}
