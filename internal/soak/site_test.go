//go:build linux

package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
	"github.com/driftscan/driftscan/report"
)

const stackPrefix = "123456789012/us-east-1/"

// A site is all that one scan can reach: a checkout, two clouds, and the
// places that its results go to.
type site struct {
	t        *testing.T
	job      job
	checkout *testenv.Root
	aws      *cfntest.Server
	toAWS    *link
	alerts   *receiver
	// env is for the scan alone, and is laid over the checkout's.
	env                       []string
	outputs, history, tempDir string
}

// newSite has the scan write every format and a history, and alert a webhook
// and the routes given, in which URL stands for the receiver's.
func newSite(t *testing.T, binary sandbox.Tool, routes ...string) *site {
	s := &site{
		t: t, checkout: testenv.NewRoot(t, binary, nil), aws: cfntest.NewServer(&cfntest.Options{PageSize: 3}),
		alerts: newReceiver(t), outputs: t.TempDir(), history: t.TempDir(),
	}
	t.Cleanup(s.aws.Close)
	s.toAWS = newLink(t, s.aws.URL)
	sandbox.SendAWSTo(s.checkout.Env, s.toAWS.url)
	var err error
	s.tempDir, err = os.MkdirTemp("", "soak") // that of t is too long for a socket
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(s.tempDir)) })
	s.env = []string{"TMPDIR=" + s.tempDir, "GORACE=atexit_sleep_ms=0", "HOOK_URL=" + s.alerts.url + "/webhook/canary-never-hook"}

	s.job = job{Binary: s.checkout.Binary, CacheDir: t.TempDir(), Config: filepath.Join(t.TempDir(), "driftscan.yaml")}
	for _, format := range report.Formats() {
		s.job.Outputs = append(s.job.Outputs, format.Name+"="+filepath.Join(s.outputs, format.Name))
	}
	list := strings.ReplaceAll(strings.Join(routes, ", "), `"URL`, `"`+s.alerts.url)
	text := fmt.Sprintf("history: {location: %q}\nalerts: {routes: [{webhook: {url_env: HOOK_URL}}, %s]}", s.history, list)
	must(t, os.WriteFile(s.job.Config, []byte(text), 0o600))
	return s
}

// A scan is a process that does a site's job.
type scan struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	ended          chan struct{}
}

func (s *site) start() *scan {
	self, err := os.Executable()
	must(s.t, err)
	text, err := json.Marshal(s.job)
	must(s.t, err)
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*time.Minute)
	p := &scan{Cmd: exec.CommandContext(ctx, self), ended: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr, p.SysProcAttr = s.checkout.Dir, &p.stdout, &p.stderr, &syscall.SysProcAttr{Setsid: true}
	p.Env = append(append(sandbox.Environ(s.checkout.Env), s.env...), jobVariable+"="+string(text))
	s.t.Cleanup(cancel)
	must(s.t, p.Start())
	go func() {
		_ = p.Wait() // the exit code is judged later
		close(p.ended)
	}()
	s.t.Cleanup(func() {
		if <-p.ended; s.t.Failed() {
			s.t.Logf("%s: %s\n%.6000s", s.checkout.Binary, p.ProcessState, &p.stderr)
		}
	})
	return p
}

// reaches waits for a moment in the scan, and reports whether it came before the end.
func (p *scan) reaches(moment func() bool) bool {
	for !moment() {
		select {
		case <-p.ended:
			return false
		case <-time.After(5 * time.Millisecond):
		}
	}
	return true
}

// result waits for a scan that must end in good order, and returns its report and exit code.
func (p *scan) result(t *testing.T) (*drift.Report, int) {
	t.Helper()
	<-p.ended
	code := p.ProcessState.ExitCode()
	if code < 0 || code > drift.ExitFailed|drift.ExitDrifted {
		t.Fatal("the scan broke down, or left something behind")
	}
	rep, err := report.ReadJSON(bytes.NewReader(p.stdout.Bytes()))
	must(t, err)
	return rep, code
}

// moveStateToBackend gives an applied root an http backend. The scan reaches that
// through the link, and the root's own commands directly.
func (s *site) moveStateToBackend(root *testenv.Root) (*backend, *link) {
	path := filepath.Join(root.Dir, "terraform.tfstate")
	state, err := os.ReadFile(path)
	must(s.t, err)
	must(s.t, os.Remove(path))
	root.Write(testenv.Files{"backend.tf": "terraform {\n  backend \"http\" {\n    retry_max = 0\n  }\n}\n"})
	b := newBackend(s.t, state)
	l := newLink(s.t, b.url)
	root.Env["TF_HTTP_ADDRESS"] = b.url
	s.env = append(s.env, "TF_HTTP_ADDRESS="+l.url+"/state?token=canary-never-address", "TF_HTTP_USERNAME=reader", "TF_HTTP_PASSWORD=canary-never-login")
	return b, l
}
