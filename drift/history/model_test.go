package history_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

// A model is the rules in their plainest form: what was last read stands until
// it is read again, or a healthy discovery shows that its target is gone.
type model map[place]fact

type place struct{ target, key string }

type fact struct {
	value string // "ignored", or what identifies an open finding
	since time.Time
	mode  drift.Mode
}

// draw makes a report, brings the model up to date, and returns the news.
func (m model) draw(t *rapid.T, n int) (*drift.Report, map[place]history.Status) {
	news := map[place]history.Status{}
	mode := rapid.SampledFrom([]drift.Mode{drift.ModeRefresh, drift.ModePlan}).Draw(t, "mode")
	set := func(p place, value string, end history.Status) {
		old, known := m[p]
		wasOpen := known && old.value != "ignored"
		switch {
		case value == "" && wasOpen:
			news[p] = end
		case value == "ignored" && wasOpen:
			news[p] = history.Ignored
		case value == "" || value == "ignored":
		case !wasOpen:
			news[p] = history.New
		case value != old.value:
			news[p] = history.Changed
		}
		if !known {
			old.since = hour(n)
		}
		if m[p] = (fact{value, old.since, mode}); value == "" {
			delete(m, p)
		}
	}
	healthy := rapid.Bool().Draw(t, "healthy")
	var results []drift.Result
	for _, id := range []string{"a", "b"} {
		fate := rapid.SampledFrom([]string{"read", "read", "read", "failed", "absent"}).Draw(t, id)
		if fate == "absent" {
			for p := range m {
				if p.target == id && healthy {
					set(p, "", history.Dropped)
				}
			}
			continue
		}
		result := target(id)
		result.Mode = mode
		for _, address := range []string{"x", "y"} {
			value := rapid.SampledFrom([]string{"", "22", "23", "ignored", "skipped"}).Draw(t, address)
			result.Resources = append(result.Resources, map[string]drift.Resource{
				"": clean(address), "22": drifted(address, 22), "23": drifted(address, 23),
				"ignored": ignored(address), "skipped": unread(address, drift.ReasonNotTargeted),
			}[value])
			if value != "skipped" {
				set(place{id, fmt.Sprintf("drift:%s:%s", mode, address)}, value, history.Resolved)
			}
		}
		if fate == "failed" {
			result.Error = drift.Errorf(drift.ErrRead, "run %d", n)
			set(place{id, "failure"}, "failed", "")
		} else if m[place{id, "failure"}].mode != drift.ModePlan || mode == drift.ModePlan {
			set(place{id, "failure"}, "", history.Resolved)
		}
		results = append(results, result)
	}
	rep := scanAt(n, results...)
	rep.Scope.Complete = healthy
	return rep, news
}

func (m model) open() map[place]time.Time {
	since := map[place]time.Time{}
	for p, f := range m {
		if f.value != "ignored" {
			since[p] = f.since
		}
	}
	return since
}

func TestFindingsFollowTheModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var ledger history.Ledger
		m := model{}
		for n := range rapid.IntRange(1, 30).Draw(t, "runs") {
			rep, wantNews := m.draw(t, n)
			news, since := map[place]history.Status{}, map[place]time.Time{}
			for _, target := range ledger.Record(rep).Targets {
				for _, f := range target.Findings {
					if f.News {
						news[place{target.Target.ID, f.Key}] = f.Status
					}
					if f.Status.Open() {
						since[place{target.Target.ID, f.Key}] = f.Since
					}
				}
			}
			if !maps.Equal(news, wantNews) || !maps.Equal(since, m.open()) {
				t.Fatalf("run %d: news %v, want %v; open %v, want %v", n, news, wantNews, since, m.open())
			}
		}
	})
}

// Whatever fails in between, a sink that has had a delivery knows just what is
// open, and has heard of every finding that had news.
func TestSinkFollowsTheModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var ledger history.Ledger
		m, believed, owed := model{}, map[place]time.Time{}, map[place]history.Status{}
		for n := range rapid.IntRange(1, 30).Draw(t, "runs") {
			rep, news := m.draw(t, n)
			maps.Copy(owed, news)
			ledger.Record(rep)
			ledger.Deliver(func(due []history.TargetChanges) int {
				sent := rapid.IntRange(0, len(due)).Draw(t, "targets that get through")
				for _, target := range due[:sent] {
					for _, f := range target.Findings {
						p := place{target.Target.ID, f.Key}
						if _, isOwed := owed[p]; isOwed != f.News {
							t.Fatalf("run %d: %v is news: %t", n, p, f.News)
						}
						if delete(owed, p); f.Status.Open() {
							believed[p] = f.Since
						} else {
							delete(believed, p)
						}
					}
				}
				if sent == len(due) && (len(owed) > 0 || !maps.Equal(believed, m.open())) {
					t.Fatalf("run %d: never sent %v; believes %v, want %v", n, owed, believed, m.open())
				}
				return sent
			})
		}
	})
}
