package examples_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// sharedRoot has parents that a stack adds to, and one rule for the stack's group.
const sharedRoot = `
locals {
  all = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "*", Resource = "*" }] })
  to  = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}
resource "aws_security_group" "app" { name = "app" }
resource "aws_sns_topic" "news" { name = "news" }
resource "aws_secretsmanager_secret" "db" { name = "app/db" }
resource "aws_iam_role" "deploy" {
  name               = "deploy"
  assume_role_policy = local.to
}
resource "aws_iam_policy" "read" {
  name   = "read"
  policy = local.all
}
resource "aws_vpc_security_group_ingress_rule" "ssh" {
  security_group_id = aws_security_group.app.id
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_ipv4         = "10.0.0.0/8"
}
output "ids" { value = "${aws_security_group.app.id} ${aws_secretsmanager_secret.db.arn}" }
`

// madeForTheStack creates in moto what the simulated stack declares.
const madeForTheStack = `
module "stack" {
  source = "./stack"
  group  = aws_security_group.app.id
  role   = aws_iam_role.deploy.name
  topic  = aws_sns_topic.news.arn
  secret = aws_secretsmanager_secret.db.arn
  policy = aws_iam_policy.read.arn
  all    = local.all
  to     = local.to
}
`

const stackModule = `
variable "group" {}
variable "role" {}
variable "topic" {}
variable "secret" {}
variable "policy" {}
variable "all" {}
variable "to" {}
resource "aws_vpc_security_group_egress_rule" "all" {
  security_group_id = var.group
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
}
resource "aws_iam_role_policy" "logs" {
  role   = var.role
  name   = "logs"
  policy = var.all
}
resource "aws_iam_role" "worker" {
  name                = "worker"
  assume_role_policy  = var.to
  managed_policy_arns = [var.policy]
}
resource "aws_sns_topic_policy" "news" {
  arn    = var.topic
  policy = var.all
}
resource "aws_secretsmanager_secret_policy" "db" {
  secret_arn = var.secret
  policy     = var.all
}
`

func TestARootAndAStackExcuseEachOther(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": sharedRoot, "stack.tf": madeForTheStack, "stack/main.tf": stackModule})
	sandbox.SendAWSTo(root.Env, testenv.Moto(t))
	root.Init()
	root.Apply()
	root.Run("state", "rm", "-backup=-", "module.stack")
	group, secret, _ := strings.Cut(root.Run("output", "-raw", "ids"), " ")
	root.Write(testenv.Files{"stack.tf": "", "stack/main.tf": ""})

	_, server := newAccount(t)
	resource := func(id, kind, properties string) cfntest.Resource {
		return cfntest.Resource{LogicalID: id, Type: "AWS::" + kind, Properties: properties}
	}
	stack := server.AddStack(cfntest.Stack{Name: "app", Resources: []cfntest.Resource{
		resource("Egress", "EC2::SecurityGroupEgress", fmt.Sprintf(`{"GroupId": %q, "IpProtocol": "-1", "CidrIp": "10.0.0.0/8"}`, group)),
		resource("Inline", "IAM::Policy", `{"PolicyName": "logs", "Roles": ["deploy"]}`),
		resource("Worker", "IAM::Role", `{"ManagedPolicyArns": ["arn:aws:iam::123456789012:policy/read"]}`),
		resource("News", "SNS::TopicPolicy", `{"Topics": ["arn:aws:sns:us-east-1:123456789012:news"]}`),
		resource("Db", "SecretsManager::ResourcePolicy", fmt.Sprintf(`{"SecretId": %q}`, secret)),
		{LogicalID: "Group", Type: "AWS::EC2::SecurityGroup", PhysicalID: group, Properties: `{"SecurityGroupIngress": [{"IpProtocol": "50"}]}`},
	}})
	stack.SetProperty("Group", "/SecurityGroupIngress/-", `{"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "10.0.0.0/8"}`)

	sh := shellIn(root).with("AWS_ENDPOINT_URL_CLOUDFORMATION=" + server.URL)
	sh.run(t, 0, "driftscan scan . --stack app").prints("no drift in 12 resources")
	sh.run(t, 2, "driftscan scan . --format json").reports(drift.Counts{InSync: 1, Modified: 5})
	sh.run(t, 2, "driftscan scan --stack app --format json").reports(drift.Counts{InSync: 5, Modified: 1})
}

func TestPlanMode(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, twoThings)
	root.Write(testenv.Files{"new.tf": `resource "fake_thing" "new" { name = "new" }`})
	sh := shellIn(root)
	sh.run(t, 0, "driftscan scan --mode refresh")
	sh.run(t, 2, "driftscan scan --mode plan").prints("DRIFTED: 1 planned change")
	root.Write(testenv.Files{"driftscan.yaml": "ignore: [{address: fake_thing.new, reason: next week}]"})
	sh.run(t, 0, "driftscan scan --mode plan").prints("fake_thing.new (not_applied)  ignored: next week")
}
