package watch

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/robfig/cron/v3"

	"github.com/driftscan/driftscan/drift"
)

// A Schedule says when to scan which targets.
type Schedule struct {
	// Name tells the schedule from the others in logs and metrics. The default is Cron.
	Name string
	// Cron has five fields, as in "0 9-17 * * MON-FRI", or is a word such as
	// "@hourly" or "@every 30m".
	Cron string
	// TimeZone is a name such as Europe/Berlin. The default is UTC, whatever the
	// machine's zone. Where the machine may lack the zone files, import time/tzdata.
	TimeZone string
	// Selector narrows the scanner's own.
	Selector drift.Selector
}

func (s Schedule) name() string { return cmp.Or(s.Name, strings.Join(strings.Fields(s.Cron), " ")) }

// Next returns the first time after t at which the schedule is due, or an error
// if the schedule is not valid.
//
// When the clocks change, a schedule for every hour goes on by real time. One for
// certain hours runs a time that is skipped at the moment of the change, and a time
// that is repeated only once.
func (s Schedule) Next(t time.Time) (time.Time, error) {
	times, err := s.compile()
	if err != nil {
		return time.Time{}, err
	}
	return times.Next(t), nil
}

func (s Schedule) compile() (cron.Schedule, error) {
	zone, err := time.LoadLocation(strings.TrimSpace(s.TimeZone))
	if err != nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "%q is not a time zone", s.TimeZone).WithHint("Write a name such as Europe/Berlin or UTC.")
	}
	times, err := parseCron(s.Cron, zone)
	if err != nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "the schedule %q: %w", s.Cron, err).
			WithHint(`Write minute, hour, day, month and weekday, as in "0 9-17 * * MON-FRI", or "@hourly", or "@every 30m".`)
	}
	if name := s.name(); !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return nil, drift.Errorf(drift.ErrConfiguration, "the name %q has a character that cannot be printed", name)
	}
	return times, nil
}

// A crontab may end the week with 7 or SUN, where the parser knows Sunday only as 0.
var (
	toSunday = regexp.MustCompile(`-(?:7|sun)(,|$)`)
	seven    = regexp.MustCompile(`(^|,)7(,|$)`)
)

func parseCron(text string, zone *time.Location) (cron.Schedule, error) {
	fields := strings.Fields(strings.ToLower(text))
	if strings.Contains(text, "=") {
		return nil, errors.New("the time zone is a setting of its own")
	}
	if len(fields) == 2 && fields[0] == "@every" {
		if every, err := time.ParseDuration(fields[1]); err == nil && every < time.Second {
			return nil, errors.New("the shortest interval is 1s")
		}
	}
	if len(fields) == 5 {
		fields[4] = seven.ReplaceAllString(toSunday.ReplaceAllString(fields[4], "-6,0$1"), "${1}0$2")
	}
	times, err := cron.ParseStandard(strings.Join(fields, " "))
	spec, byClock := times.(*cron.SpecSchedule)
	if !byClock {
		return times, err
	}
	if spec.Location = time.UTC; spec.Next(time.Now()).IsZero() {
		return nil, errors.New("that time never comes")
	}
	const everyHour = 1<<24 - 1
	return wallClock{spec, zone, spec.Hour&everyHour != everyHour}, nil
}
