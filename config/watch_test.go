package config_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/watch"
)

func TestWatchAndKeptPlans(t *testing.T) {
	t.Parallel()
	cfg, err := config.Parse("etc/driftscan.yaml", []byte(`
terraform: {keep_plans: plans}
watch:
  listen: off
  jitter: 0
  stagger: 2s
  run_at_start: yes
  schedules:
    - name: day
      cron: 0 9-17 * * MON-FRI
      time_zone: Europe/Berlin
      selector: env=prod
    - '@daily'
`))
	if err != nil {
		t.Fatal(err)
	}
	prod, _ := drift.ParseSelector("env=prod")
	want := config.Watch{
		Listen: config.ListenOff, Options: watch.Options{Jitter: -1, Stagger: 2 * time.Second, RunAtStart: true},
		Schedules: []watch.Schedule{{Name: "day", Cron: "0 9-17 * * MON-FRI", TimeZone: "Europe/Berlin", Selector: prod}, {Cron: "@daily"}},
	}
	if diff := cmp.Diff(want, cfg.Watch); diff != "" {
		t.Error(diff)
	}
	if got := cfg.Terraform.KeepPlans; got != filepath.Join("etc", "plans") {
		t.Errorf("plans are kept in %s", got)
	}
}

func TestABadScheduleIsNamedByItsLine(t *testing.T) {
	t.Parallel()
	for item, want := range map[string]string{
		"0 25 * * *":                        "above maximum",
		"{name: a}":                         "no cron",
		"{cron: '@daily', time_zone: Mars}": "not a time zone",
		"'@hourly'":                         "two schedules",
	} {
		_, err := config.Parse("f", []byte("watch:\n  schedules:\n    - '@hourly'\n    - "+item))
		if text := fmt.Sprint(err); !strings.Contains(text, want) || !strings.HasPrefix(text, "f:4:") {
			t.Errorf("%s: got %q, want %q", item, text, want)
		}
	}
}
