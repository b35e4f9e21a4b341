package cloudformation_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

func describe(r drift.Resource) string {
	var lines []string
	for _, d := range r.Differences {
		lines = append(lines, fmt.Sprint(d.Path, " ", d.Kind, " ", d.Expected, " ", d.Actual))
	}
	return strings.Join(lines, "\n")
}

func TestDifferences(t *testing.T) {
	// Each case is a path, a type and two values from the wire, and the result.
	each(t, map[string][5]string{
		"exact numbers":   {"/Size", "NOT_EQUAL", "1.10", "9007199254740993", "/Size NOT_EQUAL 1.10 9007199254740993"},
		"booleans":        {"/A/0/B", "NOT_EQUAL", "true", "false", "/A/0/B NOT_EQUAL true false"},
		"bare strings":    {"/Description", "NOT_EQUAL", `"a" <b>`, " 7", `/Description NOT_EQUAL "\"a\" <b>" " 7"`},
		"the string null": {"/Name", "NOT_EQUAL", "null", "", `/Name NOT_EQUAL "null" ""`},
		"removed":         {"/Name", "REMOVE", "null", "null", `/Name REMOVE "null" (absent)`},
		"index that is not the live one": {"/Ingress/0", "ADD", "null", `{"FromPort":22,"CidrIp":"0.0.0.0/0"}`,
			`/Ingress/0 ADD (absent) {"CidrIp":"0.0.0.0/0","FromPort":22}`},
		"new type":        {"/Size", "REORDERED", "1", "2", "/Size NOT_EQUAL 1 2"},
		"whole documents": {"/", "NOT_EQUAL", `{"Size":1}`, `{"Size":2}`, "/ NOT_EQUAL (withheld) (withheld)"},
		"tag": {"/Tags/0/Value", "NOT_EQUAL", "7", "8",
			`/Tags/0 NOT_EQUAL {"Key":"Team","Value":"7"} {"Key":"Team","Value":"8"}`},
		"secret tag":         {"/Tags/1/Value", "NOT_EQUAL", "abc", "xyz", `/Tags/1 NOT_EQUAL {"Key":"Password"} {"Key":"Password"}`},
		"tag at other index": {"/Tags/0/Value", "NOT_EQUAL", "abc", "xyz", "/Tags/0/Value NOT_EQUAL (withheld) (withheld)"},
		"tag out of range":   {"/Tags/9/Value", "NOT_EQUAL", "abc", "xyz", "/Tags/9/Value NOT_EQUAL (withheld) (withheld)"},
		"user data":          {"/UserData", "NOT_EQUAL", "YQ==", "Yg==", "/UserData NOT_EQUAL (withheld) (withheld)"},
	}, func(t *testing.T, tc [5]string) {
		c := newCloud(t, nil)
		c.add("app", cfntest.Resource{LogicalID: "A", Type: "AWS::EC2::Instance",
			Properties: `{"Ingress":[{"FromPort":443}],"Tags":[{"Key":"Team","Value":"7"},{"Key":"Password","Value":"abc"}]}`,
		}).ForceRow("A", cfntest.Row{Status: "MODIFIED", Differences: []cfntest.Difference{{Path: tc[0], Type: tc[1], Expected: tc[2], Actual: tc[3]}}})
		if got := describe(c.scan().Results[0].Resources[0]); got != tc[4] {
			t.Errorf("got  %s\nwant %s", got, tc[4])
		}
	})
}

func TestPhysicalIDs(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	const url = "https://sqs.us-east-1.amazonaws.com/123456789012/orders"
	c.add("app",
		cfntest.Resource{LogicalID: "A", Type: "AWS::SQS::Queue", PhysicalID: url},
		cfntest.Resource{LogicalID: "B", Type: "AWS::EC2::Route", PhysicalID: "rtb-0a1b2c3d|0.0.0.0/0", PhysicalIDContext: map[string]string{"Zone": "a"}})
	got := c.scan().Results[0].Resources
	if got[0].ID != url || got[1].ID != "rtb-0a1b2c3d|0.0.0.0/0" || fmt.Sprint(got[1].Notes) != "[Also identified by Zone=a.]" {
		t.Errorf("got %+v", got)
	}
}

// These replies are written out, so that the engine and the simulator cannot
// agree on a mistake. They have fields that the simulator never sends.
func TestLiteralReplies(t *testing.T) {
	t.Parallel()
	const arn = "arn:aws-cn:cloudformation:us-east-1:123456789012:stack/app/1"
	replies := map[string]string{
		listStacks: `<Stacks><member><StackStatus>UPDATE_COMPLETE</StackStatus><StackId>` + arn + `</StackId></member></Stacks>`,
		listResources: `<StackResourceSummaries>
			<member><ResourceType>AWS::S3::Bucket</ResourceType><PhysicalResourceId>logs</PhysicalResourceId><LogicalResourceId>A</LogicalResourceId></member>
			<member><LogicalResourceId>B</LogicalResourceId><PhysicalResourceId>b</PhysicalResourceId><ResourceType>AWS::S3::Bucket</ResourceType></member>
			</StackResourceSummaries>`,
		start: `<StackDriftDetectionId>d</StackDriftDetectionId>`,
		poll:  `<Timestamp>2026-03-01T10:00:00.500Z</Timestamp><DetectionStatus>DETECTION_COMPLETE</DetectionStatus><StackDriftStatus>DRIFTED</StackDriftStatus>`,
		readRows: `<StackResourceDrifts>
			<member><Timestamp>2026-03-01T10:00:00.499Z</Timestamp><StackResourceDriftStatus>IN_SYNC</StackResourceDriftStatus>
				<ResourceType>AWS::S3::Bucket</ResourceType><LogicalResourceId>B</LogicalResourceId><PropertyDifferences/></member>
			<member><ModuleInfo><TypeHierarchy>My::Log::Store::MODULE</TypeHierarchy></ModuleInfo><Novelty>1</Novelty>
				<PropertyDifferences><member><ActualValue>Suspended</ActualValue><DifferenceType>NOT_EQUAL</DifferenceType>
					<PropertyPath>/VersioningConfiguration/Status</PropertyPath><ExpectedValue>Enabled</ExpectedValue></member></PropertyDifferences>
				<LogicalResourceId>A</LogicalResourceId><StackResourceDriftStatus>MODIFIED</StackResourceDriftStatus><Timestamp>2026-03-01T10:00:09.000Z</Timestamp></member>
			</StackResourceDrifts>`,
		getTemplate: `<TemplateBody>Resources: {A: {Type: "AWS::S3::Bucket"}}</TemplateBody>`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		action := r.FormValue("Action")
		if r.Form.Has("StackResourceDriftStatusFilters.member.1") || r.Form.Has("StackName") && r.FormValue("StackName") != arn ||
			action == getTemplate && r.FormValue("TemplateStage") != "Processed" {
			t.Errorf("request: %v", r.Form)
		}
		_, _ = io.WriteString(w, "<"+action+`Response xmlns="http://cloudformation.amazonaws.com/doc/2010-05-15/"><`+action+"Result>"+
			replies[action]+"</"+action+"Result></"+action+"Response>")
	}))
	defer server.Close()
	c := newCloud(t, nil)
	c.cfg = loadConfig(t, server.URL)
	rep := c.scan()
	c.want(rep, "app DRIFTED !read: A=MODIFIED B=stale")
	wantText(t, describe(rep.Results[0].Resources[0]), `/VersioningConfiguration/Status NOT_EQUAL "Enabled" "Suspended"`)
}
