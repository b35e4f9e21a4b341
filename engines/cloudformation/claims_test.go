package cloudformation_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/claim"
)

const (
	sshRule    = `{"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "10.0.0.0/8"}`
	readPolicy = "arn:aws:iam::123456789012:policy/read"
)

func group(id string) cfntest.Resource {
	return cfntest.Resource{
		LogicalID: id, Type: "AWS::EC2::SecurityGroup", PhysicalID: "sg-0a1b2c3d",
		Properties: `{"GroupDescription": "app", "SecurityGroupIngress": [{"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "CidrIp": "0.0.0.0/0"}]}`,
	}
}

func role() cfntest.Resource {
	return cfntest.Resource{
		LogicalID: "Role", Type: "AWS::IAM::Role", PhysicalID: "deploy",
		Properties: `{"Policies": [{"PolicyName": "own"}], "ManagedPolicyArns": ["arn:aws:iam::aws:policy/ReadOnlyAccess"]}`,
	}
}

func managedPolicy(roles string) cfntest.Resource {
	return cfntest.Resource{LogicalID: "Read", Type: "AWS::IAM::ManagedPolicy", PhysicalID: readPolicy, Properties: `{"Roles": ` + roles + `}`}
}

func TestOneStackExcusesAnother(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	parents := c.add("a", group("Group"), role())
	owners := c.add("b", managedPolicy(`["deploy"]`),
		cfntest.Resource{LogicalID: "Logs", Type: "AWS::IAM::Policy", Unsupported: true, Properties: `{"PolicyName": "logs", "Roles": ["deploy"]}`},
		cfntest.Resource{
			LogicalID: "SSH", Type: "AWS::EC2::SecurityGroupIngress",
			Properties: `{"GroupId": "sg-0a1b2c3d", "IpProtocol": "6", "FromPort": "22", "ToPort": "22", "CidrIp": "10.0.0.0/8"}`,
		})
	parents.SetProperty("Group", "/SecurityGroupIngress/-", sshRule)
	parents.SetProperty("Role", "/Policies/-", `{"PolicyName": "logs"}`)
	parents.SetProperty("Role", "/ManagedPolicyArns/-", `"`+readPolicy+`"`)
	c.want(c.scan(), "a IN_SYNC: Group=IN_SYNC Role=IN_SYNC", "b IN_SYNC: Logs=unsupported Read=IN_SYNC SSH=IN_SYNC")

	owners.DeleteResource("SSH")
	parents.SetProperty("Role", "/Policies/-", `{"PolicyName": "rogue"}`)
	c.want(c.scan(), "a DRIFTED: Group=MODIFIED Role=MODIFIED", "b DRIFTED: Logs=unsupported Read=IN_SYNC SSH=DELETED")
}

func TestAnAttachmentMadeByHandDoesNotExcuseItself(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	st := c.add("a", role(), managedPolicy(`["other"]`))
	st.SetProperty("Role", "/ManagedPolicyArns/-", `"`+readPolicy+`"`)
	st.SetProperty("Read", "/Roles/-", `"deploy"`)
	c.want(c.scan(), "a DRIFTED: Read=MODIFIED Role=MODIFIED")
}

func TestClaimsFromTheTemplate(t *testing.T) {
	s := claim.Scope{Account: "123456789012", Region: "us-east-1"}
	type claimCase struct {
		kind, properties string
		want             []string
	}
	each(t, map[string]claimCase{
		"egress": {
			"EC2::SecurityGroupEgress", `{GroupId: !GetAtt Group.GroupId, IpProtocol: -1, DestinationSecurityGroupId: !Ref Group}`,
			[]string{s.SecurityGroupRule("sg-0a1b2c3d", claim.Rule{Egress: true, Protocol: "all", Peer: "sg-0a1b2c3d"})},
		},
		"route": {
			"EC2::Route", `{RouteTableId: rtb-1, DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: nat-1}`, []string{s.Route("rtb-1", "0.0.0.0/0", "nat-1")},
		},
		"inline policy": {
			"IAM::Policy", `{PolicyName: !Sub "${Stage}-logs", Roles: [!Ref Role, !ImportValue other], Users: [ann]}`,
			[]string{s.InlinePolicy(claim.Role, "deploy", "prod-logs"), s.InlinePolicy(claim.User, "ann", "prod-logs")},
		},
		"attachment": {
			"IAM::User", `{ManagedPolicyArns: ["` + readPolicy + `"]}`,
			[]string{s.Attachments(readPolicy, 1), s.AttachedPolicy(claim.User, "app-A", readPolicy)},
		},
		"group policy": {"IAM::GroupPolicy", `{PolicyName: p, GroupName: ops}`, []string{s.InlinePolicy(claim.Group, "ops", "p")}},
		"bucket": {
			"S3::BucketPolicy", `{Bucket: !Join ["-", [logs, !Ref "AWS::AccountId"]]}`, []string{s.ResourcePolicy("s3", "logs-123456789012")},
		},
		"queue elsewhere": {
			"SQS::QueuePolicy", `{Queues: ["https://sqs.eu-west-1.amazonaws.com/111122223333/jobs"]}`,
			[]string{claim.Scope{Account: "111122223333", Region: "eu-west-1"}.ResourcePolicy("sqs", "jobs")},
		},
		"topic": {"SNS::TopicPolicy", `{Topics: ["arn:aws:sns:us-east-1:123456789012:news"]}`, []string{s.ResourcePolicy("sns", "news")}},
		"secret's policy": {
			"SecretsManager::ResourcePolicy", `{SecretId: "arn:aws:secretsmanager:us-east-1:123456789012:secret:app/db-AbC123"}`,
			[]string{s.ResourcePolicy("secretsmanager", "app/db-AbC123")},
		},
		"unknown port": {"EC2::SecurityGroupIngress", `{GroupId: sg-1, IpProtocol: icmp, FromPort: !If [C, 1, 2], CidrIp: 10.0.0.0/8}`, nil},
		"unknown part": {"S3::BucketPolicy", `{Bucket: !Sub "logs${Role.Arn}"}`, nil},
		"secret name":  {"S3::BucketPolicy", `{Bucket: !Sub "logs${Hidden}"}`, nil},
	}, func(t *testing.T, tc claimCase) {
		c := newCloud(t, nil)
		c.AddStack(cfntest.Stack{
			Name:       "app",
			Parameters: []cfntest.Parameter{{Name: "Stage", Value: "prod"}, {Name: "Hidden", Value: "abc", NoEcho: true}},
			Resources:  []cfntest.Resource{{LogicalID: "A", Type: "AWS::" + tc.kind, Unsupported: true}, group("Group"), role()},
			Template: "Parameters: {Stage: {Type: String}, Hidden: {Type: String, NoEcho: true}}\nResources:\n" +
				"  Group: {Type: AWS::EC2::SecurityGroup}\n  Role: {Type: AWS::IAM::Role}\n  A:\n    Properties: " + tc.properties,
		})
		if got := c.scan().Results[0].Resources[0].Claims; !slices.Equal(got, tc.want) {
			t.Error(cmp.Diff(tc.want, got))
		}
	})
}

func TestAShortSecretIsInNoClaimKeyOrCommand(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.showValues = true
	parent := role()
	parent.Properties = `{"Policies": [{"PolicyName": "zq7x"}]}`
	st := c.AddStack(cfntest.Stack{
		Name: "app", Parameters: []cfntest.Parameter{{Name: "Name", Value: "zq7x", NoEcho: true}},
		Resources: []cfntest.Resource{parent, {LogicalID: "P", Type: "AWS::IAM::RolePolicy", Properties: `{"PolicyName": "zq7x-2", "RoleName": "deploy"}`}},
	})
	st.SetProperty("Role", "/Policies/-", `{"PolicyName": "zq7x-3"}`)
	rep := c.scan()
	c.want(rep, "app DRIFTED: P=IN_SYNC Role=MODIFIED")
	wantNoText(t, c.output(rep), "zq7x")
}
