package config

import (
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/watch"
)

// Watch holds the arguments of [watch.New], as docs/watch.md describes them.
type Watch struct {
	Schedules []watch.Schedule
	Options   watch.Options
	// Listen is an address for [watch.Listen], or ListenOff.
	Listen string
}

// ListenOff is the [Watch.Listen] that serves nothing.
const ListenOff = "off"

func (d *decoder) watch(n ast.Node) (w Watch) {
	d.object(n, fields{
		"listen":       into(&w.Listen, d.text),
		"jitter":       into(&w.Options.Jitter, d.delay),
		"stagger":      into(&w.Options.Stagger, d.delay),
		"run_at_start": into(&w.Options.RunAtStart, d.boolean),
		"schedules": func(n ast.Node) {
			for _, item := range d.list(n) {
				w.Schedules = append(w.Schedules, d.schedule(item))
				if _, err := watch.New(w.Schedules, nil, nil); err != nil {
					d.fail(item, drift.AsError(err).Hint, err.Error())
					return
				}
			}
		},
	})
	return w
}

// schedule also takes a cron expression alone.
func (d *decoder) schedule(n ast.Node) (s watch.Schedule) {
	if _, ok := d.resolve(n).(*ast.MappingNode); !ok {
		return watch.Schedule{Cron: d.text(n)}
	}
	d.object(n, fields{
		"name": into(&s.Name, d.text), "cron": into(&s.Cron, d.text),
		"time_zone": into(&s.TimeZone, d.text), "selector": into(&s.Selector, d.selector),
	})
	if s.Cron == "" {
		d.fail(n, "Add one, such as cron: '0 2 * * *'.", "the schedule has no cron")
	}
	return s
}

// delay is a period, or 0 for none, which package watch spells as a negative value.
func (d *decoder) delay(n ast.Node) time.Duration {
	if length, err := time.ParseDuration(d.text(n)); err == nil && length == 0 {
		return -1
	}
	return d.period(n)
}

// location reads a URL, or a folder as seen from the file.
func (d *decoder) location(n ast.Node) string {
	text := d.text(n)
	if strings.Contains(text, "://") {
		return text
	}
	return d.path(text)
}
