package history

import (
	"time"

	"github.com/driftscan/driftscan/drift"
)

// SetLease shortens the time for which a killed run blocks a sink.
func (h *History) SetLease(d time.Duration) { h.lease = d }

// A Ledger is the state machine without a store.
type Ledger struct{ head head }

// Record is History.Record in memory.
func (l *Ledger) Record(rep *drift.Report) *Changes {
	l.head.record(rep, latest(rep.FinishedAt, l.head.Last.At), "")
	return l.head.changes()
}
