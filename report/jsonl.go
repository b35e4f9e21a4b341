package report

import (
	"crypto/sha256"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// JSONLines writes a line for each result, and then a summary. To write the
// lines as targets finish, use a [Stream].
func JSONLines(w io.Writer, rep *drift.Report) error { return NewStream(w).Finish(rep) }

// A Stream writes JSON Lines during one scan. Its methods must not run at once.
//
// A result is marked provisional if a claim by a later target could suppress
// some of its drift. Finish writes those again, and any other that has changed,
// so the last line about a target always equals its result in the report.
type Stream struct {
	w       io.Writer
	written map[[sha256.Size]byte]bool
	// last yields the first error once all lines so far are written.
	last chan error
}

// NewStream returns a stream that has written nothing yet.
func NewStream(w io.Writer) *Stream {
	s := &Stream{w: w, written: map[[sha256.Size]byte]bool{}, last: make(chan error, 1)}
	s.last <- nil
	return s
}

type resultLine struct {
	Type        string        `json:"type"`
	Version     int           `json:"schema_version"`
	Provisional bool          `json:"provisional,omitempty"`
	Result      *drift.Result `json:"result"`
}

type summaryLine struct {
	Type        string               `json:"type"`
	Version     int                  `json:"schema_version"`
	StartedAt   time.Time            `json:"started_at"`
	FinishedAt  time.Time            `json:"finished_at"`
	Status      drift.Verdict        `json:"status"`
	Failed      bool                 `json:"failed"`
	Targets     int                  `json:"targets"`
	Resources   map[drift.Status]int `json:"resources"`
	Error       *drift.Error         `json:"error,omitempty"`
	RuleNotices []drift.RuleNotice   `json:"rule_notices,omitempty"`
}

// Event is a function for [drift.Scanner.Progress]. It does not wait for the
// writer, so a slow reader cannot hold up the scan. Finish returns its errors.
func (s *Stream) Event(e drift.Event) {
	if e.Kind != drift.Finished {
		return
	}
	for i, result := range e.Results {
		s.send(json.Marshal(resultLine{"result", drift.SchemaVersion, slices.ContainsFunc(result.Resources, mayBeClaimed), &e.Results[i]}))
	}
}

func mayBeClaimed(res drift.Resource) bool {
	return slices.ContainsFunc(res.Differences, func(d drift.Difference) bool { return d.Key != "" })
}

// Finish writes the results that are not yet final, and the summary.
func (s *Stream) Finish(rep *drift.Report) error {
	if rep == nil {
		return errNilReport
	}
	for i := range rep.Results {
		line, err := json.Marshal(resultLine{"result", drift.SchemaVersion, false, &rep.Results[i]})
		if !s.written[sha256.Sum256(line)] {
			s.send(line, err)
		}
	}
	s.send(json.Marshal(summaryLine{
		"summary", drift.SchemaVersion, rep.StartedAt, rep.FinishedAt, rep.Status(), rep.Failed(),
		len(rep.Results), byStatus(rep.Counts()), rep.Error, rep.RuleNotices,
	}))
	err := <-s.last
	s.last <- err
	return err
}

// send writes a line after those before it, unless one of them failed.
func (s *Stream) send(line []byte, err error) {
	if err == nil {
		s.written[sha256.Sum256(line)] = true
	}
	before, done := s.last, make(chan error, 1)
	s.last = done
	go func() {
		if earlier := <-before; earlier != nil {
			err = earlier
		} else if err == nil {
			_, err = s.w.Write(inertJSON(line))
		}
		done <- err
	}()
}

func byStatus(c drift.Counts) map[drift.Status]int {
	return map[drift.Status]int{drift.InSync: c.InSync, drift.Modified: c.Modified, drift.Deleted: c.Deleted, drift.NotChecked: c.NotChecked}
}
