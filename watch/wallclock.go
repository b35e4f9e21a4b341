package watch

import (
	"time"

	"github.com/robfig/cron/v3"
)

// A wallClock is a schedule in a time zone. Given the zone itself, package cron
// would drop the nightly run when the clocks go forward, and make two when they go
// back. So it gets what the clock on the wall shows, as if that were UTC.
type wallClock struct {
	spec *cron.SpecSchedule
	zone *time.Location
	// setHours is false for a schedule that runs in every hour.
	setHours bool
}

// Next walks the periods in which the zone's offset stays the same.
func (c wallClock) Next(t time.Time) time.Time {
	for in, after := t.UTC(), t.UTC(); ; {
		start, end := in.In(c.zone).ZoneBounds()
		if !end.IsZero() && !end.After(in) { // as on the last day of a leap year
			end = in.Add(24 * time.Hour)
		}
		offset := c.offset(in)
		shown := after.Add(offset)
		if last := start.UTC().Add(-time.Second); c.setHours && !start.IsZero() && last.Add(c.offset(last)).After(shown) {
			shown = last.Add(c.offset(last)) // the clock has gone back, and shows these times again
		}
		due := c.spec.Next(shown)
		switch {
		case due.IsZero():
			return due
		case end.IsZero() || due.Add(-offset).Before(end):
			return due.Add(-offset)
		case c.setHours && due.Before(end.Add(c.offset(end))): // the clock jumps over it
			return end.UTC()
		}
		in, after = end.UTC(), end.UTC().Add(-time.Second)
	}
}

func (c wallClock) offset(t time.Time) time.Duration {
	_, seconds := t.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}
