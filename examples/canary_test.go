package examples_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/internal/taggingtest"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestCanary(t *testing.T) {
	t.Parallel()
	cloud := taggingtest.New(t)
	sh := shell{t.TempDir(), cloud.Env()}.with("HOME="+t.TempDir(), "AWS_ENDPOINT_URL="+cloud.URL)
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer hook.Close()
	line := "driftscan canary --stack shop --resource " + taggingtest.Topic + " --webhook " + hook.URL
	expect := func(p *process, output, writes string) {
		t.Helper()
		if got := p.stdout.String() + p.stderr.String(); !strings.Contains(got, output) || cloud.Writes() != writes {
			t.Fatalf("got %q after the writes %q, want %q after %q", got, cloud.Writes(), output, writes)
		}
	}
	const once = "TagResources UntagResources"

	expect(sh.run(t, 1, line), "not confirmed", "")

	p := sh.command(t, line)
	p.Stdin = strings.NewReader("yes\r\n")
	must(t, p.Run())
	expect(p, "the alert was delivered by webhook 1", once)

	cloud.Stack.SetDelay(time.Hour)
	p = sh.command(t, line, "--yes")
	must(t, p.Start())
	testenv.Eventually(t, "a second detection", func() bool { return len(cloud.Calls("DetectStackDrift")) > 1 })
	must(t, p.Process.Signal(os.Interrupt))
	if p.Wait() == nil {
		t.Error("an interrupted canary exited with 0")
	}
	expect(p, "cancelled", once+" "+once)
}
