package history

import (
	"maps"
	"slices"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// A sink that has asked for nothing for so long, and over so many runs, has been
// taken out of use. If it returns, it hears of what is open, as a new one does.
const (
	idleTime = 90 * day
	idleRuns = 100
)

// post puts the news into every outbox.
func (h *head) post() {
	maps.DeleteFunc(h.Sinks, func(_ string, s *sink) bool { return h.Last.At.Sub(s.At) > idleTime && h.Runs-s.Run > idleRuns })
	for _, s := range h.Sinks {
		for _, t := range h.Targets {
			for _, f := range t.Findings {
				if f.News {
					s.owe(t.Target, f, h.Revision)
				}
			}
		}
	}
}

// sink returns the named outbox. A new one starts with all that is open.
func (h *head) sink(name string) *sink {
	if s := h.Sinks[name]; s != nil {
		return s
	}
	s := &sink{Targets: map[string]*owed{}}
	for _, t := range h.Targets {
		for _, f := range t.Findings {
			if f.Status.Open() {
				f.Status = New
				s.owe(t.Target, f, h.Revision)
			}
		}
	}
	if h.Sinks == nil {
		h.Sinks = map[string]*sink{}
	}
	h.Sinks[name] = s
	return s
}

func (s *sink) owed(target drift.Target) *owed {
	key := targetKey(target)
	if s.Targets[key] == nil {
		s.Targets[key] = &owed{Pending: map[string]pending{}}
	}
	s.Targets[key].Target = target
	return s.Targets[key]
}

func (s *sink) owe(target drift.Target, f Finding, revision uint64) {
	o := s.owed(target)
	unheard := o.Pending[f.Key].Status == New
	next := pending{Revision: revision, Status: f.Status}
	if !f.lasts() {
		f.Missed = unheard && f.Kind != KindState
		next.Ended = &f
	} else if unheard {
		next.Status = New
	}
	o.Pending[f.Key] = next
}

// due returns what is to be sent now, and tidies the outbox. An open finding
// that the route does not want stays in it, in case the route is widened.
func (s *sink) due(h *head, opts DeliverOptions, now time.Time) []TargetChanges {
	current := map[string]TargetChanges{}
	for _, t := range h.Targets {
		if !t.Gone {
			current[targetKey(t.Target)] = t.TargetChanges
		}
		if t.HasOpen() {
			s.owed(t.Target)
		}
	}
	var due []TargetChanges
	for key, o := range s.Targets {
		t, exists := current[key]
		if !exists {
			t.ScannedAt = h.Last.At
		}
		hasOpen := t.HasOpen()
		t.Target, t.LastDelivery, t.Findings = o.Target, o.Delivered, o.wanted(t.Findings, opts.Wants)
		t.Reminder = !t.HasNews() && t.HasOpen() && opts.Remind > 0 && now.Sub(o.Delivered) >= opts.Remind
		if t.Reminder || t.HasNews() {
			due = append(due, t)
		} else if !hasOpen {
			delete(s.Targets, key)
		}
	}
	slices.SortFunc(due, func(a, b TargetChanges) int { return a.Target.Compare(b.Target) })
	return due
}

// wanted returns a target's open and ended findings as this sink is to see them.
func (o *owed) wanted(current []Finding, wants func(drift.Target, Finding) bool) []Finding {
	var findings []Finding
	for _, f := range current {
		if !f.lasts() {
			continue
		}
		p, isNews := o.Pending[f.Key]
		if f.Status, f.News = Ongoing, isNews; isNews {
			f.Status = p.Status
		}
		if wants == nil || wants(o.Target, f) {
			findings = append(findings, f)
		}
	}
	for key, p := range o.Pending {
		switch {
		case p.Ended == nil:
		case wants == nil || wants(o.Target, *p.Ended):
			findings = append(findings, *p.Ended)
		default:
			delete(o.Pending, key)
		}
	}
	sortFindings(findings)
	return findings
}

// delivered takes out what was sent from the head of that revision. News that
// came meanwhile stays.
func (s *sink) delivered(t drift.Target, keys []string, revision uint64, now time.Time) {
	o := s.owed(t)
	o.Delivered = now
	for _, key := range keys {
		if p := o.Pending[key]; p.Revision <= revision {
			delete(o.Pending, key)
		} else if p.Ended != nil {
			p.Ended.Missed = false
		}
	}
}
