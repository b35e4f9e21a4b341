package watch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	_ "github.com/driftscan/driftscan/internal/seeded"
	"github.com/driftscan/driftscan/watch"
)

func TestNext(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, cron, zone, from, want string }{
		{"UTC by default", "0 2 * * *", "", "2027-01-04 12:00", "01-05 02:00, 01-06 02:00"},
		{"business hours", "0 9-17 * * MON-FRI", "Asia/Kolkata", "2027-01-08 11:00", "01-08 11:30, 01-11 03:30"},
		{"a skipped time", "30 2 * * *", "Europe/Berlin", "2027-03-27 00:00", "03-27 01:30, 03-28 01:00, 03-29 00:30"},
		{"skipped times run once", "0,30 2,3 * * *", "Europe/Berlin", "2027-03-28 00:00", "03-28 01:00, 03-28 01:30, 03-29 00:00"},
		{"a repeated time", "30 2 * * *", "Europe/Berlin", "2027-10-30 00:00", "10-30 00:30, 10-31 00:30, 11-01 01:30"},
		{"from within the repeat", "30 2 * * *", "Europe/Berlin", "2027-10-31 01:10", "11-01 01:30"},
		{"hourly, going forward", "30 * * * *", "Europe/Berlin", "2027-03-28 00:00", "03-28 00:30, 03-28 01:30, 03-28 02:30"},
		{"hourly, going back", "@hourly", "Europe/Berlin", "2027-10-30 23:30", "10-31 00:00, 10-31 01:00, 10-31 02:00"},
		{"a skipped midnight", "@daily", "America/Havana", "2027-03-13 12:00", "03-14 05:00, 03-15 04:00"},
		{"the end of a leap year", "0 12 * * *", "Europe/Berlin", "2040-12-30 12:00", "12-31 11:00, 01-01 11:00"},
		{"Sunday as 7", "0 0 * * 7", "", "2027-01-04 12:00", "01-10 00:00, 01-17 00:00"},
		{"a range to Sunday", " 0  0 * *\tSAT-SUN ", "", "2027-01-04 12:00", "01-09 00:00, 01-10 00:00, 01-16 00:00"},
		{"an interval", "@every 90m", "", "2027-01-04 12:00", "01-04 13:30, 01-04 15:00"},
	} {
		at, err := time.Parse("2006-01-02 15:04", c.from)
		var got []string
		for range strings.Count(c.want, ",") + 1 {
			check(t, err)
			at, err = watch.Schedule{Cron: c.cron, TimeZone: c.zone}.Next(at)
			got = append(got, at.UTC().Format("01-02 15:04"))
		}
		same(t, c.name, strings.Join(got, ", "), c.want)
	}
}

func TestADailyScheduleRunsOnceOnEveryDay(t *testing.T) {
	t.Parallel()
	zones := []string{"Europe/Berlin", "America/New_York", "America/Havana", "Australia/Lord_Howe", "Pacific/Chatham", "Africa/Casablanca"}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(zones).Draw(t, "zone")
		zone, _ := time.LoadLocation(name)
		s := watch.Schedule{Cron: fmt.Sprintf("%d %d * * *", rapid.IntRange(0, 59).Draw(t, "minute"), rapid.IntRange(0, 4).Draw(t, "hour")), TimeZone: name}
		day := time.Date(rapid.IntRange(2026, 2045).Draw(t, "year"), 1, 1, 12, 0, 0, 0, zone)
		for at, last := day, day.AddDate(1, 0, 1); day.Before(last); {
			day = day.AddDate(0, 0, 1)
			if at, _ = s.Next(at); at.In(zone).YearDay() != day.YearDay() {
				t.Fatalf("ran at %v, and not on %v", at.In(zone), day)
			}
		}
	})
}

func TestBadSchedulesAreRefused(t *testing.T) {
	t.Parallel()
	for want, schedules := range map[string][]watch.Schedule{
		"no schedule":        nil,
		"empty":              {{}},
		"exactly 5 fields":   {{Cron: "0 0 2 * * *"}},
		"above maximum (23)": {{Cron: "0 24 * * *"}},
		"never comes":        {{Cron: "0 0 30 2 *"}},
		"shortest interval":  {{Cron: "@every -1h"}},
		"setting of its own": {{Cron: "TZ=UTC"}},
		"not a time zone":    {{Cron: "@daily", TimeZone: "Berlin"}},
		"cannot be printed":  {{Cron: "@daily", Name: "a\nb"}},
		"two schedules":      {{Cron: "@daily"}, {Cron: "@daily", TimeZone: "Asia/Tokyo"}},
	} {
		_, err := watch.New(schedules, nil, nil)
		mentions(t, fmt.Sprint(err), want)
	}
}
