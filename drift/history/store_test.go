package history_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/internal/testenv"
)

// TestChild is a process that records drift on targets of its own, and delivers.
func TestChild(t *testing.T) {
	var name string
	var count int
	if _, err := fmt.Sscan(os.Getenv("HISTORY_TEST_CHILD"), &name, &count); err != nil {
		return // other tests start this one
	}
	h := open(t, os.Getenv("HISTORY_TEST_LOCATION"), nil)
	h.SetLease(2 * time.Second)
	for i := range count {
		rep := scanAt(i, target(fmt.Sprint(name, i), drifted("x", 22)))
		rep.Scope = nil
		record(t, h, rep)
		fmt.Println("recorded", rep.Results[0].Target.ID)
		if strings.HasPrefix(name, "quiet") {
			continue
		}
		check(t, h.Deliver(t.Context(), "sink", nil, func(_ context.Context, d *history.Delivery) error {
			for _, target := range d.Targets {
				fmt.Println("sent", target.Target.ID)
			}
			return nil
		}))
	}
}

func child(t *testing.T, location, name string, count int) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChild$")
	cmd.Env = append(os.Environ(), "HISTORY_TEST_LOCATION="+location, fmt.Sprint("HISTORY_TEST_CHILD=", name, " ", count))
	return cmd
}

func runsAtOnce(t *testing.T, location string, each int) {
	names := []string{"a", "b", "c"}
	outputs := make([][]byte, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		group.Go(func() {
			var err error
			if outputs[i], err = child(t, location, name, each).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, outputs[i])
			}
		})
	}
	group.Wait()
	for _, name := range names {
		for i := range each {
			equal(t, fmt.Sprint("alerts for ", name, i), bytes.Count(bytes.Join(outputs, nil), fmt.Appendf(nil, "sent %s%d\n", name, i)), 1)
		}
	}
	equal(t, "runs", len(intact(t, open(t, location, nil))), len(names)*each)
}

// intact checks that every run, each of which added one finding, can be read.
func intact(t *testing.T, h *history.History) []history.Run {
	all := runs(t, h)
	for i, run := range all {
		equal(t, "open after "+run.ID, run.Open, len(all)-i)
		_, err := h.Report(t.Context(), run.ID)
		check(t, err)
	}
	return all
}

func TestRunsAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	runsAtOnce(t, t.TempDir(), 8)
}

func TestAKillLosesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h := open(t, dir, nil)
	deliver(t, h, "sink", nil)
	var confirmed []string
	for round := range 12 {
		cmd := child(t, dir, fmt.Sprint("quiet", round, "-"), 1000)
		stdout, err := cmd.StdoutPipe()
		check(t, errors.Join(err, cmd.Start()))
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			id, ok := strings.CutPrefix(lines.Text(), "recorded ")
			if !ok {
				t.Fatal(lines.Text())
			}
			confirmed = append(confirmed, id)
			time.Sleep(time.Duration(round) * 700 * time.Microsecond)
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
	}
	intact(t, h)
	sent := deliver(t, h, "sink", nil)
	for _, id := range confirmed {
		equal(t, "an alert for "+id, strings.Contains(sent, id+" x new!"), true)
	}
}

func TestS3(t *testing.T) {
	moto, err := url.Parse(testenv.Moto(t))
	check(t, err)
	// The proxy counts requests and injects faults. It also passes them on one at
	// a time, since moto does not check a condition and write in one step.
	var serial sync.Mutex
	var requests, failFrom atomic.Int64
	var loseAnswer atomic.Bool
	forward := httputil.NewSingleHostReverseProxy(moto)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serial.Lock()
		defer serial.Unlock()
		switch n := requests.Add(1); {
		case failFrom.Load() > 0 && n >= failFrom.Load():
			w.WriteHeader(http.StatusForbidden)
		case r.Header.Get("If-Match") != "" && loseAnswer.Swap(false):
			forward.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusPreconditionFailed)
			_, _ = io.WriteString(w, "<Error><Code>PreconditionFailed</Code></Error>")
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	defer proxy.Close()
	for name, value := range testenv.Env(t) {
		if strings.HasPrefix(name, "AWS_") || name == "HOME" {
			t.Setenv(name, value)
		}
	}
	t.Setenv("AWS_ENDPOINT_URL", proxy.URL)
	create, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, proxy.URL+"/bucket", nil)
	resp, err := http.DefaultClient.Do(create)
	check(t, err)
	resp.Body.Close()
	next := func(n int) *drift.Report {
		return edited(scanAt(n, target(fmt.Sprint("t", n), drifted("x", 22))), func(r *drift.Report) { r.Scope = nil })
	}

	t.Run("runs at once", func(t *testing.T) { runsAtOnce(t, "s3://bucket/team/once/", 3) })
	t.Run("retention", func(t *testing.T) { retention(t, "s3://bucket/retention?region=us-east-1") })
	t.Run("no such bucket", func(t *testing.T) {
		_, err := history.Open(t.Context(), "s3://missing", nil)
		refused(t, err, "NoSuchBucket")
	})
	t.Run("a lost answer", func(t *testing.T) {
		h := open(t, "s3://bucket/lost", nil)
		record(t, h, next(0))
		loseAnswer.Store(true)
		equal(t, "changes", summary(record(t, h, next(1))), "t0 x ongoing, t1 x new!")
		equal(t, "runs", len(intact(t, h)), 2)
	})
	t.Run("cut off at each request", func(t *testing.T) {
		h := open(t, "s3://bucket/cut", nil)
		record(t, h, next(0))
		cost := func(n int) int64 {
			before := requests.Load()
			record(t, h, next(n))
			return requests.Load() - before
		}
		first, recorded := cost(1), 3
		for i := range first {
			failFrom.Store(requests.Load() + 1 + i)
			changes, err := h.Record(t.Context(), next(2+int(i)))
			failFrom.Store(0)
			refused(t, err, "403")
			if changes != nil {
				recorded++
			}
		}
		record(t, h, next(50))
		equal(t, "runs", len(intact(t, h)), recorded)
		equal(t, "requests of a later run", cost(51), first)
		t.Log("requests for each run:", first)
	})
}

func TestRetention(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.MkdirAll(filepath.Join(dir, "runs"), 0o750))
	check(t, os.WriteFile(filepath.Join(dir, "runs", "0-notes.txt"), nil, 0o600))
	retention(t, dir)
	reports, _ := filepath.Glob(filepath.Join(dir, "reports", "*", "*"))
	equal(t, "reports", len(reports), 4)
	_, err := os.Stat(filepath.Join(dir, "runs", "0-notes.txt"))
	check(t, err)
}

func retention(t *testing.T, location string) {
	h := open(t, location, &history.Options{Retention: 48 * time.Hour})
	for n := range 6 {
		record(t, h, scanAt(24*n, target("a", drifted("x", 22))))
	}
	kept := runs(t, h)
	equal(t, "runs", len(kept), 4)
	_, err := h.Report(t.Context(), kept[3].ID)
	check(t, err)
	equal(t, "since", at(t, h, hour(24*3-1)).Targets[0].Findings[0].Since, hour(0))
	_, err = h.At(t.Context(), hour(24))
	refused(t, err, "no run is recorded by 2024-08-14 00:01 UTC: the earliest is of 2024-08-15 00:01 UTC")
}

// contents returns each object of a history, unpacked.
func contents(t testing.TB, dir string) map[string]string {
	all := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".gz") {
			return err
		}
		packed, err := os.ReadFile(filepath.Join(dir, name))
		check(t, err)
		zr, err := gzip.NewReader(bytes.NewReader(packed))
		check(t, err)
		data, err := io.ReadAll(zr)
		all[name] = string(data)
		return err
	}))
	return all
}

func TestShownValuesAreNotStored(t *testing.T) {
	t.Parallel()
	const secret = "plum-7391-jam"
	var engine drifttest.Engine
	engine.Add("a", "thing", "x", map[string]any{"user_data": "old"}).Set("user_data", secret)
	rep, err := (&drift.Scanner{Engines: []drift.Engine{&engine}, ShowValues: true}).Scan(t.Context())
	check(t, err)
	dir := t.TempDir()
	changes := record(t, open(t, dir, nil), rep)
	shown := func(r drift.Resource) string { return r.Differences[0].Actual.String() }
	equal(t, "in the report", shown(rep.Results[0].Resources[0]), `"`+secret+`"`)
	equal(t, "in the changes", shown(*changes.Targets[0].Findings[0].Resource), drift.Withheld)
	equal(t, "without a history", shown(*history.FromReport(rep).Targets[0].Findings[0].Resource), drift.Withheld)
	stored := contents(t, dir)
	equal(t, "objects", len(stored), 3)
	equal(t, "stored", strings.Contains(fmt.Sprint(stored), secret), false)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	packed := func(text string) string {
		var out strings.Builder
		zw := gzip.NewWriter(&out)
		_, err := io.WriteString(zw, text)
		check(t, errors.Join(err, zw.Close()))
		return out.String()
	}
	for content, want := range map[string]string{
		packed(`{"format_version": 2, "targets": 7}`): "format_version 2 and this program reads up to 1: use a newer driftscan",
		packed(`{}`):                         "history.json.gz is damaged",
		packed(`{"format_version": 1}`)[:20]: "history.json.gz is damaged",
		"":                                   "history.json.gz is damaged",
	} {
		dir := t.TempDir()
		h, name := open(t, dir, nil), filepath.Join(dir, "history.json.gz")
		check(t, os.WriteFile(name, []byte(content), 0o600))
		before := testenv.HashTree(t, dir)
		_, err := history.Open(t.Context(), dir, nil)
		refused(t, err, want)
		_, err = h.Record(t.Context(), scanAt(0))
		refused(t, err, want)
		equal(t, "the folder", testenv.HashTree(t, dir), before)
	}
	h := open(t, t.TempDir(), nil)
	for want, rep := range map[string]*drift.Report{
		"no report":        nil,
		"does not say":     {},
		"merge the shards": edited(scanAt(0), func(r *drift.Report) { r.Scope.Shard = drift.Shard{Count: 2} }),
		"in the future":    edited(scanAt(0), func(r *drift.Report) { r.FinishedAt = time.Now().Add(48 * time.Hour) }),
	} {
		_, err := h.Record(t.Context(), rep)
		refused(t, err, want)
	}
	_, err := h.Report(t.Context(), "../../x")
	equal(t, "an unknown run", errors.Is(err, history.ErrNoRun), true)
	missing := filepath.Join(t.TempDir(), "missing")
	for location, want := range map[string]string{
		"": "give a folder", "gs://bucket": "gs:// is not supported", missing: "no run is recorded", "s3:/bucket": "not of the form",
		"s3://key:secret@bucket": `history "s3://bucket": the URL is not of the form`,
	} {
		_, err := history.Open(t.Context(), location, &history.Options{MustExist: true})
		refused(t, err, want)
	}
	_, err = os.Stat(missing)
	equal(t, "nothing was created", errors.Is(err, fs.ErrNotExist), true)
}
