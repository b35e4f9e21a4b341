package doctest_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/lookuptest"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/taggingtest"
	"github.com/driftscan/driftscan/internal/testenv"
)

const (
	noRaceDelay = "GORACE=atexit_sleep_ms=0"
	roleARN     = "arn:aws:iam::123456789012:role/orders"
	queueARN    = "arn:aws:sqs:us-east-1:123456789012:forgotten"
)

// infra returns a shell above the root infra, whose workspace prod has drifted.
func infra(t *testing.T) shell {
	t.Helper()
	repository := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"infra/main.tf":     testenv.RequireFake + "resource \"fake_thing\" \"web\" {\n name = terraform.workspace\n size = 1\n}\n",
		"infra/prod.tfvars": "",
	})
	root := repository.Sub("infra")
	root.Init()
	root.Run("workspace", "new", "prod")
	root.Apply()
	root.Cloud.Set("prod", testenv.Attrs{"size": 2})
	repository.Commit("main")
	return shell{repository.Dir, sandbox.Environ(repository.Env)}.with(noRaceDelay)
}

// An estate is what the samples speak of, on loopback. Its folder has infra, the
// saved reports report.json and shards/0.json, and the history past. Moto has
// the bucket acme-drift, and an organization with one member.
type estate struct {
	shell
	moto, member string
}

func newEstate(t *testing.T, sh shell) estate {
	t.Helper()
	e := estate{shell: sh, moto: testenv.Moto(t)}
	config := aws.Config{Region: "us-east-1", BaseEndpoint: &e.moto, Credentials: credentials.NewStaticCredentialsProvider("testing", "testing", "")}
	_, err := s3.NewFromConfig(config).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("acme-drift")})
	must(t, err)
	org := organizations.NewFromConfig(config)
	_, err = org.CreateOrganization(t.Context(), nil)
	must(t, err)
	member, err := org.CreateAccount(t.Context(), &organizations.CreateAccountInput{AccountName: new("member"), Email: new("member@example.com")})
	must(t, err)
	e.member = *member.CreateAccountStatus.AccountId

	e.withAccount(t, io.Discard).run(t, `
		driftscan scan infra --all-stacks --fail-on none --format json > report.json
		mkdir shards; cp report.json shards/0.json
		sed -E 's/(_at": ")[0-9]+-[0-9]+-[0-9]+/\12020-01-01/' report.json | driftscan report /dev/stdin --fail-on none --history past`)
	return e
}

// withAccount adds servers for one sample. The stack orders has drifted, through
// an event of the role terraform-ci; one queue is unmanaged. Alerts go to heard.
func (e estate) withAccount(t *testing.T, heard io.Writer) shell {
	stacks := cfntest.NewServer(nil)
	t.Cleanup(stacks.Close)
	for _, stack := range []cfntest.Stack{{}, {Region: "eu-west-1"}, {Account: e.member, Region: "eu-west-1"}} {
		stack.Name = "orders"
		stack.Resources = []cfntest.Resource{{LogicalID: "Role", Type: "AWS::IAM::Role", PhysicalID: "orders", Properties: `{"MaxSessionDuration": 3600}`}}
		stacks.AddStack(stack).SetProperty("Role", "/MaxSessionDuration", "7200")
	}
	lookups := lookuptest.Start(lookuptest.World{
		Rest:      e.moto,
		Resources: []lookuptest.Resource{{ARN: queueARN, Tags: map[string]string{"team": "shop"}}},
		Events: []lookuptest.Event{{
			Service: "iam", Name: "UpdateRole", Time: time.Now().Add(-time.Hour), Resources: []string{"orders", roleARN}, Role: "terraform-ci", Session: "run",
		}},
	})
	t.Cleanup(lookups.Close)
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = heard.Write(append([]byte("webhook: "), body...))
	}))
	t.Cleanup(webhook.Close)
	return shell{e.dir, slices.Concat(e.env, stacks.Env())}.with(
		"AWS_ENDPOINT_URL="+lookups.URL, "AWS_ENDPOINT_URL_CLOUDFORMATION="+stacks.URL, "AWS_ENDPOINT_URL_STS="+stacks.URL,
		"TAGGING_URL="+taggingtest.New(t).URL, "SLACK_WEBHOOK_URL="+webhook.URL, "GITHUB_STEP_SUMMARY=summary.md")
}

// copyFor returns a shell in a new copy of the folder, with servers of its own.
func (e estate) copyFor(t *testing.T, heard io.Writer) shell {
	dir := filepath.Join(t.TempDir(), "estate")
	must(t, os.CopyFS(dir, os.DirFS(e.dir)))
	return e.withAccount(t, heard).in(dir)
}
