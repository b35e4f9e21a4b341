package history

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Period runs from From to To, both included. It is a moment if they are equal.
type Period struct{ From, To time.Time }

var (
	agoShape    = regexp.MustCompile(`^(\d{1,4}|an?) ?(m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?$`)
	ordinal     = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
	filler      = regexp.MustCompile(`,|\b(?:at|of|on|the|utc|gmt)\b`)
	dateLayouts = []string{"2006-1-2", "2006/1/2", "20060102", "2.1.2006", "2 January 2006", "2 Jan 2006", "2-Jan-2006", "January 2 2006", "Jan 2 2006",
		"2 January", "2 Jan", "January 2", "Jan 2"}
	clockLayouts = []string{"15:04", "15:04:05", "15:04Z07:00", "15:04:05Z07:00", "15:04 Z07:00", "15:04:05 Z07:00", "15:04:05 -0700", "3PM", "3 PM", "3:04PM", "3:04 PM"}
)

// ParsePeriod reads a day or a moment as people type it: 2027-08-13,
// "13 August", "Aug 13th, 2027 14:00", 2027-08-13T14:00:00+02:00, yesterday,
// "3 days ago", or the id of a run. Without an offset the time is UTC, and
// without a year it is the latest such day. 03/04/2027 is refused as ambiguous.
func ParsePeriod(text string, now time.Time) (Period, error) {
	now = now.UTC()
	words := filler.ReplaceAllString(ordinal.ReplaceAllString(strings.ToLower(text), "$1"), " ")
	words = strings.Join(strings.Fields(words), " ")
	switch m := agoShape.FindStringSubmatch(words); {
	case words == "now":
		return Period{now, now}, nil
	case m != nil:
		n, err := strconv.Atoi(m[1])
		if err != nil {
			n = 1
		}
		unit := map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}[m[2][0]]
		t := now.Add(-time.Duration(n) * unit)
		if unit >= day {
			return dayOf(t), nil
		}
		return Period{t, t}, nil
	}
	words = strings.ToUpper(strings.NewReplacer("today", now.Format(time.DateOnly), "yesterday", now.Add(-day).Format(time.DateOnly)).Replace(words))
	if runIDShape.MatchString(words) {
		words = words[:len(stampLayout)]
	}
	if t, err := time.Parse(stampLayout, words); err == nil {
		return Period{t, t}, nil
	}
	for _, date := range dateLayouts {
		if t, ok := parseIn(date, words, now); ok {
			return dayOf(t), nil
		}
		for _, clock := range clockLayouts {
			for _, between := range []string{" ", "T"} {
				if t, ok := parseIn(date+between+clock, words, now); ok {
					return Period{t, t}, nil
				}
			}
		}
	}
	return Period{}, fmt.Errorf(`%q is not a date that can be read in one way: write 2027-08-13, "13 August 14:00", yesterday or "3 days ago"`, text)
}

func parseIn(layout, text string, now time.Time) (time.Time, bool) {
	if strings.Contains(layout, "2006") {
		t, err := time.Parse(layout, text)
		return t.UTC(), err == nil
	}
	for year := now.Year(); year >= now.Year()-8; year-- { // 29 February
		if t, err := time.Parse("2006 "+layout, fmt.Sprint(year, " ", text)); err == nil && !t.Truncate(day).After(now) {
			return t.UTC(), true
		}
	}
	return time.Time{}, false
}

func dayOf(t time.Time) Period {
	from := t.Truncate(day)
	return Period{from, from.Add(day - time.Nanosecond)}
}

// During is like [History.At] for the end of a period, and adds the findings
// that ended within it. So a day's answer has drift that was gone by the evening.
func (h *History) During(ctx context.Context, p Period) (_ *Changes, err error) {
	changes, err := h.At(ctx, p.To)
	if err != nil || !p.From.Before(p.To) {
		return changes, err
	}
	defer h.locate(&err)
	ids, err := h.runIDs(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Backward(ids) {
		if id >= changes.Run || id < stamp(p.From) {
			continue
		}
		e, err := h.entry(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, t := range e.Targets {
			changes.addEnded(t)
		}
	}
	return changes, nil
}

func (c *Changes) addEnded(earlier TargetChanges) {
	ended := slices.DeleteFunc(earlier.Findings, func(f Finding) bool { return f.lasts() || !f.News || f.Status == Ignored })
	if len(ended) == 0 {
		return
	}
	i, found := slices.BinarySearchFunc(c.Targets, earlier, func(a, b TargetChanges) int { return a.Target.Compare(b.Target) })
	if !found {
		earlier.Findings = nil
		c.Targets = slices.Insert(c.Targets, i, earlier)
	}
	c.Targets[i].Findings = append(c.Targets[i].Findings, ended...)
	sortFindings(c.Targets[i].Findings)
}
