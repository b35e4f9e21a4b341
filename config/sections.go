package config

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/driftscan/driftscan/drift"
)

func (d *decoder) config(n ast.Node, c *Config) {
	d.object(n, fields{
		"terraform":      func(n ast.Node) { d.terraform(n, &c.Terraform) },
		"cloudformation": func(n ast.Node) { d.cloudFormation(n, &c.CloudFormation) },
		"selector":       into(&c.Selector, d.selector),
		"profile":        into(&c.Profile, d.text),
		"concurrency":    into(&c.Concurrency, d.count),
		"who":            into(&c.Who, d.who),
		"unmanaged":      into(&c.Unmanaged, d.unmanaged),
		"history":        into(&c.History, d.history),
		"alerts":         into(&c.Alerts, d.alerts),
		"watch":          into(&c.Watch, d.watch),
		"fail_on":        func(n ast.Node) { c.FailOn = drift.Severity(d.oneOf(n, "low", "medium", "high", "none")) },
		"ignore": func(n ast.Node) {
			for _, rule := range d.list(n) {
				c.Rules.Ignore = append(c.Rules.Ignore, d.ignoreRule(rule))
			}
		},
		"severity": func(n ast.Node) {
			for _, rule := range d.list(n) {
				c.Rules.Severity = append(c.Rules.Severity, d.severityRule(rule))
			}
		},
	})
	if tf := c.Terraform; len(c.TerraformPaths()) == 0 && len(tf.Include)+len(tf.Exclude)+len(tf.PathPatterns)+len(tf.Refs)+len(tf.Overrides) > 0 {
		d.fail(n, "Add paths: . under terraform. A file that names stacks scans only the paths that it names.", "there are settings that choose roots, and no paths")
	}
}

// matchFields returns the keys that all rules have, together with a rule's own.
func (d *decoder) matchFields(m *drift.Match, own fields) fields {
	all := fields{
		"engine":  func(n ast.Node) { m.Engine = d.text(n) },
		"target":  func(n ast.Node) { m.Target = d.text(n) },
		"type":    func(n ast.Node) { m.Type = d.text(n) },
		"address": func(n ast.Node) { m.Address = d.text(n) },
		"path":    func(n ast.Node) { m.Path = d.text(n) },
		"labels": func(n ast.Node) {
			if m.Labels = d.pairs(n); len(m.Labels) == 0 {
				d.fail(n, "Write labels such as {env: prod}, or remove the key.", "there are no labels")
			}
		},
	}
	maps.Copy(all, own)
	return all
}

func (d *decoder) ignoreRule(n ast.Node) drift.IgnoreRule {
	rule := drift.IgnoreRule{Source: d.source(n)}
	d.object(n, d.matchFields(&rule.Match, fields{
		"reason":  func(n ast.Node) { rule.Reason = d.text(n) },
		"expires": func(n ast.Node) { rule.Expires = d.expiry(n) },
		"value": func(n ast.Node) {
			if isBlank(n) {
				d.fail(n, "Write null to accept a removal, or remove the key.", "the value is empty")
			}
			rule.Value = drift.ValueOf(d.tree(n))
		},
	}))
	d.keep(drift.Rules{Ignore: []drift.IgnoreRule{rule}}.Validate())
	return rule
}

func (d *decoder) severityRule(n ast.Node) drift.SeverityRule {
	rule := drift.SeverityRule{Source: d.source(n)}
	d.object(n, d.matchFields(&rule.Match, fields{
		"severity": func(n ast.Node) { rule.Severity = drift.Severity(d.oneOf(n, "low", "medium", "high")) },
	}))
	d.keep(drift.Rules{Severity: []drift.SeverityRule{rule}}.Validate())
	return rule
}

// expiry reads a time with a zone, or a date, which lasts to its end in UTC.
func (d *decoder) expiry(n ast.Node) time.Time {
	text := d.text(n)
	if day, err := time.Parse("2006-1-2", strings.ReplaceAll(text, "/", "-")); err == nil {
		return day.Add(24*time.Hour - time.Second)
	}
	at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1))
	if err != nil || at.IsZero() {
		d.fail(n, "Write a date as YYYY-MM-DD, or a time as YYYY-MM-DDThh:mm:ssZ.", fmt.Sprintf("%q is not a date", text))
	}
	return at
}
