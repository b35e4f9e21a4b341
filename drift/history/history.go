// Package history keeps the report of every run, and says what is new,
// changed, ongoing, ignored and resolved since earlier runs.
//
// [History.Record] stores a report and returns the [Changes].
// [History.Deliver] hands each sink of alerts what it has yet to hear, and
// [History.At] says what was open at some time in the past.
package history

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/cenkalti/backoff/v5"
)

var (
	// ErrNewerFormat means that a later release has written to the history.
	ErrNewerFormat = errors.New("use a newer driftscan")
	// ErrNoRun means that the history holds no run that fits.
	ErrNoRun = errors.New("no run is recorded")
)

// Options adjusts [Open]. The zero value is the default.
type Options struct {
	// Retention is how far back [History.At] must be able to answer. Older runs
	// are deleted, once a day. Zero keeps them for ever. Open findings never expire.
	Retention time.Duration
	// MustExist makes Open fail with [ErrNoRun] where there is no history, and
	// create nothing.
	MustExist bool
	// Now gives the time for reminders, and for refusing a report that is
	// dated more than an hour ahead. The default is time.Now.
	Now func() time.Time
}

// A History is safe for use by several goroutines, processes and machines at once.
type History struct {
	store *store
	name  string
	opts  Options
	lease time.Duration
}

// userInfo finds a password that was put into a URL.
var userInfo = regexp.MustCompile(`://.*@`)

// Open opens the history in a folder or at s3://BUCKET/PREFIX, and fails if it
// cannot be read. The URL takes the query parameters of gocloud.dev/blob/s3blob,
// such as region and profile. The first Record creates the history.
func Open(ctx context.Context, location string, opts *Options) (_ *History, err error) {
	h := &History{name: userInfo.ReplaceAllString(location, "://"), lease: 30 * time.Second}
	defer h.locate(&err)
	if opts != nil {
		h.opts = *opts
	}
	if h.opts.Now == nil {
		h.opts.Now = time.Now
	}
	if h.opts.Retention < 0 {
		return nil, errors.New("the retention is negative")
	}
	if h.store, err = openStore(ctx, location, !h.opts.MustExist); h.opts.MustExist && errors.Is(err, os.ErrNotExist) {
		return nil, ErrNoRun
	} else if err != nil {
		return nil, err
	}
	current, _, err := h.load(ctx)
	if err == nil && h.opts.MustExist && current.Runs == 0 {
		err = ErrNoRun
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

// Close releases the history.
func (h *History) Close() error { return h.store.bucket.Close() }

func (h *History) locate(err *error) {
	if *err != nil {
		*err = fmt.Errorf("history %q: %w", h.name, *err)
	}
}

// load returns the head, which is empty before the first write, and its version.
func (h *History) load(ctx context.Context) (*head, string, error) {
	var current head
	version, err := h.store.decode(ctx, headKey, "format_version", FormatVersion, &current)
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return &current, version, err
}

// update changes the head atomically, and returns it as written. It calls
// change again, on a fresh head, whenever another writer came first.
func (h *History) update(ctx context.Context, change func(*head) error) (*head, error) {
	var next *head
	err := retry(ctx, func() error {
		current, version, err := h.load(ctx)
		if err != nil {
			return err
		}
		if next != nil && current.Writer == next.Writer {
			return nil // the answer was lost, and the SDK's retry met our own write
		}
		next = current
		next.FormatVersion, next.Writer = FormatVersion, rand.Text()
		next.Revision++
		if err := change(next); err != nil {
			return err
		}
		data, err := json.Marshal(next)
		if err != nil {
			return err
		}
		return h.store.put(ctx, headKey, data, version)
	})
	return next, err
}

// retry calls try until it meets no conflict.
func retry(ctx context.Context, try func() error) error {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.MaxInterval = 10*time.Millisecond, time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if err != nil && !errors.Is(err, errConflict) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(5*time.Minute))
	return err
}
