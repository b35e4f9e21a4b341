package examples_test

import (
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/testenv"
)

// newAccount returns a shell in an empty folder, with no Terraform on its PATH.
func newAccount(t *testing.T) (shell, *cfntest.Server) {
	server := cfntest.NewServer(nil)
	t.Cleanup(server.Close)
	return shell{t.TempDir(), append(server.Env(), "HOME="+t.TempDir())}, server
}

func addQueue(server *cfntest.Server, stack, region string) *cfntest.LiveStack {
	return server.AddStack(cfntest.Stack{Name: stack, Region: region, Resources: []cfntest.Resource{
		{LogicalID: "Queue", Type: "AWS::SQS::Queue", Properties: `{"VisibilityTimeout": 30, "Motto": "as declared"}`},
	}})
}

func TestStacks(t *testing.T) {
	t.Parallel()
	// Each run sleeps until its first poll, and t.Parallel allows only one for each core.
	var group sync.WaitGroup
	defer group.Wait()
	for _, test := range []struct {
		line           string
		code           int
		stdout, stderr string
	}{
		{"driftscan scan --stack clean", 0, "IN_SYNC: no drift in 1 resource", "[1/1] 123456789012/us-east-1/clean: IN_SYNC"},
		{"driftscan scan --stack typo", 1, `stack "typo" does not exist`, ""},
		{"driftscan scan --stack changed", 2, `~ /Motto  (withheld) -> (withheld)`, ""},
		{"driftscan scan --stack changed --show-values", 2, `"as declared" -> "as found"`, ""},
		{"driftscan scan --stack changed,typo --stack clean", 3, "1 modified, 1 in sync.", ""},
		{"driftscan scan --all-stacks --region us-east-1 --region eu-west-1 --concurrency 8", 2, "Scanned 4 targets", ""},
		{"driftscan scan --all-stacks --region ap-south-1", 1, "nothing to scan", ""},
		{"driftscan scan --stack limited", 0, "1 unsupported: Hook", ""},
		{"driftscan scan --stack limited --strict", 1, "1 unsupported: Hook", "--strict counts as a failure"},
		{"driftscan scan --stack clean --verbose", 0, "IN_SYNC", "level=DEBUG"},
		{"driftscan scan --all-stacks --profile europe", 0, "eu-west-1/abroad", ""},
		{"cloudformation-drift -region eu-west-1", 0, "eu-west-1/abroad", ""},
		{"cloudformation-drift typo", 1, "does not exist", ""},
		{"cloudformation-drift -format json", 2, `"status": "DRIFTED"`, ""},
		{"cloudformation-drift changed typo", 3, "DRIFTED", ""},
	} {
		run := func(t *testing.T) {
			sh, server := newAccount(t)
			addQueue(server, "clean", "")
			addQueue(server, "abroad", "eu-west-1")
			addQueue(server, "changed", "").SetProperty("Queue", "/Motto", `"as found"`)
			addQueue(server, "limited", "").Deploy(cfntest.Resource{LogicalID: "Hook", Type: "Custom::Hook", Unsupported: true})
			if strings.Contains(test.line, "--profile") {
				profile := "[profile europe]\nregion = eu-west-1\naws_access_key_id = dummy-key\naws_secret_access_key = " + canary
				sh = sh.with("AWS_REGION=", "AWS_CONFIG_FILE="+writeFile(t, profile))
			}
			sh.run(t, test.code, test.line).prints(test.stdout).logs(test.stderr)
		}
		group.Go(func() { t.Run(test.line, run) })
	}
}

func TestQuietJSON(t *testing.T) {
	t.Parallel()
	sh, server := newAccount(t)
	addQueue(server, "orders", "").DeleteResource("Queue")
	p := sh.run(t, 2, "driftscan scan --all-stacks --quiet --format json")
	if p.reports(drift.Counts{Deleted: 1}); p.stderr.Len() > 0 {
		t.Errorf("want nothing on stderr from %s", p)
	}
}

func TestStoppingGivesAPartialReport(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			sh, server := newAccount(t)
			addQueue(server, "first", "").DeleteResource("Queue")
			addQueue(server, "second", "").SetDelay(time.Hour)
			p := sh.command(t, "driftscan scan --all-stacks --concurrency 1 --format json")
			must(t, p.Start())
			testenv.Eventually(t, "the second detection", func() bool { return len(server.Calls("DetectStackDrift")) == 2 })
			must(t, p.Process.Signal(signal))
			p.exits(3).prints(`"status": "DELETED"`, `"kind": "canceled"`)
		})
	}
}

func TestTimeout(t *testing.T) {
	t.Parallel()
	sh, server := newAccount(t)
	addQueue(server, "slow", "").SetDelay(time.Hour)
	sh.run(t, 1, "driftscan scan --all-stacks --timeout 300ms").prints("UNKNOWN", "[timeout]")
}

func TestUnwrittenReportIsAFailure(t *testing.T) {
	t.Parallel()
	sh, server := newAccount(t)
	addQueue(server, "orders", "").DeleteResource("Queue")
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	must(t, reader.Close())
	p := sh.command(t, "driftscan scan --all-stacks")
	p.Stdout = writer
	must(t, p.Start())
	p.exits(3).logs("writing the report")
}
