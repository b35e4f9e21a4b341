package canary

import (
	"context"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/internal/lists"
	"github.com/driftscan/driftscan/report/notify"
)

// A witness notes the routes that deliver the canary's finding.
type witness struct {
	value string // of the tag

	mu        sync.Mutex
	delivered []string
}

// watched returns a copy of f whose sinks tell the witness what they deliver.
func watched(f *notify.FollowUp) (*notify.FollowUp, *witness) {
	w, watched := &witness{}, &notify.FollowUp{}
	if f != nil {
		watched.History, watched.Retention, watched.Notifier = f.History, f.Retention, f.Notifier
	}
	watched.Routes = slices.Clone(watched.Routes)
	for i, route := range watched.Routes {
		if tracker, ok := route.Sink.(notify.Tracker); ok {
			watched.Routes[i].Sink = watchedTracker{tracker, watchedSink{route, w}}
		} else if route.Sink != nil {
			watched.Routes[i].Sink = watchedSink{route, w}
		}
	}
	return watched, w
}

func (w *witness) routes() []string { return lists.Distinct(w.delivered) }

type watchedSink struct {
	route   notify.Route
	witness *witness
}

func (s watchedSink) Send(ctx context.Context, alerts []notify.Alert, sent func(notify.Alert)) error {
	return s.route.Sink.Send(ctx, alerts, func(alert notify.Alert) {
		sent(alert)
		if slices.ContainsFunc(alert.Findings, func(f notify.Finding) bool {
			return f.Resource != nil && slices.ContainsFunc(f.Resource.Differences, holds(s.witness.value))
		}) {
			s.witness.mu.Lock()
			defer s.witness.mu.Unlock()
			s.witness.delivered = append(s.witness.delivered, s.route.Name)
		}
	})
}

type watchedTracker struct {
	notify.Tracker
	sink watchedSink
}

func (t watchedTracker) Send(ctx context.Context, alerts []notify.Alert, sent func(notify.Alert)) error {
	return t.sink.Send(ctx, alerts, sent)
}
