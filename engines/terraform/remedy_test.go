package terraform_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// paste runs a command as a person would, outside the root, and says yes to it.
func paste(t *testing.T, root *testenv.Root, command string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Env = sandbox.Environ(root.Env)
	cmd.Stdin = strings.NewReader("yes\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
}

// follow runs each distinct command of the steps.
func follow(t *testing.T, root *testenv.Root, steps ...[]drift.Step) {
	t.Helper()
	done := map[string]bool{"": true}
	for _, step := range slices.Concat(steps...) {
		if !done[step.Command] {
			done[step.Command] = true
			paste(t, root, step.Command)
		}
	}
}

func TestRemediesDoWhatTheySay(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		const keyed = `fake_thing.keyed["it's \"$(a)\" *"]`
		code := func(accepted, rest string) testenv.Files {
			return testenv.Files{"main.tf": testenv.RequireFake + "terraform {\n  backend \"local\" {}\n}\nvariable \"size\" {}\n" + `
resource "fake_thing" "keyed" {
  for_each = toset(["it's \"$(a)\" *"])
  name     = "keyed"
  size     = var.size
}
` + thing("gone") + thing("cloud") + thing("accepted", "size = "+accepted) + thing("ignored", "size = 1", "lifecycle { ignore_changes = [size] }") + rest}
		}
		top := testenv.NewRoot(t, binary, nil)
		root := top.Sub("it's a root")
		root.Write(code("1", thing("orphan")+thing("retired")))
		root.Write(testenv.Files{"my vars.tfvars": "size = 1", "prod $1.hcl": `workspace_dir = "states"`})
		root.Init("-backend-config=prod $1.hcl")
		root.Run("workspace", "new", "prod")
		root.Apply("-var-file=my vars.tfvars")
		root.Write(code("1", thing("retired")))
		for _, name := range []string{"keyed", "accepted", "ignored", "orphan"} {
			root.Cloud.Set(name, testenv.Attrs{"size": 2})
		}
		root.Cloud.Set("cloud", testenv.Attrs{"endpoint": "db"})
		root.Cloud.Delete("gone")
		root.Cloud.Delete("retired")

		opts := terraform.Options{Workspaces: []string{"prod"}, VarFiles: []string{"my vars.tfvars"}, BackendConfigFiles: []string{"prod $1.hcl"}}
		result := scan(t, root, opts)[0]
		same(t, "the mode", result.Mode, drift.ModeRefresh)
		of := func(name string) drift.Remedy { return recordOf(t, result, "fake_thing."+name).Remedy }
		mentions(t, of("orphan").Revert[0], "an apply destroys it")
		mentions(t, of("cloud").Revert, "If the plan leaves endpoint as it is")
		mentions(t, of("accepted").Accept[0], "Write the live value of size into the code")
		same(t, "under ignore_changes", of("ignored").Revert, []drift.Step{{
			Text: "Put size back in the resource's own service: an apply undoes nothing under ignore_changes.", For: []int{1},
		}})

		follow(t, root, recordOf(t, result, keyed).Remedy.Revert, of("gone").Revert)
		same(t, "the reverted size", asJSON(root.Cloud.Get("keyed")["size"]), "1")
		same(t, "another finding's size", asJSON(root.Cloud.Get("accepted")["size"]), "2")

		root.Write(code("2", thing("orphan", "size = 2")))
		root.Cloud.ClearCalls()
		follow(t, root, of("accepted").Accept, of("ignored").Accept, of("orphan").Accept, of("retired").Accept)
		same(t, "writes while accepting", len(root.Cloud.Writes()), 0)

		opts.Mode = drift.ModePlan
		result = scan(t, root, opts)[0]
		expect(t, result, noError, outcomes{
			keyed: inSync, "fake_thing.gone": inSync, "fake_thing.accepted": inSync, "fake_thing.ignored": inSync,
			"fake_thing.orphan": inSync, "fake_thing.cloud": modified,
		})
		same(t, "changes", result.Changes, 0)
		same(t, "what a plan leaves", of("cloud").Revert, []drift.Step{{
			Text: "Put endpoint back in the resource's own service: an apply leaves it as it is.", For: []int{1},
		}})
	})
}

func TestRemedyWithAPendingMove(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a", "size = 1")+thing("b"))
	root.Write(testenv.Files{"main.tf": thing("a", "size = 1") + thing("b", "count = 1")})
	root.Cloud.Set("a", testenv.Attrs{"size": 2})
	follow(t, root, recordOf(t, scan(t, root, terraform.Options{})[0], "fake_thing.a").Remedy.Revert)
	same(t, "the size", asJSON(root.Cloud.Get("a")["size"]), "1")
}

func TestRemedyForATerragruntUnit(t *testing.T) {
	t.Parallel()
	testenv.Need(t, sandbox.Terragrunt)
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"main.tf":        testenv.RequireFake + "terraform {\n  backend \"local\" {}\n}\nvariable \"size\" {}\n" + thing("a", "size = var.size"),
		"terragrunt.hcl": "inputs = { size = 1 }\nremote_state {\n  backend = \"local\"\n  config = { path = \"" + t.TempDir() + "/state\" }\n}\n",
	})
	paste(t, root, "terragrunt run --working-dir='"+root.Dir+"' --tf-path=terraform -- apply")
	root.Cloud.Set("a", testenv.Attrs{"size": 2})
	follow(t, root, recordOf(t, scan(t, root, terraform.Options{})[0], "fake_thing.a").Remedy.Revert)
	same(t, "the size", asJSON(root.Cloud.Get("a")["size"]), "1")
}

const rogueTargets = `
resource "aws_security_group" "a" {}
resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }
resource "aws_route_table" "a" { vpc_id = aws_vpc.a.id }
resource "aws_network_acl" "a" { vpc_id = aws_vpc.a.id }
resource "aws_internet_gateway" "a" { vpc_id = aws_vpc.a.id }
resource "aws_s3_bucket" "a" { bucket = "assets" }
resource "aws_iam_role" "a" {
  name               = "api"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}
output "ids" { value = "group=${aws_security_group.a.id} table=${aws_route_table.a.id} acl=${aws_network_acl.a.id} gateway=${aws_internet_gateway.a.id}" }
`

const rogueChanges = `
set -e
all='{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}'
aws ec2 authorize-security-group-ingress --group-id $group --protocol tcp --port 22 --cidr 0.0.0.0/0
aws ec2 create-route --route-table-id $table --destination-cidr-block 0.0.0.0/0 --gateway-id $gateway
aws ec2 create-network-acl-entry --network-acl-id $acl --ingress --rule-number 7 --protocol=-1 --rule-action allow --cidr-block 0.0.0.0/0
aws iam attach-role-policy --role-name api --policy-arn $(aws iam create-policy --policy-name admin --policy-document "$all" --query Policy.Arn --output text)
aws iam put-role-policy --role-name api --policy-name=-debug --policy-document "$all"
aws s3api put-bucket-policy --bucket assets --policy '{"Statement":[{"Effect":"Allow","Principal":"*","Action":"s3:GetObject","Resource":"arn:aws:s3:::assets/*"}]}'
`

func TestRemediesRemoveAbsorbedDrift(t *testing.T) {
	t.Parallel()
	testenv.Need(t, sandbox.AWSCLI)
	root := awsRoot(t, testenv.Files{"main.tf": rogueTargets, "versions.tf": contentsOf(t, "testdata", "shop", "versions.tf")})
	root.Init()
	root.Apply()
	paste(t, root, root.Run("output", "-raw", "ids")+rogueChanges)
	root.Apply()
	var steps []drift.Step
	for _, r := range scan(t, root, terraform.Options{})[0].Resources {
		steps = append(steps, r.Remedy.Revert...)
	}
	same(t, "steps", len(steps), 6)
	follow(t, root, steps)
	if result := scanOnce(t, root, terraform.Options{}).results[0]; result.Status() != drift.VerdictInSync {
		t.Errorf("after %s: %s", asJSON(steps), asJSON(result))
	}
}
