package drift

import (
	"sync"
	"time"
)

// EventKind says what an Event reports.
type EventKind string

// The kinds of event. Each target is Started at most once and Finished once.
const (
	Discovered EventKind = "discovered" // an engine has listed its targets, and Total has grown
	Started    EventKind = "started"
	Retrying   EventKind = "retrying" // an attempt failed, and another follows after Wait
	Finished   EventKind = "finished"
)

// An Event reports the progress of a scan. It holds no more than the report will.
type Event struct {
	Kind EventKind
	// Target has only its Engine set while that engine is listing targets.
	Target Target
	// Done and Total count the targets finished and found so far.
	Done, Total int
	// Results and Elapsed are set for Finished. The rules have been applied to the
	// results, but a claim by another target may yet suppress some of their drift.
	Results []Result
	Elapsed time.Duration
	// Error and Wait are set for Retrying.
	Error *Error
	Wait  time.Duration
}

// progress counts targets and delivers events one at a time.
type progress struct {
	mu          sync.Mutex
	deliver     func(Event)
	done, total int
	err         *Error // set if deliver panicked
}

// send delivers e. Its Done and Total say how much the counts grow.
func (p *progress) send(e Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.deliver == nil || p.err != nil {
		return
	}
	p.done += e.Done
	p.total += e.Total
	e.Done, e.Total = p.done, p.total
	// This is not the caller's goroutine, so the caller could not recover, and
	// a Go program that panics exits with 2, the code for drift.
	p.err = recovered("the progress callback", func() { p.deliver(e) })
}
