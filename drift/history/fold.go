package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// A span is the time in which a scan read the cloud.
type span struct{ start, end time.Time }

// follows reports whether the scan began after the finding was last seen. A
// scan that overlaps that one may have read first, so it cannot end the finding.
func (s span) follows(f Finding) bool { return !s.start.Before(f.LastSeen) }

// fold brings the targets up to date with a report.
func fold(targets []*tracked, rep *drift.Report) []*tracked {
	when := span{rep.StartedAt.UTC(), rep.FinishedAt.UTC()}
	byKey := map[string]*tracked{}
	for _, t := range aged(targets) {
		byKey[targetKey(t.Target)] = t
	}
	results := slices.DeleteFunc(slices.Clone(rep.Results), func(r drift.Result) bool { return r.Inventory != nil })
	if rep.Error != nil {
		results = append(results, drift.Result{Target: drift.Target{ID: ScanID}, Error: rep.Error})
	}
	scanned := map[string]bool{}
	for _, result := range results {
		key := targetKey(result.Target)
		if byKey[key] == nil {
			byKey[key] = &tracked{}
		}
		// A report that comes after a wholly later one says nothing about today.
		if t := byKey[key]; !when.end.Before(t.ReadAt) {
			t.foundIn(rep.Scope, result)
			t.observe(result, when, !scanned[key])
		}
		scanned[key] = true
	}
	failedRoots := failedRootsOf(rep)
	for key, t := range byKey {
		if !scanned[key] && !when.start.Before(t.ScannedAt) {
			t.missingFrom(rep, failedRoots)
		}
		sortFindings(t.Findings)
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b *tracked) int { return a.Target.Compare(b.Target) })
}

// aged makes the last run's news old.
func aged(targets []*tracked) []*tracked {
	targets = slices.DeleteFunc(targets, func(t *tracked) bool { return t.Gone })
	for _, t := range targets {
		t.Findings = slices.DeleteFunc(t.Findings, func(f Finding) bool { return !f.lasts() && f.Status != Ignored })
		for i := range t.Findings {
			f := &t.Findings[i]
			if f.News = false; f.Status != Ignored {
				f.Status = Ongoing
			}
		}
	}
	return targets
}

// observe compares a result with the findings. A second result for one target
// in one report may add findings, and ends none.
func (t *tracked) observe(result drift.Result, when span, mayEnd bool) {
	if !when.end.Before(t.ScannedAt) {
		t.Target, t.Counts, t.ScannedAt = result.Target, countsOf(result.Counts()), when.end
		t.Plan = result.Plan
	}
	read := newReading(result)
	if read.whole {
		t.ReadAt = latest(t.ReadAt, when.start)
	}
	seen := findingsOf(result, when.end)
	events := t.checkState(result, when)
	for i, old := range t.Findings {
		now, isSeen := seen[old.Key]
		delete(seen, old.Key)
		switch {
		case isSeen && !when.end.Before(old.LastSeen) && !old.News:
			t.Findings[i] = old.seenAs(now, when)
		case !isSeen && mayEnd && when.follows(old):
			ended, vanished := read.end(old)
			t.Findings[i] = ended
			if vanished {
				events = append(events, vanishedFinding(old, result, when))
			}
		}
	}
	t.Findings = append(slices.AppendSeq(t.Findings, maps.Values(seen)), events...)
}

// seenAs returns what becomes of a finding that a scan has seen again.
func (f Finding) seenAs(now Finding, when span) Finding {
	worse := now.Severity.Rank() > f.Severity.Rank()
	if now.Since = f.Since; !worse {
		now.Severity = f.Severity
	}
	switch {
	case now.Status == Ignored && f.Status != Ignored && !when.follows(f):
		return f
	case now.Status == Ignored:
		now.News = f.Status != Ignored
	case f.Status == Ignored:
	case worse || now.identity() != f.identity():
		now.Status = Changed
	default:
		now.Status, now.News = Ongoing, false
	}
	return now
}

// identity differs when a finding has changed. A failure's message is no part
// of it, since that may hold a request's id.
func (f Finding) identity() string {
	switch {
	case f.Resource != nil:
		return f.Resource.Fingerprint
	case f.Error != nil:
		return string(f.Error.Kind)
	}
	return fmt.Sprint(f.Changes)
}

func (f Finding) ended(status Status, message string) Finding {
	f.News = f.Status.Open()
	f.Status, f.Message = status, message
	return f
}

// findingsOf returns a result's findings by key, as if nothing were known.
func findingsOf(result drift.Result, at time.Time) map[string]Finding {
	found := map[string]Finding{}
	add := func(f Finding, key ...string) {
		f.Key, f.News = strings.Join(append([]string{string(f.Kind)}, key...), ":"), f.Status == New
		f.Since, f.LastSeen, f.Mode, f.State = at, at, result.Mode, result.State
		found[f.Key] = f
	}
	mode := string(result.Mode)
	var unread []string
	for _, res := range result.Resources {
		res.Claims = nil
		switch {
		case res.Status.Drifted():
			add(Finding{Kind: KindDrift, Status: New, Severity: cmp.Or(res.Severity, drift.Medium), Resource: &res}, mode, res.Address)
		case res.Status == drift.InSync && slices.ContainsFunc(res.Suppressed, func(d drift.Difference) bool { return d.Ignored }):
			add(Finding{Kind: KindDrift, Status: Ignored, Severity: drift.Low, Resource: &res}, mode, res.Address)
		case res.Failed():
			unread = append(unread, res.Address)
		}
	}
	if others := result.OtherChanges(); others > 0 {
		add(Finding{
			Kind: KindPlan, Status: New, Severity: drift.Medium, Changes: others,
			Message: fmt.Sprintf("Other changes that an apply would make: %d.", others),
		}, mode)
	}
	if result.Failed() {
		err := cmp.Or(result.Error, drift.Errorf(drift.ErrRead, "%d resources could not be read", len(unread)))
		stored := drift.Error{Kind: err.Kind, Message: err.Message, Hint: err.Hint}
		add(Finding{Kind: KindFailure, Status: New, Severity: drift.High, Error: &stored, Unread: unread})
	}
	return found
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), strings.Compare(a.Key, b.Key))
	})
}
