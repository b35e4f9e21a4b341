package drifttest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// A checker calls one engine, and holds every answer to the rules that always apply.
type checker struct {
	ctx     context.Context
	errorf  func(format string, args ...any)
	names   []string
	estate  Estate
	engine  drift.Engine
	targets []drift.Target
}

func (c *checker) list() []drift.Target {
	targets, err := c.engine.Targets(c.ctx)
	if err != nil || len(targets) == 0 {
		c.errorf("Targets gave %d targets and the error %v", len(targets), err)
	}
	c.checkTargets(targets)
	return targets
}

func (c *checker) checkTargets(targets []drift.Target) {
	seen := map[string]bool{}
	for _, t := range targets {
		if t.Engine == "" || t.Engine != c.engine.Name() {
			c.errorf("target %q has the engine %q, and Name is %q", t.ID, t.Engine, c.engine.Name())
		}
		if t.ID == "" || seen[t.ID] {
			c.errorf("the target id %q is empty or not unique", t.ID)
		}
		seen[t.ID] = true
	}
}

// An outcome is what Detect gave for some targets.
type outcome struct {
	results []drift.Result
	err     error
}

func (c *checker) detect(ctx context.Context, targets []drift.Target) outcome {
	var o outcome
	for _, target := range targets {
		results, err := c.engine.Detect(ctx, target)
		if len(results) == 0 && err == nil {
			c.errorf("%s: Detect returned neither a result nor an error", target.ID)
		}
		hasError := slices.ContainsFunc(results, func(r drift.Result) bool { return r.Error != nil })
		if len(results) > 0 && hasError != (err != nil) {
			c.errorf("%s: Detect returned the error %v, but whether a result has an Error is %t", target.ID, err, hasError)
		}
		o.results, o.err = append(o.results, results...), errors.Join(o.err, err)
	}
	var parts []drift.Target
	for _, result := range o.results {
		parts = append(parts, result.Target)
		c.checkResult(result)
	}
	c.checkTargets(parts)
	return o
}

func (c *checker) checkResult(result drift.Result) {
	if e := result.Error; e != nil && (e.Kind == "" || e.Message == "") {
		c.errorf("%s: the error lacks a kind or a message: %#v", result.Target.ID, e)
	}
	seen := map[string]bool{}
	for _, r := range result.Resources {
		fault := faultOf(r)
		switch {
		case seen[r.Address]:
			fault = "has more than one record"
		case fault == "" && r.Failed() && result.Error == nil:
			fault = "was not read, and its result has no Error"
		}
		if fault != "" {
			c.errorf("%s: resource %q %s", result.Target.ID, r.Address, fault)
		}
		seen[r.Address] = true
	}
}

func faultOf(r drift.Resource) string {
	switch {
	case r.Address == "" || r.Type == "":
		return "lacks an address or a type"
	case r.Status != drift.InSync && r.Status != drift.NotChecked && !r.Status.Drifted():
		return fmt.Sprintf("has the unknown status %q", r.Status)
	case r.Status == drift.NotChecked && r.Reason == "":
		return "is NOT_CHECKED without a reason"
	case r.Status == drift.InSync && len(r.Differences) > 0:
		return "is IN_SYNC with differences"
	}
	for _, d := range r.Differences {
		known := d.Kind == drift.Add || d.Kind == drift.Remove || d.Kind == drift.NotEqual
		if !known || d.Expected.IsZero() != (d.Kind == drift.Add) || d.Actual.IsZero() != (d.Kind == drift.Remove) {
			return fmt.Sprintf("has a difference whose kind does not fit its values: %+v", d)
		}
	}
	return ""
}

func (o outcome) report() *drift.Report { return &drift.Report{Results: o.results} }

func (o outcome) records(name string) []drift.Resource {
	var records []drift.Resource
	for _, result := range o.results {
		for _, r := range result.Resources {
			if strings.Contains(strings.ToLower(r.Address), name) {
				records = append(records, r)
			}
		}
	}
	return records
}

// findings describes what must be the same in two scans. It leaves out the
// order of records, which is the Scanner's job, and notes.
func (o outcome) findings() string {
	var lines []string
	for _, result := range o.results {
		for _, r := range result.Resources {
			line := fmt.Sprintln(result.Target.ID, r.Address, r.Type, r.ID, r.Status, r.Reason)
			for _, d := range r.Differences {
				expected, _ := d.Expected.Raw()
				actual, _ := d.Actual.Raw()
				line += fmt.Sprintln(" ", d.Path, d.Kind, expected, actual)
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func (c *checker) wantSuccess(o outcome) {
	if o.err != nil {
		c.errorf("Detect failed: %v", o.err)
	}
}

// want returns the one record of a resource, which must have one of the statuses.
func (c *checker) want(o outcome, name string, statuses ...drift.Status) drift.Resource {
	records := o.records(name)
	if len(records) != 1 {
		c.errorf("%d records have %q in their address, want 1", len(records), name)
		return drift.Resource{}
	}
	if r := records[0]; !slices.Contains(statuses, r.Status) {
		c.errorf("%s is %s, want %v: %+v", name, r.Status, statuses, r)
	}
	return records[0]
}

func (c *checker) wantNoSecret(what string, v any) {
	data, err := json.Marshal(v)
	if err != nil {
		c.errorf("%s cannot be marshalled: %v", what, err)
	}
	var text, structured strings.Builder
	slog.New(slog.NewTextHandler(&text, nil)).Info("", "v", v)
	slog.New(slog.NewJSONHandler(&structured, nil)).Info("", "v", v)
	forms := map[string]string{"JSON": string(data), "a text log": text.String(), "a JSON log": structured.String()}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		forms[verb] = fmt.Sprintf(verb, v)
	}
	for form, printed := range forms {
		if strings.Contains(printed, plantedSecret) {
			c.errorf("the secret shows in %s as %s: %s", what, form, printed)
		}
	}
}
