package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/lists"
)

// maxNamed is how many items a list names before it counts the rest.
const maxNamed = 5

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func someOf(names []string) string { return lists.Some(names, maxNamed, ", ") }

func countsText(c drift.Counts) string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(c.Modified, "modified")
	add(c.Deleted, "deleted")
	add(c.InSync, "in sync")
	add(c.NotChecked, "not checked")
	return strings.Join(parts, ", ")
}

// targetCounts is what the heading of a target says about its records.
func targetCounts(result *drift.Result) string {
	if result.Inventory != nil {
		return inventoryCounts(result)
	}
	text := countsText(result.Counts())
	if result.Changes > 0 {
		text += ", " + plural(result.Changes, "planned change")
	} else if result.IgnoredChanges > 0 {
		text += ", " + plural(result.IgnoredChanges, "planned change") + " ignored"
	}
	if n := suppressedIn(*result); n > 0 {
		text += fmt.Sprintf(", %d suppressed", n)
	}
	return strings.TrimPrefix(text, ", ")
}

func suppressedIn(results ...drift.Result) int {
	n := 0
	for _, result := range results {
		for i := range result.Resources {
			n += len(result.Resources[i].Suppressed)
		}
	}
	return n
}

// Headline says in one sentence what a scan found, such as "3 resources drifted
// in 2 of 5 targets".
func Headline(rep *drift.Report) string {
	text := scanHeadline(withoutInventories(rep)) + inventoryHeadline(rep)
	if note := shardNote(rep); note != "" {
		text += "; " + note
	}
	return text
}

// shardNote keeps a shard's report from passing for that of the whole estate.
// For any other it is empty.
func shardNote(rep *drift.Report) string {
	if rep.Scope == nil || rep.Scope.Shard.Count < 2 {
		return ""
	}
	return "this is only shard " + rep.Scope.Shard.String() + ": merge all shards for the verdict"
}

func scanHeadline(rep *drift.Report) string {
	drifted, failed := 0, 0
	for _, result := range rep.Results {
		if c := result.Counts(); c.Modified+c.Deleted > 0 {
			drifted++
		}
		if result.Failed() {
			failed++
		}
	}
	counts, targets := rep.Counts(), plural(len(rep.Results), "target")
	var parts []string
	if drifted > 0 {
		parts = append(parts, fmt.Sprintf("%s drifted in %d of %s", plural(counts.Modified+counts.Deleted, "resource"), drifted, targets))
	}
	if n := rep.Changes(); n > 0 {
		parts = append(parts, plural(n, "planned change"))
	}
	if failed > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s could not be fully scanned", failed, targets))
	} else if rep.Error != nil {
		parts = append(parts, "the scan failed")
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, "; ")
	case counts.InSync == 0:
		return "nothing could be checked"
	case counts.NotChecked > 0:
		return fmt.Sprintf("no drift in %s; %d not checked", plural(counts.InSync, "resource"), counts.NotChecked)
	}
	return "no drift in " + plural(counts.InSync, "resource")
}

func closing(rep *drift.Report) string {
	rep = withoutInventories(rep)
	text := fmt.Sprintf("Scanned %s in %s", plural(len(rep.Results), "target"), rep.FinishedAt.Sub(rep.StartedAt))
	if counts := countsText(rep.Counts()); counts != "" {
		text += ": " + counts
	}
	if n := suppressedIn(rep.Results...); n > 0 {
		text += "; " + plural(n, "difference") + " suppressed"
	}
	return text + "."
}

// grouped splits items by key, in the order in which the keys first appear.
func grouped[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, ok := index[k]
		if !ok {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func errorText(err *drift.Error) string { return "[" + string(err.Kind) + "] " + err.Message }

func noticeText(n drift.RuleNotice) string {
	problem := string(n.Problem)
	switch n.Problem {
	case drift.RuleExpired:
		problem = "expired on " + n.Expires.Format(time.DateOnly)
	case drift.RuleUnused:
		problem = "matched nothing"
	case drift.RuleUnpinnable:
		problem = "cannot be pinned to a withheld value"
	}
	return n.Source + " " + problem + ": " + n.Match
}

func timeText(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05 UTC") }

func notesOf(r *drift.Resource) string { return strings.Join(r.Notes, "\x00") }

func reasonOf(r *drift.Resource) drift.Reason { return r.Reason }
