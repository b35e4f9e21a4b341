// Package alerttest holds what the tests of the sinks share.
package alerttest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
)

// Canary stands for a secret. It may appear in no alert and no error.
const Canary = "canary-horse-staple"

// An Estate is an engine in memory. The target TEAM/NAME has the label team=TEAM.
type Estate struct{ drifttest.Engine }

func labelled(t drift.Target) drift.Target {
	team, _, _ := strings.Cut(t.ID, "/")
	t.Labels = map[string]string{"team": team, "region": "eu-west-1"}
	return t
}

// Detect implements [drift.Engine].
func (e *Estate) Detect(ctx context.Context, t drift.Target) ([]drift.Result, error) {
	results, err := e.Engine.Detect(ctx, t)
	for i := range results {
		results[i].Target = labelled(results[i].Target)
	}
	return results, err
}

// Queue adds a resource whose drift is of medium severity.
func (e *Estate) Queue(target, address string) *drifttest.Resource {
	return e.Add(target, "aws_sqs_queue", address, map[string]any{"delay": 30, "motto": "as declared", "description": "plain"})
}

// Flood adds drifted resources with long addresses.
func (e *Estate) Flood(target string, resources int) {
	for i := range resources {
		e.Queue(target, fmt.Sprint(strings.Repeat("<é> ", 40), i)).Set("delay", 45)
	}
}

// Scan scans with ShowValues, which must make no difference to an alert.
func (e *Estate) Scan(ctx context.Context) *drift.Report {
	rep, _ := (&drift.Scanner{Engines: []drift.Engine{e}, ShowValues: true, Retries: -1, Request: "all"}).Scan(ctx) // The error is in the report.
	return rep
}

// Hostile draws a report in which every text from the cloud has markup around the word "evil".
func Hostile(t *rapid.T) *drift.Report {
	piece := rapid.SampledFrom([]string{
		"<!channel>", "<@U123>", "<https://evil.test|evil>", "@evil", "[evil](https://evil.test)", "https://evil.test", "#1",
		"<img src=evil>", "`", "```", "\n", "\r", "\n\n", "*", "&lt;", "-->", "\x1b[2J", "\u202e", "\xff", " ", "\\", strings.Repeat("&`", 200),
	})
	text := func() string { return "evil" + strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "text"), "") }
	var e Estate
	target := text()
	e.Queue(target, "a"+text()).Set("description", text())
	e.Queue(target, "b"+text()).Set(text(), 1)
	e.Queue(target, "c"+text()).Fail(errors.New(text()))
	return e.Scan(t.Context())
}

// Must ends the test on an error.
func Must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Holds fails the test unless got has all the texts, and not the canary.
func Holds(t testing.TB, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("want %q in:\n%s", text, got)
		}
	}
	if strings.Contains(got, Canary) {
		t.Errorf("a secret left:\n%s", got)
	}
}
