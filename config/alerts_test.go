package config_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/config"
)

func TestTheManualsAlerts(t *testing.T) {
	t.Parallel()
	_, text, _ := strings.Cut(read(t, "../docs/alerts.md"), "```yaml\n")
	text, _, _ = strings.Cut(text, "```")
	c := parse(t, text)
	routes := c.Alerts.Routes
	if c.History.Location != "s3://acme-drift/prod" || c.Alerts.OnCall != "platform team" || len(routes) != 4 ||
		routes[0].Remind != 24*time.Hour || routes[0].OnCall != "<!subteam^S0123ABC>" || routes[0].Selector.String() != "env=prod" ||
		routes[1].Only != "failures" || routes[2].GitHub.TokenEnv != "GITHUB_TOKEN" || routes[3].Webhook.SecretEnv != "SIEM_SECRET" {
		t.Errorf("got %+v", c)
	}
}

func TestAHistoryFolderIsBesideTheFile(t *testing.T) {
	t.Parallel()
	c, err := config.Parse("ci/driftscan.yaml", []byte("history: {location: runs, retention: 90d}"))
	if want := (config.History{Location: filepath.Join("ci", "runs"), Retention: 90 * 24 * time.Hour}); err != nil || c.History != want {
		t.Errorf("got %+v and %v", c, err)
	}
}

func TestMistakesInRoutesQuoteNoSecret(t *testing.T) {
	t.Parallel()
	for route, want := range map[string]string{
		`slack: {url_env: "https://hooks.test/canary"}`:     "not the name of an environment variable",
		`github: {repository: a/b, token_env: ghp_canary}`:  "not the name of an environment variable",
		`slack: {url: "https://hooks.test/canary"}`:         `unknown key "url"`,
		`slack: "https://hooks.test/canary"`:                "keys and values are expected",
		`webhook: {secret_env: KEY}`:                        "webhook needs url_env",
		`name: nowhere`:                                     "0 destinations",
		`{slack: {url_env: A}, sns: {topic: t}}`:            "2 destinations",
		`{slack: {url_env: A}, remind: 7}`:                  "not a length of time",
		"slack: {url_env: A}\n    - slack: {url_env: '$B'}": `another route is named "slack"`,
	} {
		_, err := config.Parse("driftscan.yaml", []byte("alerts:\n  routes:\n    - "+route))
		if got := fmt.Sprintf("%v %#[1]v", err); !strings.Contains(got, want) || !strings.Contains(got, "driftscan.yaml:") || strings.Contains(got, "canary") {
			t.Errorf("%s: got %s, want %q", route, got, want)
		}
	}
}
