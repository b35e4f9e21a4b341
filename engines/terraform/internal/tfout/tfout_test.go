package tfout_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

func unscrubbed(text string) string { return text }

func TestFailureKinds(t *testing.T) {
	for _, test := range []struct {
		summary, detail string
		kind            drift.ErrorKind
		transient       bool
	}{
		{"reading VPC", "api error Throttling: Rate exceeded", drift.ErrThrottled, true},
		{"reading VPC", "StatusCode: 429", drift.ErrThrottled, true},
		{"reading VPC", "StatusCode: 504, Gateway Timeout", drift.ErrNetwork, true},
		{"reading VPC", "net/http: TLS handshake timeout", drift.ErrNetwork, true},
		{"reading VPC", "read: connection reset by peer", drift.ErrNetwork, true},
		{"Failed to install provider", "the download broke off", drift.ErrNetwork, true},
		{"Failed to install provider", "the package doesn't match any of the checksums", drift.ErrConfiguration, false},
		{"Failed to download module", "fatal: Authentication failed", drift.ErrCredentials, false},
		{"No valid credential sources found", "dial tcp: i/o timeout", drift.ErrCredentials, false},
		{"reading VPC", "StatusCode: 403, ExpiredToken", drift.ErrCredentials, false},
		{"reading VPC", "StatusCode: 403, UnauthorizedOperation", drift.ErrPermission, false},
		{"Plugin did not respond", "unexpected EOF", drift.ErrInternal, false},
		{"No value for required variable", `input variable "throttling"`, drift.ErrConfiguration, false},

		// Names and numbers that only look like a cause.
		{"Unsupported argument", `An argument named "throttling" is not expected here.`, drift.ErrConfiguration, false},
		{"Unsupported attribute", `This object has no argument named "forbidden".`, drift.ErrConfiguration, false},
		{"reading stage", "throttling_burst_limit is out of range", drift.ErrConfiguration, false},
		{"reading database", "Error 5001: bad query", drift.ErrConfiguration, false},
	} {
		err := tfout.Failure("plan", []tfout.Diagnostic{{Summary: test.summary, Detail: test.detail + " hunter2"}}, unscrubbed)
		if err.Kind != test.kind || err.Transient != test.transient || err.Hint == "" || strings.Contains(err.Message, "hunter2") {
			t.Errorf("%+v: got %#v, transient %v", test, err, err.Transient)
		}
	}
}

func TestFailureMessages(t *testing.T) {
	for want, diags := range map[string][]tfout.Diagnostic{
		"plan failed without saying why":          {{Severity: "warning", Summary: "Deprecated"}},
		"plan: a.a: Broken, and 1 more":           {{Summary: "Broken", Address: "a.b"}, {Summary: "Broken", Address: "a.a"}},
		"plan: a.b: Busy: SlowDown, and 1 more":   {{Summary: "Broken", Address: "a.a"}, {Summary: "Busy", Detail: "SlowDown", Address: "a.b"}},
		`plan: a.b["*"]: Bad *`:                   {{Summary: "Bad hunter2\nand its body", Address: `a.b["hunter2"]`}},
		"plan: " + strings.Repeat("é", 400) + "…": {{Summary: strings.Repeat("é", 500)}},
	} {
		if got := tfout.Failure("plan", diags, strings.NewReplacer("hunter2", "*").Replace).Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestParseText(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "init failed without saying why",
		"Failed to load state\nhunter2": "init: Failed to load state",
		"panic: hunter2\n\ngoroutine 1 [running]:":                                                     "init: the program crashed",
		"Warning: Old\n\nError: Bad\r\n\r\n  on a b.tf line 3, in x:\r\n   3: k = \"hunter2\"\r\n":     "init: Bad (a b.tf:3)",
		"\x1b[31m╷\n│ \x1b[1mError: \x1b[0mBad\n│\n│   on a.tf line 3:\n│ TLS handshake\n│ timeout\n╵": "init: Bad: TLS handshake timeout (a.tf:3)",
		"Error: Bad\n\n  on /t/driftscan-1/data/modules/m/a.tf line 1:\n":                              "init: Bad (.terraform/modules/m/a.tf:1)",
		"Error: Bad\n\n  on a.tf line 3, in module \"throttled\":\n   3: k = \"forbidden\"\n":          "init: Bad (a.tf:3)",
	} {
		if got := tfout.Failure("init", tfout.ParseText([]byte(text)), unscrubbed).Message; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestStreamSkipsWhatItDoesNotKnow(t *testing.T) {
	got := tfout.ParseStream([]byte(`not JSON
{"type":"future","hook":7}
{"type":"refresh_start","@message":"` + strings.Repeat("x", 1<<20) + `","hook":{"resource":{"addr":"a.b"}}}
{"type":"refresh_complete","hook":{"resource":{"addr":"a.b"}}}
{"type":"resource_drift","change":{"resource":{"addr":"a.b"},"action":"delete"}}
{"type":"resource_drift","change":{"resource":{"addr":"a.new"},"previous_resource":{"addr":"a.old"},"action":"move"}}
{"type":"change_summary"}
{"type":"refresh_complete","hook":{"resource":{"addr":"cut`))
	want := &tfout.Stream{
		Started: map[string]int{"a.b": 1}, Completed: map[string]int{"a.b": 1}, Summarised: true,
		Drift: map[string]string{"a.b": "delete"}, Moves: map[string]string{"a.old": "a.new"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParseState(t *testing.T) {
	state, err := tfout.ParseState([]byte(`{"version":4,"serial":9007199254740993,"resources":[
{"mode":"data","type":"a","name":"d","instances":[{}]},
{"module":"module.m[0]","mode":"managed","type":"a","name":"b","provider":"module.m.provider[\"h/n/t\"].alias","instances":[
 {"index_key":"k","status":"tainted","deposed":"00ff","attributes":{"n":1e400,"l":["x","y"]},
  "sensitive_attributes":[[{"type":"get_attr","value":"l"},{"type":"index","value":{"value":1,"type":"number"}}]]}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	want := []tfout.Object{{
		Address: `module.m[0].a.b["k"]`, Type: "a", Provider: "h/n/t", Managed: true, Tainted: true, Deposed: "00ff",
		Attributes: map[string]any{"n": json.Number("1e400"), "l": []any{"x", "y"}}, Sensitive: []any{"y"}, Marked: []string{"l"},
	}}
	if diff := cmp.Diff(want, state.Managed()); diff != "" || state.Serial != 1<<53+1 {
		t.Error(diff, state.Serial)
	}
}

func TestUnknownFormatsAreErrors(t *testing.T) {
	for _, text := range []string{`{"version":3,"format_version":"2.0"}`, `{"encrypted_data":"x"}`, `{"version":4`, "[]"} {
		_, stateErr := tfout.ParseState([]byte(text))
		_, planErr := tfout.ParsePlan([]byte(text))
		if !errors.Is(stateErr, tfout.ErrStateFormat) || planErr == nil {
			t.Errorf("%s: state %v, plan %v", text, stateErr, planErr)
		}
	}
}
