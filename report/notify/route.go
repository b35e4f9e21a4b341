package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/report/notify/internal/transmit"
)

// A Topic is what a route hears about. The zero value is both.
type Topic string

// The topics.
const (
	Drift    Topic = "drift"    // drift, planned changes and states that cannot be trusted
	Failures Topic = "failures" // the detector failed, or works again
)

// A Route says which findings go to a sink.
type Route struct {
	// Name is printed in errors. A history remembers under it what the route has heard.
	Name string
	Sink Sink
	// Only limits the route to one topic.
	Only Topic
	// Severity is the least that the route hears of. Failures are high.
	Severity drift.Severity
	// Selector chooses targets. A failure that has no labels, such as that of the
	// whole scan, passes any selector: it may be hiding the chosen targets.
	Selector drift.Selector
	// Remind repeats what is still open after this long without news. It needs a history.
	Remind time.Duration
	// Contact replaces the Notifier's, field by field.
	Contact Contact
}

// A Contact tells the reader of an alert where to turn.
type Contact struct {
	RunbookURL string `json:"runbook_url,omitempty"`
	OnCall     string `json:"on_call,omitempty"`
	ReportURL  string `json:"report_url,omitempty"`
}

// The longest that a contact's fields may be, so that they always fit into an alert.
const maxURL, maxOnCall = 500, 200

func (c Contact) or(other Contact) Contact {
	return Contact{cmp.Or(c.RunbookURL, other.RunbookURL), cmp.Or(c.OnCall, other.OnCall), cmp.Or(c.ReportURL, other.ReportURL)}
}

func (c Contact) validate() error {
	switch {
	case c.RunbookURL != "" && !isLink(c.RunbookURL):
		return fmt.Errorf("the runbook is not an http or https URL of at most %d bytes", maxURL)
	case c.ReportURL != "" && !isLink(c.ReportURL):
		return fmt.Errorf("the report link is not an http or https URL of at most %d bytes", maxURL)
	case len(c.OnCall) > maxOnCall:
		return fmt.Errorf("the on-call is longer than %d bytes", maxOnCall)
	}
	return nil
}

func isLink(text string) bool {
	_, ok := transmit.ParseURL(text)
	return ok && len(text) <= maxURL
}

func (r Route) validate() error {
	switch {
	case r.Name == "":
		return errors.New("it has no name")
	case r.Sink == nil:
		return errors.New("it has no sink")
	case r.Only != "" && r.Only != Drift && r.Only != Failures:
		return fmt.Errorf("the topic %q is neither drift nor failures", r.Only)
	case r.Severity != "" && r.Severity.Rank() == 0:
		return fmt.Errorf("the severity %q is not one of low, medium and high", r.Severity)
	case r.Remind < 0:
		return errors.New("the time between reminders is negative")
	}
	return nil
}

func (r Route) wants(t drift.Target, f history.Finding) bool {
	if f.Kind == history.KindFailure {
		return r.Only != Drift && (len(t.Labels) == 0 || r.Selector.Matches(t.Labels))
	}
	return r.Only != Failures && cmp.Or(f.Severity, drift.Medium).Rank() >= r.Severity.Rank() && r.Selector.Matches(t.Labels)
}

// alerts returns one alert for each target with something to tell, the worst first.
func (r Route) alerts(targets []history.TargetChanges) (alerts []Alert) {
	for _, t := range targets {
		t.Findings = slices.DeleteFunc(slices.Clone(t.Findings), func(f history.Finding) bool {
			return !r.wants(t.Target, f) || !f.News && !f.Status.Open()
		})
		if len(t.Findings) > 0 {
			alerts = append(alerts, r.alert(t))
		}
	}
	urgency := func(a Alert) int {
		if !a.Open() {
			return 0
		}
		return a.Severity.Rank()
	}
	slices.SortStableFunc(alerts, func(a, b Alert) int { return urgency(b) - urgency(a) })
	return alerts
}

func (r Route) send(ctx context.Context, alerts []Alert, sent func(Alert)) error {
	if len(alerts) == 0 {
		return nil
	}
	var arrived atomic.Int64
	err := r.Sink.Send(ctx, alerts, func(a Alert) {
		arrived.Add(1)
		sent(a)
	})
	if err != nil {
		return fmt.Errorf("%d of %d not delivered: %w", len(alerts)-int(arrived.Load()), len(alerts), err)
	}
	return nil
}

// clear returns an alert for each target of which the report proves that the
// route has nothing to hear.
func (r Route) clear(rep *drift.Report, alerts []Alert) (cleared []Alert) {
	alerted := map[[2]string]bool{}
	for _, a := range alerts {
		alerted[[2]string{a.Target.Engine, a.Target.ID}] = true
	}
	if rep.Error == nil {
		cleared = append(cleared, r.alert(history.TargetChanges{Target: drift.Target{ID: history.ScanID}, ScannedAt: rep.FinishedAt}))
	}
	skipped := func(res drift.Resource) bool { return res.Reason == drift.ReasonNotTargeted }
	for _, result := range rep.Results {
		if alerted[[2]string{result.Target.Engine, result.Target.ID}] || result.Failed() ||
			result.Status() == drift.VerdictNotChecked || slices.ContainsFunc(result.Resources, skipped) {
			continue
		}
		a := r.alert(history.TargetChanges{Target: result.Target, Counts: history.Counts(result.Counts()), ScannedAt: rep.FinishedAt})
		a.Mode = result.Mode
		cleared = append(cleared, a)
	}
	return cleared
}
