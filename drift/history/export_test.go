package history

import (
	"time"

	"github.com/driftscan/driftscan/drift"
)

// SetLease shortens the time for which a killed run blocks a sink.
func (h *History) SetLease(d time.Duration) { h.lease = d }

// A Ledger is the state machine without a store.
type Ledger struct{ head head }

// Deliver is History.Deliver in memory. The first targets, as many as send
// returns, count as sent.
func (l *Ledger) Deliver(send func([]TargetChanges) int) {
	t := &turn{h: &History{opts: Options{Now: time.Now}}, sink: "sink"}
	l.head.Revision++
	_ = t.claim(&l.head, DeliverOptions{})
	for _, news := range t.news[:send(t.delivery.Targets)] {
		l.head.sink(t.sink).delivered(news.target, news.keys, t.revision, time.Now())
	}
}

// Record is History.Record in memory.
func (l *Ledger) Record(rep *drift.Report) *Changes {
	l.head.Revision++
	l.head.record(rep, latest(rep.FinishedAt, l.head.Last.At), "")
	return l.head.changes()
}
