package examples_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// A receiver stands for every service that takes alerts, each under its own path.
type receiver struct {
	url    string
	isDown atomic.Bool
	posts  chan string
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{posts: make(chan string, 20)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		switch {
		case r.isDown.Load():
			http.Error(w, req.URL.Path, http.StatusNotFound)
			return
		case req.Method == http.MethodGet:
			fmt.Fprint(w, "[]")
			return
		case strings.HasPrefix(req.URL.Path, "/github/"):
			fmt.Fprint(w, `{"number": 1, "labels": [{"name": "driftscan"}]}`)
		case strings.HasPrefix(req.URL.Path, "/sns"):
			fmt.Fprint(w, "<PublishResponse><PublishResult/></PublishResponse>")
		}
		r.posts <- fmt.Sprintf("%s %s %s", req.URL.Path, req.Header.Get("Webhook-Signature"), body)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

// got takes the posts so far.
func (r *receiver) got(t *testing.T, count int, texts ...string) {
	t.Helper()
	var posts []string
	for len(r.posts) > 0 {
		posts = append(posts, <-r.posts)
	}
	all := strings.Join(posts, "\n")
	if len(posts) != count || strings.Contains(all, "as found") || strings.Contains(all, "as+found") {
		t.Errorf("want %d posts without a withheld value, got:\n%s", count, all)
	}
	for _, text := range texts {
		if !strings.Contains(all, text) {
			t.Errorf("want %q in:\n%s", text, all)
		}
	}
}

func TestAlerts(t *testing.T) {
	t.Parallel()
	// Each scan sleeps until its first poll, and t.Parallel allows only one for each core.
	var group sync.WaitGroup
	defer group.Wait()
	for name, test := range map[string]func(*testing.T){
		"once, and after an outage": alertsAfterAnOutage, "the file's routes": alertsFromTheFile, "shards": alertsAfterTheMerge,
	} {
		group.Go(func() { t.Run(name, test) })
	}
}

func alertsAfterAnOutage(t *testing.T) {
	sh, server := newAccount(t)
	r, stack := newReceiver(t), addQueue(server, "orders", "")
	stack.SetProperty("Queue", "/Motto", `"as found"`)
	sh = sh.with("DRIFTSCAN_WEBHOOK_SECRET=" + canary)
	line := "driftscan scan --all-stacks --show-values --verbose --history runs --webhook " + r.url + "/" + canary

	r.isDown.Store(true)
	sh.run(t, 3, line).prints("as found").logs(`alert route "webhook 1 (`, "1 of 1 not delivered: the server answered 404")
	r.isDown.Store(false)
	sh.run(t, 2, line+"-by-hand") // Another URL does not take the alert that is owed.
	r.got(t, 1, "-by-hand")
	sh.run(t, 2, line)
	r.got(t, 1, " v1,", `"title":"Drift in 123456789012/us-east-1/orders"`)
	sh.run(t, 2, line)
	r.got(t, 0)
	stack.SetProperty("Queue", "/Motto", `"as declared"`)
	sh.run(t, 0, line)
	r.got(t, 1, "Resolved: drift in")
}

func alertsFromTheFile(t *testing.T) {
	sh, server := newAccount(t)
	r := newReceiver(t)
	addQueue(server, "orders", "").SetProperty("Queue", "/Motto", `"as found"`)
	must(t, os.WriteFile(filepath.Join(sh.dir, "driftscan.yaml"), []byte(`
alerts:
  runbook: https://wiki.test/drift
  routes:
    - {slack: {url_env: SLACK_URL}, only: drift, selector: stack=ord*}
    - {sns: {topic: "arn:aws:sns:us-east-1:123456789012:drift"}, only: drift}
    - {github: {repository: acme/infra, base_url: "`+r.url+`/github"}, only: drift}
    - {name: severe, slack: {url_env: SLACK_URL}, only: drift, severity: high}
    - {webhook: {url_env: OPS_URL}, only: failures}
`), 0o600))
	sh.run(t, 1, "driftscan scan --all-stacks").logs("SLACK_URL is empty or not set", "--no-alerts")
	sh.run(t, 2, "driftscan scan --all-stacks --no-alerts")
	sh = sh.with("SLACK_URL="+r.url+"/slack/"+canary, "OPS_URL="+r.url+"/ops", "GITHUB_TOKEN="+canary, "AWS_ENDPOINT_URL_SNS="+r.url+"/sns")
	sh.run(t, 1, "driftscan scan --all-stacks --webhook "+canary).logs("not an http or https URL")
	r.got(t, 0)

	sh.run(t, 2, "driftscan scan --all-stacks --show-values")
	r.got(t, 3, "/slack/", "wiki.test/drift|Runbook", "Action=Publish", "/github/repos/acme/infra/issues")
	sh.run(t, 1, "driftscan scan --stack typo")
	r.got(t, 1, "/ops", "Drift detector failed on", "does not exist")
	sh.run(t, 1, "driftscan scan no-such-folder")
	r.got(t, 1, "/ops", "Drift detector failed on the whole scan")
}

func alertsAfterTheMerge(t *testing.T) {
	sh, server := newAccount(t)
	r := newReceiver(t)
	addQueue(server, "orders", "").DeleteResource("Queue")
	must(t, os.WriteFile(filepath.Join(sh.dir, "driftscan.yaml"), []byte("fail_on: none\nalerts: {routes: [webhook: {url_env: HOOK}]}"), 0o600))
	sh.run(t, 1, "driftscan scan --all-stacks --shard 0/2 --webhook "+r.url).logs("a shard neither alerts nor records")
	var shards []string
	for i := range 2 {
		p := sh.run(t, 0, fmt.Sprintf("driftscan scan --all-stacks --format json --shard %d/2", i)) // It needs no secret.
		shards = append(shards, writeFile(t, p.stdout.String()))
	}
	sh = sh.with("HOOK=" + r.url)
	merged := writeFile(t, sh.run(t, 0, "driftscan report --format json", shards...).stdout.String())
	r.got(t, 1, "Drift in")
	sh.run(t, 0, "driftscan report", merged)
	r.got(t, 0)
	sh.run(t, 0, "driftscan report --webhook "+r.url, merged)
	r.got(t, 1, "Drift in")
}
