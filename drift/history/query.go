package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sort"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/driftscan/driftscan/drift"
)

// At returns the findings as the last run that had ended by t left them, or, for
// the zero time, as they are now. If there was no such run, the error is [ErrNoRun].
func (h *History) At(ctx context.Context, t time.Time) (_ *Changes, err error) {
	defer h.locate(&err)
	current, _, err := h.load(ctx)
	switch {
	case err != nil:
		return nil, err
	case current.Runs == 0:
		return nil, ErrNoRun
	case t.IsZero() || !t.Before(current.Last.At):
		return current.changes(), nil
	}
	ids, err := h.runIDs(ctx)
	if err != nil {
		return nil, err
	}
	i := lastBy(ids, t)
	if i < 0 {
		first, _ := time.Parse(stampLayout, append(ids, stamp(current.Last.At))[0][:len(stampLayout)])
		return nil, fmt.Errorf("%w by %s: the earliest is of %s", ErrNoRun, formatTime(t), formatTime(first))
	}
	e, err := h.entry(ctx, ids[i])
	if err != nil {
		return nil, err
	}
	return &Changes{Run: e.Run.ID, At: e.Run.At, Targets: e.Targets}, nil
}

// RunsOptions adjusts [History.Runs]. The zero value lists every run.
type RunsOptions struct {
	// Until leaves out the runs that ended later.
	Until time.Time
	// Limit, if positive, is the most runs to return.
	Limit int
}

// Runs lists the runs, the latest first.
func (h *History) Runs(ctx context.Context, opts *RunsOptions) (_ []Run, err error) {
	defer h.locate(&err)
	if opts == nil {
		opts = &RunsOptions{}
	}
	current, _, err := h.load(ctx)
	if err != nil || current.Runs == 0 {
		return nil, err
	}
	ids, err := h.runIDs(ctx)
	if err != nil {
		return nil, err
	}
	if i, found := slices.BinarySearch(ids, current.Last.ID); !found {
		ids = slices.Insert(ids, i, current.Last.ID)
	}
	if !opts.Until.IsZero() {
		ids = ids[:lastBy(ids, opts.Until)+1]
	}
	if slices.Reverse(ids); opts.Limit > 0 {
		ids = ids[:min(len(ids), opts.Limit)]
	}
	runs := make([]Run, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, id := range ids {
		group.Go(func() (err error) {
			runs[i], err = h.run(ctx, current, id)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return runs, nil
}

// Report returns the report of a run, as it was stored.
func (h *History) Report(ctx context.Context, runID string) (_ *drift.Report, err error) {
	defer h.locate(&err)
	current, _, err := h.load(ctx)
	if err != nil {
		return nil, err
	}
	run, err := h.run(ctx, current, runID)
	if err != nil {
		return nil, err
	}
	var rep drift.Report
	if _, err := h.store.decode(ctx, run.Report, "schema_version", drift.SchemaVersion, &rep); err != nil {
		return nil, err
	}
	return &rep, nil
}

// run takes the last run from the head, since its entry may be yet to come.
func (h *History) run(ctx context.Context, current *head, id string) (Run, error) {
	if id != "" && id == current.Last.ID {
		return current.Last, nil
	}
	e, err := h.entry(ctx, id)
	return e.Run, err
}

func (h *History) entry(ctx context.Context, id string) (e entry, err error) {
	err = os.ErrNotExist
	if runIDShape.MatchString(id) {
		_, err = h.store.decode(ctx, objectKey(runsFolder, id), "format_version", FormatVersion, &e)
	}
	if errors.Is(err, os.ErrNotExist) {
		err = fmt.Errorf("%w under the id %q", ErrNoRun, id)
	}
	return e, err
}

// runIDs lists the entries, the oldest first.
func (h *History) runIDs(ctx context.Context) ([]string, error) {
	keys, err := h.store.list(ctx, runsFolder)
	var ids []string
	for _, key := range keys {
		if m := runKeyShape.FindStringSubmatch(key); m != nil {
			ids = append(ids, m[1])
		}
	}
	slices.Sort(ids)
	return ids, err
}

// lastBy returns the index of the last run that had ended by t, or -1.
func lastBy(ids []string, t time.Time) int {
	limit := stamp(t)
	return sort.Search(len(ids), func(i int) bool { return ids[i][:len(limit)] > limit }) - 1
}
