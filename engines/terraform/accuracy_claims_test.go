package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/engines/terraform/internal/explain"
	"github.com/driftscan/driftscan/internal/testenv"
)

// moto puts whoever assumes a role into that role's account.
const twoAccounts = `
provider "aws" {}
provider "aws" {
  alias = "staging"
  assume_role { role_arn = "arn:aws:iam::222222222222:role/admin" }
}
locals {
  trust = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
  all   = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "*", Resource = "*" }] })
}
`

const parentsCode = twoAccounts + `
resource "aws_security_group" "app" { name = "app" }
resource "aws_iam_policy" "shared" {
  name   = "shared"
  policy = local.all
}
resource "aws_iam_role" "deploy" {
  name               = "deploy"
  assume_role_policy = local.trust
}
resource "aws_iam_role" "staging" {
  provider           = aws.staging
  name               = "deploy"
  assume_role_policy = local.trust
}
output "group" { value = aws_security_group.app.id }
`

const ownersCode = twoAccounts + `
resource "aws_security_group_rule" "app" {
  security_group_id = %q
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["10.0.0.0/8"]
}
resource "aws_iam_role_policy_attachment" "deploy" {
  role       = "deploy"
  policy_arn = "arn:aws:iam::123456789012:policy/shared"
}
resource "aws_iam_role_policy" "staging" {
  provider = aws.staging
  role     = "deploy"
  name     = "debug"
  policy   = local.all
}
resource "aws_iam_role_policy" "forgotten" {
  role   = "deploy"
  name   = "debug"
  policy = local.all
}
`

func scoreTwoRoots(t *testing.T) {
	top := awsRoot(t, testenv.Files{"parents/main.tf": parentsCode})
	parents, owners := top.Sub("parents"), top.Sub("owners")
	parents.Init()
	parents.Apply()
	owners.Write(testenv.Files{"main.tf": fmt.Sprintf(ownersCode, parents.Run("output", "-raw", "group"))})
	owners.Init()
	owners.Apply()
	// Now nothing manages the policy on production's role, and staging has its namesake.
	owners.Run("state", "rm", "-backup=-", "aws_iam_role_policy.forgotten")

	want := outcomes{"aws_security_group.app": inSync, "aws_iam_policy.shared": inSync, "aws_iam_role.staging": inSync, "aws_iam_role.deploy": modified}
	result := scan(t, top, terraform.Options{})[1]
	expect(t, result, noError, want)
	mentions(t, asJSON(recordOf(t, result, "aws_security_group.app").Suppressed), "managed by aws_security_group_rule.app in ")
	if left := recordOf(t, result, "aws_iam_role.deploy").Differences; len(left) != 1 || left[0].Path != "inline_policy" || !strings.Contains(left[0].Note, explain.NoteKeyed) {
		t.Errorf("got %s", asJSON(left))
	}

	// Without a plan, an account is known only from the ARNs in the state.
	owners.Write(testenv.Files{"broken.tf": `variable "missing" {}`})
	want["aws_iam_role.staging"] = modified
	expect(t, scanOnce(t, top, terraform.Options{}).results[1], noError, want)
}
