package report

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// ProgressOptions adjusts [Progress]. Nil means the defaults.
type ProgressOptions struct {
	// Plain asks for plain lines on a terminal too, as when logs go there.
	Plain bool
}

// Progress returns a function for [drift.Scanner.Progress]. On a terminal it
// redraws one line; elsewhere, or when CI is set, it writes a line per event.
//
// Call stop before writing the report: it erases the line. It may be called
// again. Progress is not worth failing a scan for, so write errors are dropped.
func Progress(w io.Writer, opts *ProgressOptions) (show func(drift.Event), stop func()) {
	_, isTerminal := terminalWidth(w)
	if !isTerminal || os.Getenv("CI") != "" || opts != nil && opts.Plain {
		return func(e drift.Event) { fmt.Fprintf(w, "[%d/%d] %s\n", e.Done, e.Total, safetext.Escaped(eventText(e))) }, func() {}
	}
	line := &statusLine{w: w, start: time.Now()}
	line.tick()
	return line.show, line.stop
}

func eventText(e drift.Event) string {
	name := targetName(e.Target)
	switch e.Kind {
	case drift.Discovered:
		return name + ": targets listed"
	case drift.Retrying:
		cause := drift.ErrInternal
		if e.Error != nil {
			cause = e.Error.Kind
		}
		return fmt.Sprintf("%s: %s error, retrying in %s", name, cause, e.Wait.Round(100*time.Millisecond))
	case drift.Finished:
		rep := drift.Report{Results: e.Results}
		text := fmt.Sprintf("%s: %s in %s", name, rep.Status(), e.Elapsed.Round(100*time.Millisecond))
		if i := slices.IndexFunc(e.Results, func(r drift.Result) bool { return r.Error != nil }); i >= 0 {
			text += fmt.Sprintf(" (error: %s)", e.Results[i].Error.Kind)
		}
		return text
	}
	return name + ": " + string(e.Kind)
}

const eraseLine = "\r\x1b[K"

// A statusLine is progress on a terminal.
type statusLine struct {
	w     io.Writer
	start time.Time

	mu                           sync.Mutex
	timer                        *time.Timer
	stopped                      bool
	done, total, drifted, failed int
	running                      []drift.Target
}

func (l *statusLine) show(e drift.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped {
		return
	}
	l.done, l.total = e.Done, e.Total
	switch e.Kind {
	case drift.Started:
		l.running = append(l.running, e.Target)
	case drift.Retrying:
		fmt.Fprintln(l.w, eraseLine+safetext.Escaped(eventText(e)))
	case drift.Finished:
		l.running = slices.DeleteFunc(l.running, func(t drift.Target) bool { return t.Engine == e.Target.Engine && t.ID == e.Target.ID })
		rep := drift.Report{Results: e.Results}
		if rep.Status() == drift.VerdictDrifted {
			l.drifted++
		}
		if rep.Failed() {
			l.failed++
		}
	}
	l.draw()
}

// tick keeps the clock moving, since one target can take minutes.
func (l *statusLine) tick() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.stopped {
		l.draw()
		l.timer = time.AfterFunc(time.Second, l.tick)
	}
}

func (l *statusLine) draw() {
	text := "Looking for targets"
	if l.total > 0 {
		text = fmt.Sprintf("Scanned %d of %d", l.done, l.total)
	}
	if l.drifted > 0 {
		text += fmt.Sprintf(", %d drifted", l.drifted)
	}
	if l.failed > 0 {
		text += fmt.Sprintf(", %d failed", l.failed)
	}
	names := make([]string, len(l.running))
	for i, target := range l.running {
		names[i] = targetName(target)
	}
	text = safetext.Escaped(fmt.Sprintf("%s  %s  %s", text, time.Since(l.start).Round(time.Second), strings.Join(names, ", ")))
	// A line that wrapped could not be erased, and Ctrl-C echoes two columns.
	if width, _ := terminalWidth(l.w); safetext.Columns(text) > width-3 {
		text = text[:safetext.Fit(text, width-6)] + "..."
	}
	fmt.Fprint(l.w, eraseLine+text)
}

func (l *statusLine) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.stopped {
		l.stopped = true
		l.timer.Stop()
		fmt.Fprint(l.w, eraseLine)
	}
}
