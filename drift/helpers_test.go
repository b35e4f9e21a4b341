package drift_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// A tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// A stub is an engine made of functions. Without list it has the targets ids.
type stub struct {
	name   string
	ids    []string
	limit  int
	list   func(context.Context) ([]drift.Target, error)
	detect func(context.Context, drift.Target) ([]drift.Result, error)
}

func (s stub) Name() string     { return s.name }
func (s stub) Concurrency() int { return s.limit }

func (s stub) Targets(ctx context.Context) ([]drift.Target, error) {
	if s.list != nil {
		return s.list(ctx)
	}
	return targets(s.ids...), nil
}

func (s stub) Detect(ctx context.Context, t drift.Target) ([]drift.Result, error) {
	if s.detect != nil {
		return s.detect(ctx, t)
	}
	return []drift.Result{part(t.ID, nil, inSync("r"))}, nil
}

func targets(ids ...string) []drift.Target {
	var list []drift.Target
	for _, id := range ids {
		list = append(list, drift.Target{ID: id})
	}
	return list
}

// answering returns an engine whose one target, "t", gives these answers in
// turn, and then the last one again. calls counts them.
func answering(answers ...[]drift.Result) (engine stub, calls *int) {
	calls = new(int)
	return stub{name: "stub", ids: []string{"t"}, detect: func(context.Context, drift.Target) ([]drift.Result, error) {
		results := answers[min(*calls, len(answers)-1)]
		*calls++
		for _, r := range results {
			if r.Error != nil {
				return results, r.Error
			}
		}
		return results, nil
	}}, calls
}

func part(id string, err *drift.Error, resources ...drift.Resource) drift.Result {
	return drift.Result{Target: drift.Target{ID: id}, Error: err, Resources: resources}
}

func inSync(address string) drift.Resource {
	return drift.Resource{Address: address, Status: drift.InSync}
}

func deleted(address string) drift.Resource {
	return drift.Resource{Address: address, Status: drift.Deleted}
}

func modified(address string, diffs ...drift.Difference) drift.Resource {
	return drift.Resource{Address: address, Status: drift.Modified, Differences: diffs}
}

func unread(address string, reason drift.Reason) drift.Resource {
	return drift.Resource{Address: address, Status: drift.NotChecked, Reason: reason}
}

func added(path string, value any) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.Add, Actual: drift.ValueOf(value)}
}

func changed(path string, from, to any) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.NotEqual, Expected: drift.ValueOf(from), Actual: drift.ValueOf(to)}
}

func transient() *drift.Error {
	return &drift.Error{Kind: drift.ErrNetwork, Message: "504 Gateway Timeout", Transient: true}
}

func denied() *drift.Error { return drift.Errorf(drift.ErrPermission, "access denied") }

// scan runs a scan that must not fail as a whole.
func scan(t tester, scanner drift.Scanner, engines ...drift.Engine) *drift.Report {
	t.Helper()
	scanner.Engines = engines
	report, err := scanner.Scan(context.Background())
	if err != nil {
		t.Fatalf("Scan: %v", err)
	}
	return report
}

// reported returns a resource's record as it stands in a report.
func reported(t tester, showValues bool, r drift.Resource) drift.Resource {
	t.Helper()
	engine, _ := answering([]drift.Result{part("t", nil, r)})
	return scan(t, drift.Scanner{ShowValues: showValues}, engine).Results[0].Resources[0]
}

// outline puts a report in one line, such as "t(network) a=IN_SYNC; u b=DELETED".
func outline(report *drift.Report) string {
	var lines []string
	for _, result := range report.Results {
		line := result.Target.ID
		if result.Error != nil {
			line += "(" + string(result.Error.Kind) + ")"
		}
		for _, r := range result.Resources {
			line += fmt.Sprintf(" %s=%s%s", r.Address, r.Status, strings.TrimSuffix(":"+string(r.Reason), ":"))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func equal[T any](t tester, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func tree(t tester, text string) any {
	t.Helper()
	var node any
	if err := jsontree.Unmarshal([]byte(text), &node); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return node
}

func marshal(t tester, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatalf("Marshal: %v", err)
	}
	return string(data)
}

// renderings returns v under every fmt verb, in both slog formats and as JSON.
// It also prints v from an unexported field, where fmt calls no method.
func renderings(t tester, v any) string {
	t.Helper()
	var out strings.Builder
	for verb := range strings.FieldsSeq("%v %+v %#v %s %q %x %X %d %t %b %c %o %U %e %f %g %p %T %w %20.3s") {
		fmt.Fprintf(&out, verb+"\n", v)
		fmt.Fprintf(&out, verb+"\n", struct{ hidden any }{v})
	}
	slog.New(slog.NewTextHandler(&out, nil)).Info("scan", "v", v)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("scan", "v", v)
	return out.String() + marshal(t, v)
}

func noLeak(t tester, v any, secret string) {
	t.Helper()
	for line := range strings.Lines(renderings(t, v)) {
		if strings.Contains(line, secret) || strings.Contains(line, fmt.Sprintf("%x", secret)) {
			t.Fatalf("%q leaks in: %s", secret, line)
		}
	}
}
