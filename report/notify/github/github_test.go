package github_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	_ "github.com/driftscan/driftscan/internal/seeded"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/github"
	"github.com/driftscan/driftscan/report/notify/internal/alerttest"
)

var must, holds = alerttest.Must, alerttest.Holds

func (repo *repository) followUp(t rapid.TB, history string) *notify.FollowUp {
	sink, err := github.New("acme/infra", alerttest.Canary+"\n", &github.Options{BaseURL: repo.url, Labels: []string{"infra"}, Interval: time.Microsecond})
	must(t, err)
	return &notify.FollowUp{History: history, Notifier: notify.Notifier{
		Routes: []notify.Route{{Name: "issues", Sink: sink}}, Contact: notify.Contact{OnCall: "@evil", RunbookURL: "https://wiki.test/drift"},
	}}
}

// is compares each issue's state and number of comments.
func (repo *repository) is(t *testing.T, want string) {
	t.Helper()
	var got []string
	for _, i := range repo.issues {
		got = append(got, fmt.Sprint(i.State, len(i.comments)))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestOneIssueForEachTarget(t *testing.T) {
	t.Parallel()
	for _, history := range []string{"", t.TempDir()} {
		repo := newRepository(t)
		var e alerttest.Estate
		step := func(want string) {
			t.Helper()
			_, err := repo.followUp(t, history).Run(t.Context(), e.Scan(t.Context()))
			must(t, err)
			repo.is(t, want)
		}
		e.Flood("a", 400)
		e.Queue("b", "q").Set("motto", alerttest.Canary)
		q := e.Queue("c", "q")
		q.Set("delay", 45)
		step("open0 open0 open0")
		holds(t, repo.issues[0].Body, "of 400 findings")
		holds(t, repo.issues[1].Body, "motto", "[Runbook](https://wiki.test/drift)")
		holds(t, fmt.Sprint(repo.issues[2].Title, repo.issues[2].Labels), "Drift in `c`[driftscan infra]")
		if step("open0 open0 open0"); repo.writes != 3 {
			t.Errorf("got %d writes", repo.writes)
		}
		q.Set("delay", 60)
		step("open0 open0 open1")
		holds(t, repo.issues[2].Body, "30 -> 60")
		q.Fail(errors.New("no answer"))
		step("open0 open0 open2")
		q.Fail(nil)
		q.Set("delay", 30)
		step("open0 open0 closed3")
		q.Delete()
		step("open0 open0 closed3 open0")
	}
}

func TestAScanThatDidNotLookClosesNothing(t *testing.T) {
	t.Parallel()
	repo := newRepository(t)
	var e alerttest.Estate
	q, f := e.Queue("a", "q"), repo.followUp(t, "")
	e.Queue("a", "r")
	send := func(mode drift.Mode, change func(*drift.Resource), want string) {
		t.Helper()
		rep := e.Scan(t.Context())
		rep.Results[0].Mode = mode
		change(&rep.Results[0].Resources[0])
		must(t, f.Send(t.Context(), rep))
		repo.is(t, want)
	}
	q.Set("delay", 45)
	send(drift.ModePlan, func(*drift.Resource) {}, "open0")
	q.Set("delay", 30)
	send(drift.ModeRefresh, func(*drift.Resource) {}, "open0")
	send(drift.ModePlan, func(r *drift.Resource) { r.Status, r.Reason = drift.NotChecked, drift.ReasonNotTargeted }, "open0")
	send(drift.ModePlan, func(*drift.Resource) {}, "closed1")
}

func TestALostReplyOpensNoSecondIssue(t *testing.T) {
	t.Parallel()
	repo := newRepository(t)
	var e alerttest.Estate
	e.Queue("a", "q").Delete()
	repo.intercept = func(w http.ResponseWriter, serve func()) {
		serve()
		w.WriteHeader(http.StatusBadGateway)
	}
	f := repo.followUp(t, t.TempDir())
	for _, want := range []string{"502 Bad Gateway", "<nil>"} {
		_, err := f.Run(t.Context(), e.Scan(t.Context()))
		holds(t, fmt.Sprint(err), want)
		repo.is(t, "open0")
	}
}

func TestRateLimits(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	e.Queue("a", "q").Delete()
	const secondary = `{"documentation_url": "https://docs.test/#about-secondary-rate-limits"}`
	for want, header := range map[string][]string{
		"<nil>":       {"Retry-After", "1"},
		"is too long": {"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix())},
		"wait of 1m":  nil,
	} {
		repo := newRepository(t)
		repo.intercept = func(w http.ResponseWriter, _ func()) {
			for i := 0; i < len(header); i += 2 {
				w.Header().Set(header[i], header[i+1])
			}
			http.Error(w, secondary, http.StatusForbidden)
		}
		f, start := repo.followUp(t, ""), time.Now()
		f.Timeout = 30 * time.Second
		err := f.Send(t.Context(), e.Scan(t.Context()))
		if holds(t, fmt.Sprint(err), want); err == nil && time.Since(start) < time.Second || err != nil && !errors.Is(err, drift.ErrThrottled) {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	}

	for i := range 500 {
		e.Queue(fmt.Sprint("t", i), "q").Delete()
	}
	holds(t, fmt.Sprint(newRepository(t).followUp(t, "").Send(t.Context(), e.Scan(t.Context()))), "1 of 501 not delivered", "no more writes in this hour")
}

func TestTheTokenIsNeverPrinted(t *testing.T) {
	t.Parallel()
	repo := newRepository(t)
	sink, err := github.New("acme/infra", alerttest.Canary+"-old", &github.Options{BaseURL: repo.url})
	must(t, err)
	holds(t, fmt.Sprintf("%v %+v %#[2]v", sink.Send(t.Context(), nil, nil), sink), "401 Unauthorized")
	for want, args := range map[string][3]string{
		"OWNER/NAME": {"acme/..", alerttest.Canary, repo.url}, "line break": {"acme/infra", alerttest.Canary + "\nx", repo.url},
		"https": {"acme/infra", alerttest.Canary, "ftp://127.0.0.1"},
	} {
		_, err := github.New(args[0], args[1], &github.Options{BaseURL: args[2]})
		holds(t, fmt.Sprint(err), want)
	}
}

func TestHostileTextStaysCode(t *testing.T) {
	t.Parallel()
	repo, code := newRepository(t), regexp.MustCompile(`<code>[^<]*</code>`)
	rapid.Check(t, func(t *rapid.T) {
		repo.issues = nil
		must(t, repo.followUp(t, "").Send(t.Context(), alerttest.Hostile(t)))
		for _, text := range []string{repo.issues[0].Title, repo.issues[0].Body} {
			var html bytes.Buffer
			must(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(text), &html))
			if live := code.ReplaceAllString(html.String(), ""); strings.Contains(live, "evil") || strings.Count(live, "raw HTML") > 1 {
				t.Fatalf("outside code: %s\nfrom:\n%s", live, text)
			}
		}
	})
}
