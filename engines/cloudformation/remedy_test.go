package cloudformation_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

func stepsText(steps []drift.Step) string {
	var out strings.Builder
	for _, step := range steps {
		out.WriteString(step.Text + "\n" + step.Command + "\n")
	}
	return out.String()
}

func TestAdditionsAreRemovedDirectly(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	tagged := cfntest.Resource{LogicalID: "Tagged", Type: "AWS::SQS::Queue", Properties: `{"Tags": [{"Key": "a", "Value": "b"}]}`}
	st := c.add("app", group("Group"), role(), tagged)
	st.SetProperty("Group", "/SecurityGroupIngress/-", sshRule)
	st.SetProperty("Group", "/SecurityGroupIngress/-", `{"IpProtocol": "-1", "CidrIpv6": "::/0"}`)
	st.SetProperty("Role", "/Policies/-", `{"PolicyName": "-x; $(id)"}`)
	st.SetProperty("Role", "/ManagedPolicyArns/-", `"`+readPolicy+`"`)
	st.SetProperty("Tagged", "/Tags/-", `{"Key": "c", "Value": "d"}`)
	var got string
	for _, r := range c.scan().Results[0].Resources {
		got += stepsText(r.Remedy.Revert)
	}
	const revoke = "aws ec2 revoke-security-group-ingress --group-id sg-0a1b2c3d --ip-permissions "
	wantText(t, got,
		revoke+`'[{"IpProtocol":"tcp","FromPort":22,"ToPort":22,"IpRanges":[{"CidrIp":"10.0.0.0/8"}]}]' --region us-east-1`,
		revoke+`'[{"IpProtocol":"-1","Ipv6Ranges":[{"CidrIpv6":"::/0"}]}]'`,
		"aws iam delete-role-policy --role-name=deploy '--policy-name=-x; $(id)'",
		"aws iam detach-role-policy --role-name=deploy --policy-arn="+readPolicy,
		"no deployment removes them")
	wantNoText(t, got, "change-set")
}

func TestAChangeSetStartsAtTheTopAndKeepsItsParameters(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	st := c.AddStack(cfntest.Stack{
		Name: "app", Parameters: []cfntest.Parameter{{Name: "DbPassword", Value: "correct-horse", NoEcho: true}, {Name: "Stage", Value: "prod"}},
		Resources: []cfntest.Resource{nested("Child", queue("Q")), {LogicalID: "Proxy", Type: "AWS::RDS::DBProxy", Properties: `{"DelaySeconds": 1}`}, queue("Q")},
	})
	modify(st, "Proxy")
	modify(st.Child("Child"), "Q")
	st.DeleteResource("Q")
	rep := c.scan()
	const keep = " --parameters ParameterKey=DbPassword,UsePreviousValue=true ParameterKey=Stage,UsePreviousValue=true --stack-name "
	top, child := rep.Results[0].Resources, rep.Results[1].Resources
	wantText(t, stepsText(top[2].Remedy.Revert), "--deployment-mode REVERT_DRIFT", "CAPABILITY_AUTO_EXPAND"+keep+st.ARN(), "execute-change-set", "data is not restored")
	wantText(t, stepsText(child[0].Remedy.Revert), "--include-nested-stacks"+keep+st.ARN())
	wantText(t, stepsText(child[0].Remedy.Accept), "--stack-name "+st.Child("Child").ARN()+" --logical-resource-id Q")
	wantNoText(t, stepsText(top[1].Remedy.Revert), "aws cloudformation")
}
