package config_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
)

func FuzzParse(f *testing.F) {
	f.Add(read(f, "testdata/driftscan.yaml"))
	f.Add("ignore:\n  - &a {path: a, reason: r, value: [1, {b: null}], expires: 2030-03-01}\n  - <<: *a\n")
	f.Add("history: {location: h, retention: 4d}\nalerts:\n  routes:\n    - {remind: 1d, slack: {url_env: A}}\nwho: true\n")
	f.Add("watch:\n  jitter: 0\n  schedules:\n    - cron: '@every 1h'\n      selector: [a=b, '!c']\nprofile: |\n  a\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := config.Parse("f", []byte(text))
		if err == nil {
			err = new(drift.Report).Apply(c.Rules)
		} else if errors.Is(err, drift.ErrConfiguration) && strings.HasPrefix(err.Error(), "f:") {
			return
		}
		if err != nil {
			t.Errorf("want usable rules or an error that names the file, got %v", err)
		}
	})
}

func TestLimits(t *testing.T) {
	t.Parallel()
	const rule = "ignore:\n- reason: r\n  path: a\n  value: "
	parse(t, rule+strings.Repeat("[{a: ", 40)+"1"+strings.Repeat("}]", 40))
	parse(t, rule+"["+strings.Repeat("{a: [1]}, ", 500)+"]")
	parse(t, "ignore:\n"+strings.Repeat("- path: a\n  reason: r\n", 2000))
	for text, want := range map[string]string{
		rule + strings.Repeat("[", 50_000):         "f:4: the file nests more than 100 deep",
		rule + strings.Repeat("{a: ", 20_000):      "f:4: the file nests more than 100 deep",
		strings.Repeat("a: 1\n", 20_000):           "f:1001: a mapping has more than 1000 keys",
		strings.Repeat("- ", 20_000):               "f:1: the file nests more than 100 deep",
		"profile: " + strings.Repeat("a.", 40_000): "f:1: the value is longer than 64 KiB",
	} {
		if _, err := config.Parse("f", []byte(text)); err == nil || err.Error() != want {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}
