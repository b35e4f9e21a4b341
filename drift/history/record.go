package history

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/accents"
)

const (
	day        = 24 * time.Hour
	reportLead = time.Hour
)

// Record stores a report, redacted, and returns what it changed. In the same
// atomic step the news goes into the outbox of every sink: see [History.Deliver].
// A shard's report is refused: record the merge.
//
// If the changes are not nil, the run is recorded, and an error is only about
// what follows, such as deleting old runs.
func (h *History) Record(ctx context.Context, rep *drift.Report) (_ *Changes, err error) {
	defer h.locate(&err)
	if err := h.check(rep); err != nil {
		return nil, err
	}
	rep = rep.Withhold()
	data, err := json.Marshal(rep)
	if err != nil {
		return nil, err
	}
	// JSON is written to any depth and read only to a limit, and the head holds a
	// value some levels deeper than the report does.
	if !json.Valid(slices.Concat([]byte("[[[[[[[["), data, []byte("]]]]]]]]"))) {
		return nil, errors.New("a value in the report is nested too deeply to be read back")
	}
	// JSON replaces bytes that are not UTF-8. A name with one would be new in every
	// run, unless it is compared as it is stored.
	if bytes.Contains(data, []byte(`\ufffd`)) {
		rep = new(drift.Report)
		if err := json.Unmarshal(data, rep); err != nil {
			return nil, err
		}
	}
	var reportKey string
	var reportAt time.Time
	var mustPrune bool
	written, err := h.update(ctx, func(next *head) error {
		// The run before may have been killed between its commit and its entry.
		if err := h.archive(ctx, next); err != nil {
			return err
		}
		at := latest(rep.FinishedAt.UTC(), next.Last.At)
		// Retention goes by the stamp, which may be up to reportLead before the run's.
		if reportKey == "" || at.Sub(reportAt) > reportLead {
			reportKey, reportAt = objectKey(reportsFolder, stamp(at)+"-"+hash(data)), at
			if err := h.store.add(ctx, reportKey, data); err != nil {
				return err
			}
		}
		next.record(rep, at, reportKey)
		cutoff := at.Add(-h.opts.Retention).Truncate(day)
		if mustPrune = h.opts.Retention > 0 && cutoff.After(next.Pruned); mustPrune {
			next.Pruned = cutoff
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err = h.archive(ctx, written); err == nil && mustPrune {
		err = h.prune(ctx, written.Pruned)
	}
	return written.changes(), err
}

func (h *History) check(rep *drift.Report) error {
	switch {
	case rep == nil:
		return errors.New("there is no report to record")
	case rep.Scope != nil && rep.Scope.Shard.Count > 1:
		return errors.New("the report of one shard cannot be recorded: merge the shards, and record that")
	case rep.StartedAt.IsZero() || rep.FinishedAt.IsZero():
		return errors.New("the report does not say when it started and finished")
	case latest(rep.StartedAt, rep.FinishedAt).After(h.opts.Now().Add(time.Hour)):
		// Until that date, every other report would count as out of date.
		return fmt.Errorf("the report is dated %s, which is in the future: check the clock of the machine that made it",
			formatTime(latest(rep.StartedAt, rep.FinishedAt)))
	}
	return nil
}

func (h *head) record(rep *drift.Report, at time.Time, reportKey string) {
	h.Targets = fold(h.Targets, rep)
	h.Runs++
	h.Last = Run{
		ID: runID(at, h.Runs), At: at, StartedAt: rep.StartedAt.UTC(), FinishedAt: rep.FinishedAt.UTC(),
		Verdict: rep.Status(), Counts: countsOf(rep.Counts()), Report: reportKey,
	}
	for _, t := range h.Targets {
		for _, f := range t.Findings {
			h.Last.count(f)
		}
	}
	h.post()
}

func (r *Run) count(f Finding) {
	if f.lasts() {
		r.Open++
	}
	switch {
	case f.Status == New:
		r.New++
	case f.Status == Changed:
		r.Changed++
	case f.News:
		r.Ended++
	}
}

func (h *head) changes() *Changes {
	changes := &Changes{Run: h.Last.ID, At: h.Last.At, Targets: []TargetChanges{}}
	for _, t := range h.Targets {
		if len(t.Findings) > 0 {
			changes.Targets = append(changes.Targets, t.TargetChanges)
		}
	}
	return changes
}

// archive makes sure that the head's last run has its entry.
func (h *History) archive(ctx context.Context, current *head) error {
	if current.Runs == 0 {
		return nil
	}
	if !runIDShape.MatchString(current.Last.ID) {
		return damaged(headKey, errors.New("its last run has no id"))
	}
	data, err := json.Marshal(entry{FormatVersion, current.Last, current.changes().Targets})
	if err != nil {
		return err
	}
	return h.store.add(ctx, objectKey(runsFolder, current.Last.ID), data)
}

// FromReport returns the findings of a report without a history: all that are
// not ignored are New. Values are withheld as in a history, also if the scan
// had ShowValues.
func FromReport(rep *drift.Report) *Changes {
	if rep == nil {
		return &Changes{}
	}
	return (&head{Last: Run{At: rep.FinishedAt.UTC()}, Targets: fold(nil, rep.Withhold())}).changes()
}

// Forget drops the findings of the targets with this id, and what is known of
// their state. It is for a target that no scan will look for again, such as one
// whose path was taken out of the configuration. Past runs stay as they are.
func (h *History) Forget(ctx context.Context, id string) (err error) {
	defer h.locate(&err)
	_, err = h.update(ctx, func(next *head) error {
		if err := h.archive(ctx, next); err != nil {
			return err
		}
		next.Targets = aged(next.Targets)
		fits := func(t *tracked) bool {
			return id != "" && (accents.Same(t.Target.ID, id) || accents.Same(t.PartOf, id))
		}
		if !slices.ContainsFunc(next.Targets, fits) {
			return fmt.Errorf("it has no target %q", id)
		}
		for _, t := range next.Targets {
			if fits(t) {
				t.drop(Dropped, "The target was taken out of the history on request.")
			}
		}
		next.post()
		return nil
	})
	return err
}

// prune deletes the runs that no question about cutoff or later needs. The last
// run before cutoff is the answer until the next one, so it stays.
func (h *History) prune(ctx context.Context, cutoff time.Time) error {
	ids, err := h.runIDs(ctx)
	if err != nil {
		return err
	}
	oldest := lastBy(ids, cutoff)
	if oldest < 0 {
		return nil
	}
	kept, err := h.entry(ctx, ids[oldest])
	if err != nil {
		return err
	}
	// A report is stored before its run is, and so can bear an earlier stamp.
	for _, old := range []struct{ folder, before string }{
		{runsFolder, stamp(kept.Run.At)}, {reportsFolder, stamp(kept.Run.At.Add(-reportLead))},
	} {
		keys, err := h.store.list(ctx, old.folder)
		if err != nil {
			return err
		}
		for _, key := range keys {
			if m := ownKeyShape.FindStringSubmatch(key); m == nil || m[1] >= old.before {
				continue
			}
			if err := h.store.remove(ctx, key); err != nil {
				return fmt.Errorf("deleting old runs: %w", err)
			}
		}
	}
	return nil
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func countsOf(c drift.Counts) Counts { return Counts{c.InSync, c.Modified, c.Deleted, c.NotChecked} }

func formatTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
