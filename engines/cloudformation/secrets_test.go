package cloudformation_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

// The canary has no telling shape, and stands where text is normally shown.
const canary = "canary-horse"

const secretsTemplate = `
Parameters:
  Hidden: {Type: String, NoEcho: true}
  Quoted: {Type: String, NoEcho: "True"}
  Given: {Type: String}
  Plain: {Type: String}
Mappings:
  Stages: {prod: {Word: "{{resolve:ssm-secure:word}}"}}
Resources:
  Other:
    Type: AWS::SSM::Parameter
    Properties: {Value: !Ref Hidden}
  Echo:
    Type: Custom::Echo
    Properties: {Text: !Ref Hidden}
  A:
    Type: AWS::SQS::Queue
    Properties:
      DelaySeconds: 5
      Description: SOURCE
`

func TestSecretsInTemplates(t *testing.T) {
	each(t, map[string]string{
		"Ref":                   `!Ref Hidden`,
		"long Ref":              `{Ref: Quoted}`,
		"Sub":                   `!Sub "a ${Hidden}"`,
		"Sub with variables":    `!Sub ["a ${X}", {X: !Ref Hidden}]`,
		"Join":                  `!Join ["", [a, !Ref Hidden]]`,
		"If":                    `!If [C, !Ref Hidden, b]`,
		"dynamic reference":     `"{{resolve:secretsmanager:db}}"`,
		"joined reference":      `!Join [":", ["{{resolve", ssm-secure, "x}}"]]`,
		"reference as an input": `!Ref Given`,
		"reference in a map":    `!FindInMap [Stages, prod, Word]`,
		"attribute":             `!GetAtt Other.Value`,
		"custom attribute":      `!GetAtt [Echo, Anything]`,
		"custom id":             `!Ref Echo`,
		"macro":                 `{"Fn::Transform": {Name: Include}}`,
		"broken template":       `[` + canary,
	}, func(t *testing.T, source string) {
		c := newCloud(t, nil)
		c.showValues = true
		st := c.AddStack(cfntest.Stack{
			Name: "app", Template: strings.Replace(secretsTemplate, "SOURCE", source, 1),
			Parameters: []cfntest.Parameter{{Name: "Given", Value: "{{resolve:ssm-secure:x}}"}},
			// Too short to be scrubbed as a copy, so only its place can save it.
			Resources: []cfntest.Resource{{LogicalID: "A", Type: "AWS::SQS::Queue", Properties: `{"Description":"canary"}`}},
		})
		st.SetProperty("A", "/Description", `"canary2"`)
		rep := c.scan()
		c.want(rep, "app DRIFTED: A=MODIFIED")
		wantNoText(t, c.output(rep), "canary")
	})
}

func TestPlainValuesAreShownBesideSecrets(t *testing.T) {
	yaml := strings.Replace(secretsTemplate, "SOURCE", "!Ref Plain", 1)
	each(t, map[string]string{
		"YAML":         yaml,
		"from Windows": "\ufeff" + strings.ReplaceAll(yaml, "\n", "\r\n"),
		"JSON":         "\ufeff{\n\t\"Description\": \"\\ud83d\\ude00 \\/\",\n\t\"Resources\": {\"A\": {\"Type\": \"AWS::SQS::Queue\"}}\n}",
	}, func(t *testing.T, template string) {
		c := newCloud(t, nil)
		c.AddStack(cfntest.Stack{Name: "app", Template: template,
			Parameters: []cfntest.Parameter{{Name: "Hidden", Value: canary, NoEcho: true}},
			Resources:  []cfntest.Resource{{LogicalID: "A", Type: "AWS::SQS::Queue", PhysicalID: "orders", Properties: `{"Description":"one"}`}},
		}).SetProperty("A", "/Description", `"two"`)
		r := c.scan().Results[0].Resources[0]
		wantText(t, r.ID+describe(r), `orders/Description NOT_EQUAL "one" "two"`)
	})
}

func TestCopiesOfSecrets(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.showValues = true
	st := c.AddStack(cfntest.Stack{Name: "app",
		Parameters: []cfntest.Parameter{{Name: "Word", Value: canary, NoEcho: true}, {Name: "Pin", Value: "81726354", NoEcho: true}},
		Resources: []cfntest.Resource{
			{LogicalID: "A", Type: "AWS::SQS::Queue", Properties: `{"Description":"d","Name":"n","Size":1,"Tags":{}}`},
			{LogicalID: "B", Type: "AWS::SQS::Queue", Properties: `{"X":"` + canary + `","Y":"81726354"}`},
		}})
	st.SetProperty("A", "/Description", strconv.Quote("it is "+canary))
	st.SetProperty("A", "/Name", strconv.Quote(cfntest.SecretAccessKey))
	st.SetProperty("A", "/Size", "81726354")
	st.SetProperty("A", "/Tags/"+canary, `"x"`)
	rep := c.scan()
	c.want(rep, "app DRIFTED: A=MODIFIED B=IN_SYNC")
	for _, secret := range []string{canary, "81726354", cfntest.SecretAccessKey} {
		wantNoText(t, c.output(rep), secret)
	}
}

func TestLambdaEnvironment(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	properties := `{"Description":"d","MemorySize":128,"Environment":{"Variables":{"NAME":"canary-1","PORT":"81726354","DB_PASSWORD":"` + canary + `"}}}`
	st := c.add("app")
	for _, id := range []string{"Changed", "Emptied", "Same"} {
		st.Deploy(cfntest.Resource{LogicalID: id, Type: "AWS::Lambda::Function", Properties: properties})
	}
	st.SetProperty("Changed", "/Environment/Variables/NAME", `"canary-2"`)
	st.SetProperty("Changed", "/Environment/Variables/Tags", `"arn:aws:s3:::canary-3"`)
	st.RemoveProperty("Changed", "/Environment/Variables/PORT")
	st.SetProperty("Changed", "/Description", strconv.Quote("uses "+canary))
	st.SetProperty("Changed", "/MemorySize", "256")
	st.RemoveProperty("Emptied", "/Environment")
	rep := c.scan()
	c.want(rep, "app DRIFTED: Changed=MODIFIED Emptied=MODIFIED Same=IN_SYNC")
	wantNoText(t, c.output(rep), "canary")
	wantNoText(t, c.output(rep), "81726354")
	wantText(t, describe(rep.Results[0].Resources[0]), "/MemorySize NOT_EQUAL 128 256", "/Environment/Variables/NAME NOT_EQUAL")
}

// None of these stacks has drifted: an id is in every report.
func TestSecretsInIDs(t *testing.T) {
	type testCase struct {
		declared string
		resource cfntest.Resource
	}
	each(t, map[string]testCase{
		"NoEcho name":       {`{BucketName: !Ref Hidden}`, cfntest.Resource{PhysicalID: canary}},
		"dynamic name":      {`{BucketName: "{{resolve:ssm:n}}"}`, cfntest.Resource{PhysicalID: canary}},
		"short, other case": {`{Mailbox: !Ref Hidden}`, cfntest.Resource{PhysicalID: "x|canary", Properties: `{"Mailbox":"CANARY"}`}},
		"no row":            {`{Mailbox: !Ref Hidden}`, cfntest.Resource{PhysicalID: canary, Unsupported: true}},
		"path of an ARN":    {`{Path: !Ref Hidden}`, cfntest.Resource{PhysicalID: "arn:aws:iam::123456789012:policy/canary/app-A-ABCDEFGHIJKL"}},
		"context":           {`{Word: !Ref Hidden}`, cfntest.Resource{PhysicalIDContext: map[string]string{"Owner": "canary"}}},
		"signed URL":        {`{}`, cfntest.Resource{PhysicalID: "https://example.com/h?Expires=1&Signature=canary", Unsupported: true}},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, nil)
		tc.resource.LogicalID, tc.resource.Type = "A", "AWS::S3::Bucket"
		c.AddStack(cfntest.Stack{Name: "app", Resources: []cfntest.Resource{tc.resource},
			Template: "Parameters: {Hidden: {NoEcho: true}}\nResources: {A: {Type: T, Properties: " + tc.declared + "}}"})
		rep := c.scan()
		if rep.Failed() || len(rep.Results[0].Resources) != 1 {
			t.Error(text(t, rep))
		}
		wantNoText(t, c.output(rep), "canary")
	})
}

func TestSecretsHandedToANestedStack(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.showValues = true
	st := c.AddStack(cfntest.Stack{Name: "app",
		Parameters: []cfntest.Parameter{{Name: "Hidden", Value: "canary", NoEcho: true}},
		Resources: []cfntest.Resource{{LogicalID: "Child",
			Properties: `{"Parameters":{"Word":"canary","Plain":"one"},"Tags":[{"Key":"Team","Value":"canary"}]}`,
			Nested: &cfntest.Stack{
				Template: "Parameters: {Word: {Type: String}, Plain: {Type: String}}\n" +
					"Resources: {A: {Type: T, Properties: {QueueName: !Ref Word, Description: !Ref Plain}}}",
				Resources: []cfntest.Resource{{LogicalID: "A", Type: "AWS::SQS::Queue", PhysicalID: "canary",
					Properties: `{"QueueName":"canary","Description":"one","Tags":[{"Key":"Team","Value":"canary"}]}`}},
			}}}})
	wantNoText(t, c.output(c.scan()), "canary")

	st.SetProperty("Child", "/Parameters/Word", `"canary2"`)
	for _, path := range []string{"/QueueName", "/Description", "/Tags/0/Value"} {
		st.Child("Child").SetProperty("A", path, `"two"`)
	}
	for _, c.opts.Stacks = range [][]string{nil, {"app-Child"}} {
		rep := c.scan()
		wantNoText(t, c.output(rep), "canary")
		wantText(t, describe(rep.Results[len(rep.Results)-1].Resources[0]), `/Description NOT_EQUAL "one" "two"`)
	}
	c.Fail(cfntest.Fault{Action: getTemplate, Stack: "app", Code: "AccessDenied"})
	wantNoText(t, c.output(c.scan()), "canary")
}

func TestUnreadableTemplateWithholdsButDoesNotFail(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.showValues = true
	ids := []string{"https://sqs.us-east-1.amazonaws.com/123456789012/app-A-Ab3dEf6hIj9k", "app-b-ab3def6hij9k", "sg-0a1b2c3d", canary}
	st := c.add("app",
		cfntest.Resource{LogicalID: "A", Type: "AWS::SQS::Queue", PhysicalID: ids[0], Properties: `{"DelaySeconds":5}`},
		cfntest.Resource{LogicalID: "B", Type: "AWS::S3::Bucket", PhysicalID: ids[1]},
		cfntest.Resource{LogicalID: "C", Type: "AWS::EC2::SecurityGroup", PhysicalID: ids[2]},
		cfntest.Resource{LogicalID: "D", Type: "AWS::S3::Bucket", PhysicalID: ids[3]})
	modify(st, "A")
	c.Fail(cfntest.Fault{Action: getTemplate, Code: "AccessDenied"})
	rep := c.scan()
	c.want(rep, "app DRIFTED: A=MODIFIED B=IN_SYNC C=IN_SYNC D=IN_SYNC")
	ids[3] = drift.Withheld
	for i, r := range rep.Results[0].Resources {
		if r.ID != ids[i] {
			t.Errorf("%s has the id %s, want %s", r.Address, r.ID, ids[i])
		}
	}
	wantText(t, describe(rep.Results[0].Resources[0]), "(withheld) (withheld)")
	wantText(t, text(t, rep), "cloudformation:GetTemplate")
}

func TestReasonsAreClassifiedNotQuoted(t *testing.T) {
	each(t, map[string][2]string{
		"denied":    {"AccessDeniedException", "access was denied"},
		"throttled": {"Rate exceeded", "the read was throttled"},
		"internal":  {"Internal Failure", "internal failure"},
		"invalid":   {"Invalid request provided:", "called the request invalid"},
		"new":       {"Something else", "no known cause"},
	}, func(t *testing.T, tc [2]string) {
		c := newCloud(t, nil)
		reason := tc[0] + " " + canary
		c.add("json", queue("A")).FailRead("A", cfntest.ReadFault{Style: cfntest.FailedJSON, Reason: reason})
		c.add("row", queue("A")).FailRead("A", cfntest.ReadFault{Reason: reason})
		c.add("whole", queue("A")).ForceVerdict(cfntest.Verdict{DetectionStatus: "DETECTION_FAILED", Reason: reason})
		rep := c.scan()
		for i := range 3 {
			wantText(t, rep.Results[i].Error.Message, tc[1])
		}
		wantNoText(t, c.output(rep), canary)
	})
}
