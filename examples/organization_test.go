package examples_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/organizations"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestAccountsTagsAndStackSets(t *testing.T) {
	t.Parallel()
	const member, role = "222222222222", " --role arn:aws:iam::222222222222:role/reader"
	sh, server := newAccount(t)
	queue := []cfntest.Resource{{LogicalID: "Queue", Type: "AWS::SQS::Queue", Properties: `{"DelaySeconds": 1}`}}
	server.AddStack(cfntest.Stack{Name: "pay-api", Tags: map[string]string{"team": "pay"}, Resources: queue})
	server.AddStack(cfntest.Stack{Name: "web", Account: member, Resources: queue})
	server.AddStackSet(cfntest.StackSet{Stack: cfntest.Stack{Name: "baseline", Resources: queue}}).
		AddInstance(cfntest.Instance{Account: "333333333333"}).SetProperty("Queue", "/DelaySeconds", "2")

	for _, flags := range []string{"--stack pay-*", "--tag team=p*", "--all-stacks --tag-label team --selector tag.team=pay"} {
		sh.run(t, 0, "driftscan discover "+flags).discovers("123456789012/us-east-1/pay-api")
	}
	sh.run(t, 0, "driftscan discover --all-stacks --external-id ours"+role).discovers(member + "/us-east-1/web")
	if calls := server.Calls("AssumeRole"); len(calls) == 0 || calls[0].ExternalID != "ours" {
		t.Errorf("got %v, want the external id", calls)
	}
	sh.run(t, 2, "driftscan scan --stack-set base* --format json").reports(drift.Counts{Modified: 1})
}

func TestLabelsOverridesAndWorkspaces(t *testing.T) {
	t.Parallel()
	files := testenv.Files{"driftscan.yaml": `
selector: env!=dev
terraform:
  paths: infra
  exclude: '**/old'
  path_patterns: infra/{env}
  overrides:
    - selector: env=prod
      var_files: '{workspace}.tfvars'
      backend_config: {path: terraform.tfstate}
      env: {TF_VAR_token: ` + canary + `}
`}
	for _, env := range []string{"dev", "old", "prod"} {
		files["infra/"+env+"/versions.tf"] = testenv.RequireFake
		files["infra/"+env+"/main.tf"] = "terraform {\n backend \"local\" {}\n}\nvariable \"name\" {}\nresource \"fake_thing\" \"a\" { name = var.name }"
	}
	checkout := testenv.NewRoot(t, sandbox.Terraform, files)
	prod := checkout.Sub("infra/prod")
	prod.Init()
	for _, workspace := range []string{"blue", "green"} {
		prod.Write(testenv.Files{workspace + ".tfvars": `name = "` + workspace + `"`})
		prod.Run("workspace", "new", workspace)
		prod.Apply("-var-file=" + workspace + ".tfvars")
	}
	checkout.Commit("main")
	checkout.Cloud.Set("green", testenv.Attrs{"size": 2})

	sh := shellIn(checkout)
	sh.with("PATH=").run(t, 0, "driftscan discover --selector env").discovers("infra/dev", "infra/prod")
	sh.run(t, 0, "driftscan discover --ref main").discovers("infra/prod@main")
	checkout.Cloud.ClearCalls()
	sh.run(t, 0, "driftscan scan --dry-run").prints("terraform infra/prod  env=prod", "plan")
	if calls := checkout.Cloud.Calls(); len(calls) > 0 {
		t.Errorf("a dry run reached the provider: %v", calls)
	}
	rep := sh.run(t, 2, "driftscan scan --format json").reports(drift.Counts{InSync: 1, Modified: 1})
	if slices.ContainsFunc(rep.Results, func(r drift.Result) bool { return r.PartOf != "infra/prod" }) {
		t.Errorf("want only parts of infra/prod, got %+v", rep.Results)
	}
	sh.run(t, 0, "driftscan scan --selector env=prod,workspace=b* --format json").reports(drift.Counts{InSync: 1})
	sh.run(t, 0, "driftscan scan --workspace blue --format json").reports(drift.Counts{InSync: 1})
	sh.run(t, 1, "driftscan scan --selector env=prod,workspace=red").prints("no target matches the selector")
}

func TestOrganization(t *testing.T) {
	t.Parallel()
	moto := testenv.Moto(t)
	sh, server := newAccount(t)
	api := organizations.NewFromConfig(server.Config(), func(o *organizations.Options) { o.BaseEndpoint = &moto })
	_, err := api.CreateOrganization(t.Context(), nil)
	must(t, err)
	member := func(name string) string {
		out, err := api.CreateAccount(t.Context(), &organizations.CreateAccountInput{AccountName: &name, Email: new(name + "@example.com")})
		must(t, err)
		server.AddStack(cfntest.Stack{Name: name, Account: *out.CreateAccountStatus.AccountId})
		return *out.CreateAccountStatus.AccountId
	}
	prod, lab := member("prod"), member("lab")
	sh = sh.with("AWS_ENDPOINT_URL_ORGANIZATIONS=" + moto)
	sh.run(t, 0, "driftscan discover --all-stacks --org-role reader --org-exclude", lab).discovers(prod + "/us-east-1/prod")
	sh.run(t, 1, "driftscan discover --all-stacks --org-exclude", lab).logs("the name of a role")

	server.Fail(cfntest.Fault{Account: lab, Code: "AccessDenied"})
	sh.run(t, 1, "driftscan discover --config", writeFile(t, "cloudformation: {all_stacks: true, organization: {role: reader}}")).logs(lab)
}

func TestATerragruntUnit(t *testing.T) {
	t.Parallel()
	terragrunt, hooked := testenv.Need(t, sandbox.Terragrunt), filepath.Join(t.TempDir(), "hooked")
	root := testenv.Applied(t, sandbox.Terraform, twoThings)
	root.Write(testenv.Files{"terragrunt.hcl": `
terraform {
  before_hook "h" {
    commands = ["plan"]
    execute  = ["touch", "` + hooked + `"]
  }
}`})
	root.Cloud.Set("web", testenv.Attrs{"size": 2})
	shellIn(root).run(t, 2, "driftscan scan --format json --terragrunt-hooks --terragrunt", terragrunt).reports(drift.Counts{InSync: 1, Modified: 1})
	_, err := os.Stat(hooked)
	must(t, err)
}
