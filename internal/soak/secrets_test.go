//go:build linux

package soak

import (
	"encoding/base64"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
	"github.com/driftscan/driftscan/report"
)

const plantedCode = `
variable "from_file" { sensitive = true }
variable "from_env" { sensitive = true }
variable "db_password" {}
variable "motto" {}
output "hidden" {
  value     = "canary-never-output"
  sensitive = true
}
resource "fake_thing" "flagged" {
  name        = "flagged"
  secret      = "canary-never-attribute"
  description = var.from_env
  items       = ["a", sensitive("canary-never-element")]
}
resource "fake_thing" "unflagged" {
  name        = "unflagged"
  note        = var.motto
  description = var.db_password
  tags        = { api_token = "canary-never-tag" }
}
resource "fake_label" "unflagged" {
  name  = "label"
  value = "canary-withheld-value"
}
resource "fake_thing" "id" { name = "${var.from_file}-id" }
resource "fake_thing" "keyed" {
  for_each = { (nonsensitive(var.from_file)) = "keyed", "https://user:canary-never-key@example.com" = "shaped" }
  name     = each.value
}
resource "fake_thing" "copies" { name = "copies" }
resource "fake_thing" "failing" {
  for_each = toset([nonsensitive(var.from_env)])
  name     = "failing"
}
resource "fake_thing" "warning" { name = "warning" }
`

// plantInRoots makes a root that drifts and fails, and two whose backends fail.
func plantInRoots(s *site) {
	s.checkout.Env["TF_VAR_from_env"], s.checkout.Env["SERVICE_TOKEN"] = "canary-never-from-env", "canary-never-environment"
	root, cloud := s.checkout.Sub("app"), s.checkout.Cloud
	root.Write(testenv.Files{"main.tf": testenv.RequireFake + plantedCode, "terraform.tfvars": `
from_file   = "canary-never-from-file"
db_password = "canary-never-named"
motto       = "canary-withheld-variable"`})
	root.Init()
	root.Apply()
	s.moveStateToBackend(root)
	s.job.BackendConfig = map[string]string{"password": "canary-never-backend"}

	cloud.Set("flagged", testenv.Attrs{"secret": "canary-never-rotated", "description": "canary-never-replacement", "items": []string{"canary-never-element"}})
	cloud.Set("unflagged", testenv.Attrs{"note": "canary-withheld-note", "description": "other", "tags": nil})
	cloud.Set("label", testenv.Attrs{"value": "canary-withheld-edit"})
	cloud.Delete("canary-never-from-file-id")
	cloud.Set("keyed", testenv.Attrs{"size": 1})
	cloud.Delete("shaped")
	cloud.Set("copies", testenv.Attrs{"size": 4242, "description": "postgres://app:canary-never-url@db", "tags": testenv.Attrs{
		"a": "canary-never-output", "b": "canary-never-backend", "c": "canary-never-environment", "d": "canary-never-rotated",
		"e": base64.StdEncoding.EncodeToString([]byte("canary-never-attribute")), "canary-never-from-env": "f",
	}})
	cloud.Fail("failing", "Cannot use canary-never-attribute or canary-never-login with token=canary-never-shape", "The reply was canary-never-detail.")
	cloud.Warn("warning", "Kept canary-never-named", "The reply was canary-never-detail.")

	for name, spoil := range map[string]spoiler{"cut": cutRequest, "refused": refuse(http.StatusBadRequest)} {
		l := newLink(s.t, s.aws.URL)
		l.outage.Store(&outage{0, forever, spoil})
		address := strings.Replace(l.url, "://", "://user:canary-never-userinfo@", 1) + "/canary-never-path?sig=canary-never-query"
		s.checkout.Write(testenv.Files{name + "/main.tf": "terraform {\n  backend \"http\" {\n    retry_max = 0\n    address = \"" + address + "\"\n  }\n}\n"})
	}
}

func plantInStacks(s *site) {
	s.checkout.Env["AWS_SECRET_ACCESS_KEY"], s.checkout.Env["AWS_SESSION_TOKEN"] = "canary-never-aws-key", "canary-never-aws-session"
	stack := s.aws.AddStack(cfntest.Stack{
		Name: "orders", Tags: map[string]string{"Token": "canary-never-stack-tag"},
		Parameters: []cfntest.Parameter{{Name: "Hidden", Value: "canary-never-parameter", NoEcho: true}},
		Resources: []cfntest.Resource{
			queue("Flagged", 5), queue("Copies", 5), queue("Row", 5), queue("Summary", 5),
			{LogicalID: "Named", Type: "AWS::S3::Bucket", PhysicalID: "canary-never-parameter", Properties: `{"BucketName": "canary-never-parameter"}`},
			{LogicalID: "Function", Type: "AWS::Lambda::Function", Properties: `{"Environment": {"Variables": {"MOTTO": "canary-withheld-old"}}, "Role": "r"}`},
		},
	})
	stack.SetProperty("Flagged", "/Description", `"canary-never-replacement"`)
	stack.SetProperty("Copies", "/DelaySeconds", "4343")
	stack.DeleteResource("Named")
	stack.SetProperty("Function", "/Environment/Variables/MOTTO", `"canary-withheld-new"`)
	stack.SetProperty("Function", "/Role", `"canary-never-aws-session and canary-never-parameter"`)
	stack.FailRead("Row", cfntest.ReadFault{Reason: "Invalid request provided: canary-never-row"})
	stack.FailRead("Summary", cfntest.ReadFault{Style: cfntest.FailedJSON, Reason: "AccessDenied canary-never-summary"})

	one := []cfntest.Resource{{LogicalID: "Queue", Type: "AWS::SQS::Queue"}}
	s.aws.AddStack(cfntest.Stack{Name: "failed", Resources: one}).ForceVerdict(cfntest.Verdict{DetectionStatus: "DETECTION_FAILED", Reason: "canary-never-verdict"})
	s.aws.AddStack(cfntest.Stack{Name: "refused", Resources: one})
	s.aws.Fail(cfntest.Fault{Action: "DetectStackDrift", Stack: "refused", Code: "ValidationError", Message: "Not valid: canary-never-message"})
}

func TestNoSecretLeaves(t *testing.T) {
	t.Parallel()
	var group sync.WaitGroup
	defer group.Wait()
	for name, adjust := range map[string]func(*job){
		"by default":                         func(*job) {},
		"with values, plans and plain route": func(j *job) { j.ShowValues, j.Mode, j.PlainRoute = true, drift.ModePlan, true },
	} {
		group.Go(func() { t.Run(name, func(t *testing.T) { sweep(t, adjust) }) })
	}
}

func sweep(t *testing.T, adjust func(*job)) {
	s := newSite(t, sandbox.Terraform, `{slack: {url_env: SLACK_URL}}`, `{sns: {topic: "arn:aws:sns:us-east-1:123456789012:drift"}}`,
		`{github: {repository: acme/infra, base_url: "URL/github"}}`)
	s.env = append(s.env, "SLACK_URL="+s.alerts.url+"/slack/canary-never-slack", "GITHUB_TOKEN=canary-never-github", "AWS_ENDPOINT_URL_SNS="+s.alerts.url+"/sns")
	plantInRoots(s)
	plantInStacks(s)
	s.job.Inspect = true
	adjust(&s.job)
	p := s.start()
	rep, _ := p.result(t)

	inReports := anyCanary
	if s.job.ShowValues {
		inReports = neverCanary
	}
	searchFor(t, inReports, map[string]string{"stdout": p.stdout.String(), "stderr": p.stderr.String()})
	outputs := checkFiles(t, s.outputs, inReports)
	stored := checkFiles(t, s.history, anyCanary)
	cached := checkFiles(t, s.job.CacheDir, anyCanary)
	heard := s.alerts.heard()
	searchFor(t, anyCanary, heard)
	searchFor(t, anyCanary, filesIn(t, s.checkout.Env["HOME"]))

	// A search of nothing would find nothing too.
	if got, want := rep.Counts(), (drift.Counts{InSync: 1, Modified: 8, Deleted: 3, NotChecked: 5}); got != want || len(rep.Results) != 6 {
		t.Errorf("got %+v, want %+v in 6 results:\n%s", got, want, outputs[filepath.Join(s.outputs, "text")])
	}
	for _, format := range report.Formats() {
		mentions(t, format.Name, outputs[filepath.Join(s.outputs, format.Name)], "orders")
	}
	for _, sink := range []string{"webhook", "slack", "sns", "github"} {
		mentions(t, sink, heard[sink], "fake_thing.", "Flagged")
	}
	mentions(t, "stdout", p.stdout.String(), "4242", "4343", "Cannot use")
	mentions(t, "stderr", p.stderr.String(), "level=DEBUG")
	if s.job.ShowValues {
		mentions(t, "stdout", p.stdout.String(), "canary-withheld-note", "canary-withheld-new")
	}
	if len(stored) < 3 || len(cached) == 0 && !s.job.PlainRoute {
		t.Errorf("the history has %d files, and the cache %d", len(stored), len(cached))
	}
}

func mentions(t *testing.T, place, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q: %.2000s", place, part, text)
		}
	}
}
