package doctest_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// build builds the CLI and the program of the Go samples, and returns their folder.
func build(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-overlay", samplesOverlay(t), "-o", bin}
	// The same flag as the tests, so that no package is compiled a second time.
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.CommandContext(t.Context(), "go", append(args, top+"/examples/driftscan", "./testdata/samples")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return bin
}

// An estate is what the samples speak of, in sync and on loopback: the root
// infra with the workspace prod, the stack orders, a saved report and a webhook.
type estate struct {
	dir string
	env []string
}

func newEstate(t *testing.T, bin string) estate {
	t.Helper()
	repository := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{
		"infra/main.tf":     testenv.RequireFake + `resource "fake_thing" "web" { name = terraform.workspace }`,
		"infra/prod.tfvars": "",
		"shards/0.json":     `{"schema_version": 1, "status": "IN_SYNC", "results": [` + savedResult + `]}`,
	})
	infra := repository.Sub("infra")
	infra.Init()
	infra.Run("workspace", "new", "prod")
	infra.Apply()

	account := cfntest.NewServer(nil)
	t.Cleanup(account.Close)
	for _, region := range []string{"us-east-1", "eu-west-1"} {
		account.AddStack(cfntest.Stack{Name: "orders", Region: region, Resources: []cfntest.Resource{
			{LogicalID: "Queue", Type: "AWS::SQS::Queue", Properties: `{"VisibilityTimeout": 30}`},
		}})
	}
	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(webhook.Close)

	repository.Env["PATH"] = bin + string(os.PathListSeparator) + repository.Env["PATH"]
	return estate{repository.Dir, slices.Concat(sandbox.Environ(repository.Env), account.Env(),
		[]string{"SLACK_WEBHOOK_URL=" + webhook.URL, "GITHUB_STEP_SUMMARY=summary.md", noRaceDelay})}
}

const (
	savedResult = `{"target": {"engine": "terraform", "id": "infra"}, "status": "IN_SYNC", "resources": [{"address": "a.b", "status": "IN_SYNC"}]}`
	noRaceDelay = "GORACE=atexit_sleep_ms=0"
)

// run runs a script in a copy of the estate's folder. Every command must succeed.
func (e estate) run(t *testing.T, place, script string) {
	dir := filepath.Join(t.TempDir(), "estate")
	if err := os.CopyFS(dir, os.DirFS(e.dir)); err != nil {
		t.Error(err)
		return
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, e.env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s: %v from\n%s\n%s", place, err, script, out)
	}
}
