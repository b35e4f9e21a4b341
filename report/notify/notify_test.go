package notify_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	_ "github.com/driftscan/driftscan/internal/seeded"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/internal/alerttest"
)

var must, holds = alerttest.Must, alerttest.Holds

// An inbox is a sink that refuses the alerts about one target.
type inbox struct {
	alerts  []notify.Alert
	refuses string
	refused notify.Alert
}

func (b *inbox) Send(ctx context.Context, alerts []notify.Alert, sent func(notify.Alert)) error {
	for _, a := range alerts {
		if a.Target.ID == b.refuses || ctx.Err() != nil {
			b.refused = a
			return errors.New("refused")
		}
		b.alerts = append(b.alerts, a)
		sent(a)
	}
	return nil
}

// got empties the inbox.
func (b *inbox) got(t *testing.T, titles ...string) (alerts []notify.Alert) {
	t.Helper()
	var got []string
	for _, a := range b.alerts {
		got = append(got, a.Title(strings.Clone))
	}
	if !slices.Equal(got, titles) {
		t.Fatalf("got %q, want %q", got, titles)
	}
	alerts, b.alerts = b.alerts, nil
	return alerts
}

func followUp(history string, routes ...notify.Route) *notify.FollowUp {
	return &notify.FollowUp{History: history, Notifier: notify.Notifier{Routes: routes}}
}

func run(t *testing.T, f *notify.FollowUp, rep *drift.Report, want int) string {
	t.Helper()
	code, err := f.Run(t.Context(), rep)
	if code != want || (err != nil) != (want != 0) {
		t.Fatalf("got %d and %v, want %d", code, err, want)
	}
	return fmt.Sprint(err)
}

func TestRoutes(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	e.Queue("pay/cosmetic", "q").Set("description", "other")
	e.Queue("pay/broken", "q").Fail(drift.Errorf(drift.ErrPermission, "no access"))
	e.Queue("pay/clean", "q")
	e.Add("web/open", "aws_iam_role", "r", map[string]any{"max": 1}).Set("max", 2)
	rep := e.Scan(t.Context())
	rep.Error = drift.Errorf(drift.ErrTimeout, "out of time")
	pay, err := drift.ParseSelector("team=pay")
	must(t, err)
	const whole, broken = "Drift detector failed on the whole scan", "Drift detector failed on pay/broken"
	for _, history := range []string{"", t.TempDir()} {
		var severe, team, ops inbox
		run(t, followUp(history,
			notify.Route{Name: "severe", Sink: &severe, Only: notify.Drift, Severity: drift.High},
			notify.Route{Name: "team", Sink: &team, Selector: pay},
			notify.Route{Name: "ops", Sink: &ops, Only: notify.Failures},
		), rep, 0)
		severe.got(t, "Drift in web/open")
		team.got(t, whole, broken, "Drift in pay/cosmetic")
		holds(t, ops.got(t, whole, broken)[1].Text(3000, nil), "no access", "This is not drift")
	}
}

func TestWhatAnAlertSays(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	q := e.Queue("infra/net@main#prod", "aws_sqs_queue.jobs")
	q.Set("delay", 45)
	q.Set("motto", alerttest.Canary)
	rep := e.Scan(t.Context())
	if shown := fmt.Sprint(rep.Results[0].Resources[0].Differences); !strings.Contains(shown, alerttest.Canary) {
		t.Fatalf("the report should show the value: %s", shown)
	}
	rep.Results[0].Target.Engine, rep.Results[0].Target.Labels["ref"] = "terraform", "main"
	rep.FinishedAt = time.Date(2026, 8, 13, 8, 17, 0, 0, time.FixedZone("", 2*60*60))
	rep.StartedAt = rep.FinishedAt
	rep.Results[0].Resources[0].Attribution = &drift.Attribution{Events: []drift.AuditEvent{{Name: "SetQueueAttributes", Time: rep.StartedAt}}}
	for _, history := range []string{"", t.TempDir()} {
		var b inbox
		f := followUp(history, notify.Route{Name: "all", Sink: &b, Contact: notify.Contact{OnCall: "payments"}})
		f.Contact = notify.Contact{OnCall: "platform", RunbookURL: "https://wiki.test/a (b)", ReportURL: "https://ci.test/1"}
		run(t, f, rep, 0)
		a := b.got(t, "Drift in infra/net@main#prod")[0]
		holds(t, a.Text(3000, nil), "Path    infra/net\n", "Region  eu-west-1", "ref=main, team=infra", "2026-08-13 06:17 UTC",
			"1 modified, 0 deleted, 0 in sync", "[medium] new: aws_sqs_queue.jobs", "~ delay 30 -> 45", "~ motto (withheld)", "SetQueueAttributes")
		holds(t, fmt.Sprint(a.Links()), "https://wiki.test/a%20%28b%29", "https://ci.test/1")
		data, err := a.JSON(10_000)
		must(t, err)
		holds(t, string(data), `"on_call":"payments"`, `"actual":45`, `"drifted":true`, `"cut":false`)
	}
}

func TestARootIsInTheRegionsOfItsFindings(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	e.Flood("infra/net", 4)
	e.Queue("infra/net", "~clean")
	rep := e.Scan(t.Context())
	delete(rep.Results[0].Target.Labels, "region")
	for i := range rep.Results[0].Resources {
		res := &rep.Results[0].Resources[i]
		if res.Region = "sa-east-1"; res.Status.Drifted() {
			res.Region = []string{"us-east-1", "eu-west-2", "us-east-1", "", ""}[i]
		}
	}
	for _, history := range []string{"", t.TempDir()} {
		var b inbox
		run(t, followUp(history, notify.Route{Name: "all", Sink: &b}), rep, 0)
		holds(t, b.got(t, "Drift in infra/net")[0].Text(3000, nil), "Region  eu-west-2, us-east-1\n")
	}
}

func TestOnlyNewsIsSent(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	var b, nagged inbox
	q := e.Queue("a", "q")
	f := followUp(t.TempDir(), notify.Route{Name: "all", Sink: &b}, notify.Route{Name: "nag", Sink: &nagged, Remind: time.Nanosecond})
	step := func(titles ...string) []notify.Alert {
		t.Helper()
		nagged.alerts = nil
		run(t, f, e.Scan(t.Context()), 0)
		return b.got(t, titles...)
	}
	step()
	q.Set("delay", 45)
	first := step("Drift in a")[0]
	step()
	holds(t, nagged.got(t, "Reminder: Drift in a")[0].Text(3000, nil), "ongoing since")
	q.Set("delay", 60)
	if changed := step("Drift in a")[0]; changed.ID == first.ID || changed.Findings[0].Status != "changed" {
		t.Errorf("got %+v after %+v", changed, first)
	}
	q.Fail(errors.New("no answer"))
	step("Drift in a, and the detector failed")
	q.Fail(nil)
	q.Set("delay", 30)
	step("Resolved: drift in a")
	q.Fail(errors.New("no answer"))
	step("Drift detector failed on a")
	q.Fail(nil)
	step("Drift detector works again on a")
	step()
	nagged.got(t)
}

func TestTheNextRunSendsWhatFailed(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	for _, target := range []string{"a", "b"} {
		e.Queue(target, "q").Delete()
	}
	brief := e.Queue("c", "q")
	brief.Set("delay", 45)
	flaky, steady := inbox{refuses: "b"}, inbox{}
	f := followUp(t.TempDir(), notify.Route{Name: "flaky", Sink: &flaky}, notify.Route{Name: "steady", Sink: &steady})
	holds(t, run(t, f, e.Scan(t.Context()), drift.ExitFailed), `alert route "flaky": 2 of 3 not delivered`)
	flaky.got(t, "Drift in a")
	steady.got(t, "Drift in a", "Drift in b", "Drift in c")

	flaky.refuses = ""
	brief.Set("delay", 30)
	run(t, f, e.Scan(t.Context()), 0)
	steady.got(t, "Resolved: drift in c")
	late := flaky.got(t, "Drift in b", "Resolved: drift in c")
	holds(t, late[1].Text(3000, nil), "before it could be reported", "30 -> 45")
	if late[0].ID != flaky.refused.ID {
		t.Error("the alert's id has changed")
	}
}

func TestABrokenHistoryDoesNotSilenceAlerts(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	var b inbox
	e.Queue("a", "q").Delete()
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	holds(t, run(t, followUp(file, notify.Route{Name: "all", Sink: &b}), e.Scan(t.Context()), drift.ExitFailed), "recording the run")
	b.got(t, "Drift detector failed on the whole scan", "Drift in a")
}

func TestAStoppedScanAlertsAndAShardDoesNot(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	var b inbox
	e.Queue("a", "q").Delete()
	rep, f := e.Scan(t.Context()), followUp(t.TempDir(), notify.Route{Name: "all", Sink: &b})
	rep.Scope.Shard = drift.Shard{Count: 2}
	run(t, f, rep, 0)
	holds(t, fmt.Sprint(f.Send(t.Context(), rep)), "shard")
	b.got(t)

	rep.Scope.Shard = drift.Shard{}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := f.Run(ctx, rep)
	must(t, err)
	b.got(t, "Drift in a")
}

func TestBadRoutesAreRefused(t *testing.T) {
	t.Parallel()
	sink := &inbox{}
	for want, r := range map[string]notify.Route{
		"no name": {Sink: sink}, "no sink": {Name: "r"}, "same name": {Name: "good", Sink: sink},
		"topic": {Name: "r", Sink: sink, Only: "all"}, "severity": {Name: "r", Sink: sink, Severity: "urgent"},
		"negative": {Name: "r", Sink: sink, Remind: -1},
		"runbook":  {Name: "r", Sink: sink, Contact: notify.Contact{RunbookURL: "javascript:alert(1)"}},
	} {
		holds(t, fmt.Sprint(followUp("", notify.Route{Name: "good", Sink: sink}, r).Validate()), want)
	}
}

func TestAnAlertTellsEachEventOnce(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	e.Queue("app", "aws_sqs_queue.q").Set("delay", 45)
	rep := e.Scan(t.Context())
	rep.Results[0].Resources[0].Attribution = &drift.Attribution{Events: []drift.AuditEvent{{Name: "SetQueueAttributes", Identity: "ann"}}}
	var box inbox
	must(t, followUp("", notify.Route{Name: "all", Sink: &box}).Send(t.Context(), rep))
	alert := box.got(t, "Drift in app")[0]
	data, err := alert.JSON(256 << 10)
	must(t, err)
	for _, text := range []string{alert.Text(3000, nil), string(data)} {
		if n := strings.Count(text, "SetQueueAttributes"); n != 1 {
			t.Errorf("the event stands %d times in\n%s", n, text)
		}
	}
}

// BenchmarkAlerts words findings, 20 to a target, as text and as JSON.
func BenchmarkAlerts(b *testing.B) {
	for _, findings := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(findings), func(b *testing.B) {
			var e alerttest.Estate
			for i := range findings {
				e.Queue(fmt.Sprint("root", i/20), fmt.Sprint("aws_sqs_queue.q", i)).Set("delay", 45)
			}
			rep := e.Scan(b.Context())
			for b.Loop() {
				var box inbox
				must(b, followUp("", notify.Route{Name: "all", Sink: &box}).Send(b.Context(), rep))
				for _, a := range box.alerts {
					a.Text(3000, nil)
					_, err := a.JSON(256 << 10)
					must(b, err)
				}
			}
		})
	}
}
