//go:build unix

package report_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

const terminalColumns = 60

// onTerminal returns what write sent to a real terminal, with env, in the form
// NAME=VALUE, laid over that of an interactive shell.
func onTerminal(t *testing.T, env string, write func(io.Writer)) string {
	t.Helper()
	for _, setting := range []string{"TERM=xterm", "NO_COLOR=", "CI=", env} {
		if name, value, ok := strings.Cut(setting, "="); ok {
			t.Setenv(name, value)
		}
	}
	screen, terminal, err := pty.Open()
	must(t, err)
	defer screen.Close()
	must(t, pty.Setsize(terminal, &pty.Winsize{Rows: 24, Cols: terminalColumns}))
	go func() {
		defer terminal.Close()
		write(terminal)
	}()
	data, _ := io.ReadAll(screen) // Linux ends it with EIO.
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestTextOnATerminal(t *testing.T) {
	for env, opts := range map[string]report.Options{
		"":           {Color: report.ColorAlways, Width: terminalColumns},
		"NO_COLOR=1": {Color: report.ColorNever, Width: terminalColumns},
		"TERM=dumb":  {Color: report.ColorNever},
	} {
		got := onTerminal(t, env, func(w io.Writer) { _ = report.Text(w, sample(), nil) })
		if want := textOf(t, sample(), &opts); got != want {
			t.Errorf("with %q got\n%q, want\n%q", env, got, want)
		}
	}
}

func playProgress(w io.Writer, opts *report.ProgressOptions) {
	show, stop := report.Progress(w, opts)
	result := root("net\x1b[2J", resource("a.b", drift.Deleted))
	result.Error = drift.Errorf(drift.ErrRead, "failed")
	show(drift.Event{Kind: drift.Discovered, Target: drift.Target{Engine: "terraform"}, Total: 2})
	show(drift.Event{Kind: drift.Started, Target: result.Target, Total: 2})
	show(drift.Event{Kind: drift.Retrying, Target: result.Target, Total: 2, Error: drift.Errorf(drift.ErrNetwork, "504"), Wait: 2 * time.Second})
	show(drift.Event{Kind: drift.Started, Target: drift.Target{ID: strings.Repeat("x", 70)}, Total: 2})
	show(drift.Event{Kind: drift.Finished, Target: result.Target, Done: 1, Total: 2, Results: []drift.Result{result}, Elapsed: 3 * time.Second})
	stop()
	stop()
}

func TestPlainProgress(t *testing.T) {
	want := `[0/2] terraform: targets listed
[0/2] net\x1b[2J: started
[0/2] net\x1b[2J: network error, retrying in 2s
[0/2] ` + strings.Repeat("x", 70) + `: started
[1/2] net\x1b[2J: DRIFTED in 3s (error: read)
`
	var piped strings.Builder
	playProgress(&piped, nil)
	for name, got := range map[string]string{
		"a pipe": piped.String(),
		"CI":     onTerminal(t, "CI=true", func(w io.Writer) { playProgress(w, nil) }),
		"Plain":  onTerminal(t, "", func(w io.Writer) { playProgress(w, &report.ProgressOptions{Plain: true}) }),
	} {
		if got != want {
			t.Errorf("%s: got\n%swant\n%s", name, got, want)
		}
	}
}

func TestLiveProgress(t *testing.T) {
	frames := strings.Split(onTerminal(t, "", func(w io.Writer) { playProgress(w, nil) }), "\r\x1b[K")
	for _, frame := range frames {
		if len(frame) >= terminalColumns || strings.Contains(frame, "\x1b") || strings.Contains(frame, "\n") != strings.Contains(frame, "retrying") {
			t.Errorf("the frame %q cannot be erased", frame)
		}
	}
	end := frames[len(frames)-2:]
	if !strings.HasPrefix(end[0], "Scanned 1 of 2, 1 drifted, 1 failed") || strings.Contains(end[0], "net") || end[1] != "" {
		t.Errorf("the last frames are %q", end)
	}
}
