package doctest_test

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/driftscan/driftscan/internal/testenv"
)

// An outcome says what a step must give, and what it takes for granted.
type outcome struct {
	// before is a script to run first, in the same shell.
	before string
	// swap holds pairs of a placeholder and what to put for it.
	swap []string
	// after prints what the step left behind. It is in the step's language.
	after string
	// want is a pattern for all output and alerts, in which a dot also matches a line's end.
	want string
	code int
	// stop sends SIGTERM once want has come.
	stop bool
}

func (o outcome) swapped(text string) string { return strings.NewReplacer(o.swap...).Replace(text) }

func (o outcome) check(t *testing.T, sh shell, out *transcript, script string) {
	t.Helper()
	out.reset()
	want, script := regexp.MustCompile("(?s)"+o.want), o.swapped(script)
	if o.stop {
		script = "exec " + script
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	defer func() {
		if t.Failed() || testing.Verbose() {
			t.Logf("%s\n%s", script, out)
		}
	}()
	cmd := sh.command(ctx, o.before+"\n"+script)
	cmd.Stdout, cmd.Stderr = out, out
	must(t, cmd.Start())
	if o.stop {
		testenv.Eventually(t, o.want, func() bool { return want.MatchString(out.String()) || !testenv.Alive(t, cmd.Process.Pid) })
		must(t, cmd.Process.Signal(syscall.SIGTERM))
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != o.code {
		t.Fatalf("got %v, want the exit code %d", err, o.code)
	}
	if o.after != "" {
		_, _ = out.Write([]byte(sh.run(t, o.after)))
	}
	if !want.MatchString(out.String()) {
		t.Fatalf("want %s", want)
	}
}

// A transcript holds what a step printed, and what its webhook heard.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (o *transcript) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, p...)
	return len(p), nil
}

func (o *transcript) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.text)
}

func (o *transcript) reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = nil
}
