package examples_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/lookuptest"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

const queueARNs = "arn:aws:sqs:us-east-1:123456789012:"

// investigated has the queues jobs, which somebody changed, mail and forgotten.
func investigated(t *testing.T, rest string) string {
	tags := map[string]string{"team": canary}
	s := lookuptest.Start(lookuptest.World{
		Rest:      rest,
		Resources: []lookuptest.Resource{{ARN: queueARNs + "jobs", Tags: tags}, {ARN: queueARNs + "mail", Tags: tags}, {ARN: queueARNs + "forgotten", Tags: tags}},
		Events: []lookuptest.Event{{
			Service: "sqs", Name: "SetQueueAttributes", Time: time.Now().Add(-time.Hour), Resources: []string{queueARNs + "jobs"}, Role: "admin", Session: "ana",
		}},
	})
	t.Cleanup(s.Close)
	return s.URL
}

func queueStacks(t *testing.T, names ...string) *cfntest.Server {
	server := cfntest.NewServer(&cfntest.Options{Account: lookuptest.Account, Region: "us-east-1"})
	t.Cleanup(server.Close)
	for _, name := range names {
		stack := server.AddStack(cfntest.Stack{Name: name, Resources: []cfntest.Resource{
			{LogicalID: "Queue", Type: "AWS::SQS::Queue", PhysicalID: "https://sqs.example.com/123456789012/" + name, Properties: `{"DelaySeconds": 1}`},
		}})
		if name == "jobs" {
			stack.SetProperty("Queue", "/DelaySeconds", "2")
		}
	}
	return server
}

func TestWhoAndUnmanagedOnMergedShards(t *testing.T) {
	t.Parallel()
	sh, _ := newAccount(t)
	sh = sh.with("AWS_ENDPOINT_URL="+investigated(t, ""), "AWS_ENDPOINT_URL_CLOUDFORMATION="+*queueStacks(t, "jobs", "mail").Config().BaseEndpoint)
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(sh.dir, name), []byte(text), 0o600)) }
	write("driftscan.yaml", "cloudformation: {all_stacks: true}\nfail_on: none\nwho: {deploy_roles: [admin]}\nunmanaged: true\n")
	for _, shard := range []string{"0", "1"} {
		text := sh.run(t, 0, "driftscan scan --format json --shard "+shard+"/2").stdout.String()
		if write(shard+".json", text); strings.Contains(text, "attribution") || strings.Contains(text, "inventory") {
			t.Errorf("a shard investigated: %s", text)
		}
	}
	alerts := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		alerts <- string(body)
	}))
	defer hook.Close()
	merged := sh.run(t, 0, "driftscan report 0.json 1.json --format json --history history --webhook "+hook.URL)
	merged.reports(drift.Counts{InSync: 1, Modified: 1, NotChecked: 1})
	if len(alerts) != 1 || !strings.Contains(<-alerts, `"name":"SetQueueAttributes"`) {
		t.Error("want one alert, with the event")
	}
	write("merged.json", merged.stdout.String())
	for _, format := range []string{"text", "markdown", "html", "junit"} {
		sh.run(t, 0, "driftscan report merged.json --format "+format).prints("SetQueueAttributes", "deployment", queueARNs+"forgotten", "The tagging API cannot see")
	}
	sh.run(t, 0, "driftscan report merged.json --format sarif").prints("SetQueueAttributes")

	sh.run(t, 0, "driftscan scan --stack mail").prints("no drift in 1 resource; the list of unmanaged resources is incomplete", "2 undecided")
	sh.run(t, 0, "driftscan report 0.json 1.json --unmanaged-source resource-explorer").prints("; 1 unmanaged resource", "Resource Explorer sees only")
	sh.run(t, 1, "driftscan scan --unmanaged-source config").logs(`"config" is not a source`)
	sh.run(t, 1, "driftscan scan --shard 0/2 --who").logs("need the whole estate")
	sh.run(t, 1, "driftscan scan --who=false --deploy-role ci").logs("--deploy-role needs --who")
}

func TestWhoAndUnmanagedAcrossBothEngines(t *testing.T) {
	t.Parallel()
	const code = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}
provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
}
resource "aws_sqs_queue" "jobs" {
  name = "jobs"
}`
	// The cloud is empty, so the queue in this state has been deleted.
	const state = `{"version": 4, "lineage": "l", "serial": 1, "resources": [
{"mode": "managed", "type": "aws_sqs_queue", "name": "jobs", "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]", "instances": [{"attributes":
  {"id": "https://sqs.us-east-1.amazonaws.com/123456789012/jobs", "arn": "` + queueARNs + `jobs", "name": "jobs", "region": "us-east-1"}}]}]}`
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": code, "terraform.tfstate": state})
	sandbox.SendAWSTo(root.Env, investigated(t, testenv.Moto(t)))
	root.Env["AWS_ENDPOINT_URL_CLOUDFORMATION"] = *queueStacks(t, "mail").Config().BaseEndpoint
	sh := shell{root.Dir, sandbox.Environ(root.Env)}
	sh.run(t, 2, "driftscan scan . --all-stacks --who --unmanaged").prints(
		"aws_sqs_queue.jobs", "SetQueueAttributes by", "; 1 unmanaged resource", "? "+queueARNs+"forgotten")
}
