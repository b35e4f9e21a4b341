package report_test

import (
	"io"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

// What is accepted can be written in every format, and read again with the same verdict.
func FuzzReadJSON(f *testing.F) {
	f.Add(strings.Join(strings.Fields(readFile(f, storedReport)), " "))
	f.Add(reportWithValue(`{"a": [1, null]}`))
	f.Fuzz(func(t *testing.T, text string) {
		rep, err := report.ReadJSON(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, format := range report.Formats() {
			must(t, format.Write(io.Discard, rep.Withhold(), nil))
		}
		again, err := report.ReadJSON(strings.NewReader(jsonOf(t, rep)))
		must(t, err)
		if got, want := again.ExitCode(nil), rep.ExitCode(nil); got != want {
			t.Errorf("the exit code went from %d to %d", want, got)
		}
	})
}

func reportWithValue(value string) string {
	return `{"schema_version":1,"status":"DRIFTED","results":[{"target":{"id":"a"},"status":"DRIFTED","resources":[` +
		`{"address":"a.b","status":"MODIFIED","differences":[{"path":"p","kind":"ADD","actual":` + value + `}]}]}]}`
}

func TestReadJSONRefusesDeepNesting(t *testing.T) {
	t.Parallel()
	deep := reportWithValue(strings.Repeat("[", 1_000_000) + strings.Repeat("]", 1_000_000))
	if _, err := report.ReadJSON(strings.NewReader(deep)); err == nil || !strings.Contains(err.Error(), "exceeded max depth") {
		t.Errorf("got %v, want an error about the depth", err)
	}
}
