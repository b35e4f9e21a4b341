package examples_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

const twoSchedules = `
terraform: {keep_plans: plans}
history: past
watch:
  listen: 127.0.0.1:0
  run_at_start: true
  schedules:
    - {name: often, cron: '@every 1s', selector: workspace=default}
    - {name: nightly, cron: '0 2 * * *', time_zone: Asia/Tokyo}
`

func TestWatch(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, twoThings)
	root.Write(testenv.Files{"driftscan.yaml": twoSchedules})
	root.Cloud.Set("web", testenv.Attrs{"size": 2, "secret": canary})
	type alert struct {
		Title string
		Plan  string `json:"plan_url"`
	}
	alerts := make(chan alert, 100)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var a alert
		_ = json.NewDecoder(r.Body).Decode(&a)
		alerts <- a
	}))
	defer hook.Close()
	nextAlert := func() alert {
		testenv.Eventually(t, "an alert", func() bool { return len(alerts) > 0 })
		return <-alerts
	}

	temp := t.TempDir()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	sh := shellIn(root).with("TMPDIR="+temp, "DRIFTSCAN_WEBHOOK_SECRET=a-secret-that-signs-the-alerts")
	p := sh.command(t, "driftscan watch --webhook", hook.URL)
	p.Stderr = log
	must(t, p.Start())
	var address [][]byte
	testenv.Eventually(t, "the address", func() bool {
		text, _ := os.ReadFile(log.Name())
		address = regexp.MustCompile(`address=(127\.0\.0\.1:\d+)\n`).FindSubmatch(text)
		return address != nil
	})
	serves := func(path, pattern string) {
		testenv.Eventually(t, pattern+" at "+path, func() bool {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+string(address[1])+path, nil)
			must(t, err)
			answer, err := http.DefaultClient.Do(request)
			must(t, err)
			defer answer.Body.Close()
			body, _ := io.ReadAll(answer.Body)
			return regexp.MustCompile(pattern).Match(body)
		})
	}

	first := nextAlert()
	if shown := root.Run("show", "-no-color", first.Plan); !strings.HasPrefix(first.Title, "Drift in") || !strings.Contains(shown, "1 -> 2") {
		t.Errorf("the alert is %+v, and its plan:\n%s", first, shown)
	}
	serves("/metrics", `last_success_timestamp_seconds\{schedule="nightly"\} [1-9]`)
	serves("/metrics", `cycles_total\{schedule="often"\} ([2-9]|\d\d)`)
	serves("/metrics", `driftscan_target_drifted\{.*\} 1`)
	serves("/healthz", `"healthy":true,"last_success":"20`)

	root.Cloud.Set("web", testenv.Attrs{"size": 1, "secret": "applied-" + canary})

	if a := nextAlert(); !strings.HasPrefix(a.Title, "Resolved") || a.Plan != "" {
		t.Errorf("drift is told once, and then its end; got %+v", a)
	}

	root.Cloud.Hang("db")
	provider := root.Cloud.AwaitHang("db")
	must(t, p.Process.Signal(syscall.SIGTERM))
	p.exits(0).prints("DRIFTED", first.Plan, "IN_SYNC", "cancelled")
	testenv.AwaitExit(t, provider)
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	sh.run(t, 0, "driftscan history --runs").prints("DRIFTED", "IN_SYNC")
}

func TestWatchRefusesMistakesAtTheStart(t *testing.T) {
	t.Parallel()
	sh, _ := newAccount(t)
	const hourly = "--schedule @hourly "
	for args, want := range map[string]string{
		"":                                     "there is no schedule",
		"--schedule often":                     "5 fields",
		"--time-zone UTC":                      "needs --schedule",
		hourly + "--time-zone Berlin":          "not a time zone",
		hourly + "--shard 0/2":                 "for scan only",
		hourly + "nowhere":                     "nowhere",
		hourly + "--format odd":                "unknown format",
		hourly + "--keep-plans ftp://plans":    "not supported",
		hourly + "--listen 127.0.0.1:99999999": "invalid port",
	} {
		sh.run(t, 1, "driftscan watch --listen 127.0.0.1:0 "+args).logs(want)
	}
}

func TestScanKeepsPlans(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, twoThings)
	root.Cloud.Delete("web")
	sh := shellIn(root)
	p := sh.run(t, 2, "driftscan scan --format json --keep-plans", t.TempDir())
	plan, saved := p.reports(drift.Counts{InSync: 1, Deleted: 1}).Results[0].Plan, writeFile(t, p.stdout.String())
	_, err := os.Stat(plan)
	must(t, err)
	for _, format := range []string{"text", "markdown", "html", "junit", "sarif", "jsonl"} {
		sh.run(t, 2, "driftscan report --format "+format, saved).prints(filepath.Base(plan))
	}
	sh.run(t, 3, "driftscan scan --keep-plans", filepath.Join(saved, "plans")).prints("fake_thing.web", "the plan could not be kept")
}
