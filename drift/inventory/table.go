package inventory

import (
	"regexp"
	"strings"
)

// This file is what is known about AWS. Patterns match an ARN's service and last
// part, joined by a colon.

const stackTag = "aws:cloudformation:stack-id"

// ownerTags mark what a service launched for another resource. Nobody else can set
// a tag that starts with aws:, so a resource cannot hide behind one.
var ownerTags = []string{
	"aws:autoscaling:groupName", "aws:ec2:fleet-id", "aws:ec2spot:fleet-request-id", "aws:ecs:serviceName", "aws:eks:cluster-name",
	"aws:elasticmapreduce:job-flow-id", "aws:secretsmanager:owningService", "aws:backup:source-resource", "aws:dlm:lifecycle-policy-id",
}

// defaults matches what AWS provides or makes for itself, and what is judged
// elsewhere: a stack is an owner, and a rule shows as drift of its group.
var defaults = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`cloudformation:(?:stack|stackset|changeSet)/.*`, `ec2:security-group-rule/.*`, `ecs:(?:task|container-instance)/.*`,
	`iam:role/aws-(?:service-role|reserved)/.*`, `iam:saml-provider/AWSSSO_\w+_DO_NOT_DELETE`, `kms:alias/aws/.*`,
	`rds:(?:pg|cluster-pg|og):default[.:].*`, `rds:(?:secgrp|subgrp):default`, `rds:(?:cluster-)?snapshot:rds:.*`, `rds:(?:cluster-)?auto-backup:.*`,
	`elasticache:(?:user|subnetgroup):default`, `elasticache:parametergroup:default\..*`,
	`memorydb:(?:user/default|acl/open-access|parametergroup/default\..*)`, `redshift:parametergroup:default\..*`,
	`athena:(?:workgroup/primary|datacatalog/AwsDataCatalog)`, `events:event-bus/default`, `scheduler:schedule-group/default`,
	`xray:(?:sampling-rule|group)/Default`, `ecs:capacity-provider/FARGATE(?:_SPOT)?`, `s3:storage-lens/default-account-dashboard`,
	`apprunner:autoscalingconfiguration/DefaultConfiguration/.*`, `resource-explorer-2:(?:index|view|managed-view)/.*`,
	`route53resolver:(?:autodefined-rule|resolver-rule)/rslvr-autodefined-.*`,
}, "|") + `)$`)

// A child says how the ARN of a part gives that of its whole.
type child struct {
	prefix  string
	pattern *regexp.Regexp
	parent  string
}

func childOf(parent, pattern string) child {
	prefix, _ := regexp.MustCompile(pattern).LiteralPrefix()
	return child{prefix, regexp.MustCompile("^" + pattern + "$"), parent}
}

var children = []child{
	childOf("lambda:function:$1", `lambda:function:([^:]+):.+`),
	childOf("lambda:layer:$1", `lambda:layer:([^:]+):\d+`),
	childOf("dynamodb:table/$1", `dynamodb:table/([^/]+)/(?:stream|index)/.+`),
	childOf("apigateway:$1", `apigateway:(/(?:restapis|apis)/[^/]+)/.+`),
	childOf("states:stateMachine:$1", `states:stateMachine:([^:]+):.+`),
	childOf("elasticloadbalancing:loadbalancer/$1", `elasticloadbalancing:listener(?:-rule)?/(\w+/[^/]+/[^/]+)/.+`),
	childOf("eks:cluster/$1", `eks:(?:pod|deployment|replicaset|daemonset|statefulset|service|namespace|endpointslice)/([^/]+)/.+`),
	childOf("logs:log-group:$1", `logs:log-group:(.+):log-stream:.+`),
	childOf("lambda:function:$1", `logs:log-group:/aws/lambda/(.+)`),
	childOf("codebuild:project/$1", `logs:log-group:/aws/codebuild/(.+)`),
	childOf("eks:cluster/$1", `logs:log-group:/aws/eks/([^/]+)/cluster`),
	childOf("ecs:cluster/$1", `logs:log-group:/aws/ecs/containerinsights/([^/]+)/.+`),
	childOf("rds:db:$1", `logs:log-group:/aws/rds/instance/([^/]+)/.+`),
	childOf("rds:cluster:$1", `logs:log-group:/aws/rds/cluster/([^/]+)/.+`),
	childOf("elasticache:replicationgroup:$1", `elasticache:cluster:(.+?)(?:-\d{4})?-\d{3}`),
}

// hasPathNames holds the services in whose names a slash is just a character.
var hasPathNames = map[string]bool{"logs": true, "ssm": true, "ecr": true, "secretsmanager": true, "cloudwatch": true}

// neverListed holds the types that no source lists, so that their ids do not matter.
var neverListed = map[string]bool{
	"aws_iam_access_key": true, "AWS::IAM::AccessKey": true, "AWS::CDK::Metadata": true, "aws_secretsmanager_secret_version": true,
	"AWS::CloudFormation::WaitConditionHandle": true, "AWS::CloudFormation::WaitCondition": true, "AWS::CloudFormation::CustomResource": true,
}

// cloudFormationTypes gives common resources the same type whatever the source,
// and one that the severity table knows.
var cloudFormationTypes = map[string]string{
	"s3:": "AWS::S3::Bucket", "sqs:": "AWS::SQS::Queue", "sns:": "AWS::SNS::Topic",
	"iam:role": "AWS::IAM::Role", "iam:user": "AWS::IAM::User", "iam:group": "AWS::IAM::Group", "iam:policy": "AWS::IAM::ManagedPolicy",
	"iam:instance-profile": "AWS::IAM::InstanceProfile", "iam:oidc-provider": "AWS::IAM::OIDCProvider", "iam:saml-provider": "AWS::IAM::SAMLProvider",
	"ec2:instance": "AWS::EC2::Instance", "ec2:vpc": "AWS::EC2::VPC", "ec2:subnet": "AWS::EC2::Subnet", "ec2:volume": "AWS::EC2::Volume",
	"ec2:security-group": "AWS::EC2::SecurityGroup", "ec2:route-table": "AWS::EC2::RouteTable", "ec2:network-acl": "AWS::EC2::NetworkAcl",
	"ec2:internet-gateway": "AWS::EC2::InternetGateway", "ec2:natgateway": "AWS::EC2::NatGateway", "ec2:elastic-ip": "AWS::EC2::EIP",
	"ec2:network-interface": "AWS::EC2::NetworkInterface", "ec2:vpc-peering-connection": "AWS::EC2::VPCPeeringConnection",
	"kms:key": "AWS::KMS::Key", "secretsmanager:secret": "AWS::SecretsManager::Secret", "ssm:parameter": "AWS::SSM::Parameter",
	"lambda:function": "AWS::Lambda::Function", "dynamodb:table": "AWS::DynamoDB::Table", "logs:log-group": "AWS::Logs::LogGroup",
	"rds:db": "AWS::RDS::DBInstance", "rds:cluster": "AWS::RDS::DBCluster", "ecr:repository": "AWS::ECR::Repository",
	"ecs:cluster": "AWS::ECS::Cluster", "ecs:service": "AWS::ECS::Service", "eks:cluster": "AWS::EKS::Cluster",
	"kinesis:stream": "AWS::Kinesis::Stream", "cloudwatch:alarm": "AWS::CloudWatch::Alarm", "events:rule": "AWS::Events::Rule",
	"cloudfront:distribution": "AWS::CloudFront::Distribution", "route53:hostedzone": "AWS::Route53::HostedZone",
	"cloudtrail:trail": "AWS::CloudTrail::Trail",
}

var tabledTypes = func() map[string]bool {
	set := map[string]bool{}
	for _, typ := range cloudFormationTypes {
		set[typ] = true
	}
	return set
}()
