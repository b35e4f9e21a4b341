package config

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/driftscan/driftscan/drift"
)

// History says where runs are recorded.
type History struct {
	// Location is a folder or an s3:// URL. It is empty if there is no history.
	Location  string
	Retention time.Duration
}

// Alerts says who hears of what, as docs/alerts.md describes.
type Alerts struct {
	Contact
	Routes []Route
}

// A Contact tells the reader of an alert where to turn.
type Contact struct{ RunbookURL, OnCall, ReportURL string }

// A Route has exactly one of Slack, Webhook, SNS and GitHub.
type Route struct {
	Name string
	// Only is drift, failures or empty.
	Only     string
	Severity drift.Severity
	Selector drift.Selector
	Remind   time.Duration
	Contact

	Slack   *Slack
	Webhook *Webhook
	SNS     *SNS
	GitHub  *GitHub
}

// Slack names the environment variable that holds an incoming webhook's URL.
type Slack struct{ URLEnv string }

// Webhook names the environment variables that hold a URL and a signing secret.
type Webhook struct{ URLEnv, SecretEnv string }

// SNS names a topic by its ARN.
type SNS struct {
	Topic string
	JSON  bool
}

// GitHub names a repository, and the environment variable that holds a token.
type GitHub struct {
	Repository, TokenEnv, BaseURL string
	Labels                        []string
}

// history also takes a location alone.
func (d *decoder) history(n ast.Node) (h History) {
	if _, ok := d.resolve(n).(*ast.MappingNode); !ok {
		return History{Location: d.location(n)}
	}
	d.object(n, fields{"location": into(&h.Location, d.location), "retention": into(&h.Retention, d.period)})
	return h
}

func (d *decoder) alerts(n ast.Node) (a Alerts) {
	d.object(n, d.contactFields(&a.Contact, fields{
		"routes": func(n ast.Node) {
			for _, item := range d.list(n) {
				r := d.route(item)
				if slices.ContainsFunc(a.Routes, func(other Route) bool { return other.Name == r.Name }) {
					d.fail(item, "Give each route its own name.", fmt.Sprintf("another route is named %q", r.Name))
				}
				a.Routes = append(a.Routes, r)
			}
		},
	}))
	return a
}

func (d *decoder) contactFields(c *Contact, own fields) fields {
	own["runbook"], own["on_call"], own["report_url"] = into(&c.RunbookURL, d.text), into(&c.OnCall, d.text), into(&c.ReportURL, d.text)
	return own
}

func (d *decoder) route(n ast.Node) (r Route) {
	var sinks []string
	sink := func(name string, n ast.Node, required *string, key string, known fields) {
		sinks = append(sinks, name)
		if d.object(n, known); *required == "" {
			d.fail(n, "Add it.", name+" needs "+key)
		}
	}
	d.object(n, d.contactFields(&r.Contact, fields{
		"name":     into(&r.Name, d.text),
		"only":     func(n ast.Node) { r.Only = d.oneOf(n, "drift", "failures") },
		"severity": func(n ast.Node) { r.Severity = drift.Severity(d.oneOf(n, "low", "medium", "high")) },
		"selector": into(&r.Selector, d.selector),
		"remind":   into(&r.Remind, d.period),
		"slack": func(n ast.Node) {
			r.Slack = &Slack{}
			sink("slack", n, &r.Slack.URLEnv, "url_env", fields{"url_env": into(&r.Slack.URLEnv, d.variable)})
		},
		"webhook": func(n ast.Node) {
			w := &Webhook{}
			r.Webhook = w
			sink("webhook", n, &w.URLEnv, "url_env", fields{"url_env": into(&w.URLEnv, d.variable), "secret_env": into(&w.SecretEnv, d.variable)})
		},
		"sns": func(n ast.Node) {
			r.SNS = &SNS{}
			sink("sns", n, &r.SNS.Topic, "topic", fields{"topic": into(&r.SNS.Topic, d.text), "json": into(&r.SNS.JSON, d.boolean)})
		},
		"github": func(n ast.Node) {
			g := &GitHub{TokenEnv: "GITHUB_TOKEN"}
			r.GitHub = g
			sink("github", n, &g.Repository, "repository", fields{
				"repository": into(&g.Repository, d.text), "token_env": into(&g.TokenEnv, d.variable),
				"base_url": into(&g.BaseURL, d.text), "labels": into(&g.Labels, d.texts),
			})
		},
	}))
	if len(sinks) != 1 {
		d.fail(n, "Give each route one of slack, webhook, sns and github.", fmt.Sprintf("the route has %d destinations", len(sinks)))
		return r
	}
	r.Name = cmp.Or(r.Name, sinks[0])
	return r
}

// Lower case is refused so that a pasted token is not printed as a name.
var variableName = regexp.MustCompile(`^(?:\$?([A-Z_][A-Z0-9_]*)|\$\{([A-Z_][A-Z0-9_]*)\})$`)

// variable never quotes its value, which may be the secret itself.
func (d *decoder) variable(n ast.Node) string {
	m := variableName.FindStringSubmatch(d.text(n))
	if m == nil {
		d.fail(n, "Put the secret into an environment variable, and write its name here in capitals.", "this is not the name of an environment variable")
		return ""
	}
	return m[1] + m[2]
}

// period reads a positive duration, which may be in days.
func (d *decoder) period(n ast.Node) time.Duration {
	text := d.text(n)
	plain := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	period, _ := time.ParseDuration(plain) // It is 0 on an error.
	if days, ok := strings.CutSuffix(plain, "d"); ok {
		if count, err := strconv.ParseUint(days, 10, 64); err == nil && count <= math.MaxUint16 {
			period = time.Duration(count) * 24 * time.Hour
		}
	}
	if period <= 0 {
		d.fail(n, "Write a time such as 90m, 12h or 7d.", fmt.Sprintf("%q is not a length of time", text))
	}
	return period
}
