package watch

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// A Status says how a schedule has fared since the Watcher started. A cycle
// succeeds if neither its scan nor its job fails anywhere, whatever drift it finds.
type Status struct {
	Name    string `json:"name"`
	Running bool   `json:"running"`
	// Failing is set if the last cycle failed.
	Failing bool `json:"failing"`
	// LastSuccess is when the last successful cycle ended.
	LastSuccess time.Time `json:"last_success,omitzero"`
	// Next is when the schedule is due, before jitter.
	Next time.Time `json:"next,omitzero"`
	// Cycles counts those that have ended, and Failures those of them that failed.
	Cycles   int `json:"cycles"`
	Failures int `json:"failures"`
	// Missed counts the times that were left out because a cycle was still running.
	Missed int `json:"missed"`
}

func (s *Status) finish(failed bool) {
	s.Running, s.Failing = false, failed
	if s.Cycles++; failed {
		s.Failures++
	} else {
		s.LastSuccess = time.Now().UTC().Truncate(time.Second)
	}
}

// Status returns that of each schedule, in the order in which they were given.
func (w *Watcher) Status() []Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := make([]Status, len(w.schedules))
	for i, s := range w.schedules {
		all[i] = s.status
	}
	return all
}

// estate returns the newest result of every target, or nil before the first scan.
func (w *Watcher) estate() *drift.Report {
	w.mu.Lock()
	defer w.mu.Unlock()
	rep := w.targets.report()
	for _, s := range w.schedules {
		if rep != nil {
			rep.Error = cmp.Or(rep.Error, s.failure)
		}
	}
	return rep
}

var scheduleMetrics = []struct {
	name, kind, help string
	value            func(Status) int64
}{
	{"last_success_timestamp_seconds", "gauge", "When the last successful cycle ended, or 0.", func(s Status) int64 { return max(0, s.LastSuccess.Unix()) }},
	{"next_timestamp_seconds", "gauge", "When the schedule is due.", func(s Status) int64 { return max(0, s.Next.Unix()) }},
	{"running", "gauge", "1 during a cycle.", func(s Status) int64 { return oneIf(s.Running) }},
	{"failing", "gauge", "1 if the last cycle failed.", func(s Status) int64 { return oneIf(s.Failing) }},
	{"cycles_total", "counter", "Cycles that have ended.", func(s Status) int64 { return int64(s.Cycles) }},
	{"failures_total", "counter", "Cycles that have failed.", func(s Status) int64 { return int64(s.Failures) }},
	{"missed_total", "counter", "Cycles left out because the last was still running.", func(s Status) int64 { return int64(s.Missed) }},
}

func oneIf(isSet bool) int64 {
	if isSet {
		return 1
	}
	return 0
}

// writeMetrics drops errors: they mean that the client has gone.
func (w *Watcher) writeMetrics(out io.Writer) {
	all := w.Status()
	for _, m := range scheduleMetrics {
		name := "driftscan_watch_" + m.name
		fmt.Fprintf(out, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, m.help, m.kind)
		for _, s := range all {
			// Names are printable, so Go quotes them as Prometheus does.
			fmt.Fprintf(out, "%s{schedule=%q} %d\n", name, s.Name, m.value(s))
		}
	}
	if rep := w.estate(); rep != nil {
		_ = report.Prometheus(out, rep)
	}
}
