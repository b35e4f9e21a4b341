package tfout_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

func asItIs(text string) string { return text }

// A line of anything else, such as a provider's, costs no message after it.
func FuzzParseStream(f *testing.F) {
	f.Add(`{"type":"diagnostic","diagnostic":{"severity":"error","summary":"a","range":{"filename":"b","start":{"line":1}}}}`)
	f.Add(`{"type":"resource_drift","change":{"resource":{"addr":"a.b"},"previous_resource":{"addr":"a.c"},"action":"move"}}` + "\n{")
	f.Fuzz(func(t *testing.T, text string) {
		s := tfout.ParseStream([]byte(text + "\n" + `{"type":"resource_drift","change":{"resource":{"addr":"a.b"},"action":"delete"}}`))
		if s.Drift["a.b"] != "delete" {
			t.Errorf("the last message was lost: %v", s.Drift)
		}
		if tfout.Failure("plan", s.Diagnostics, asItIs).Message == "" {
			t.Error("the failure has no message")
		}
	})
}

func FuzzParseText(f *testing.F) {
	f.Add("\x1b[31m╷\n│ Error: No value\n│\n│   on main.tf line 3:\n│    3: a = 1\n│ input variable \"a\"\n╵\nWarning: b")
	f.Add("panic: a\n\ngoroutine 1")
	f.Fuzz(func(t *testing.T, text string) {
		diags := tfout.ParseText([]byte(text + "\nError: last"))
		if len(tfout.Errors(diags)) == 0 {
			t.Error("the last error was lost")
		}
		for _, d := range diags {
			if line := d.Describe(asItIs); strings.Contains(line, "\n") {
				t.Errorf("%q is more than a line", line)
			}
		}
	})
}
