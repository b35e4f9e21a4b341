package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	// maxSARIFResults is the most that GitHub accepts in one run.
	maxSARIFResults = 25_000
)

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
	Help  sarifText `json:"help"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Start         time.Time           `json:"startTimeUtc"`
	End           time.Time           `json:"endTimeUtc"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	Rule         string            `json:"ruleId"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    [1]sarifLocation  `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

func sarifRules() []sarifRule {
	rule := func(id, short, full, help string) sarifRule {
		return sarifRule{id, sarifText{short}, sarifText{full}, sarifText{help}}
	}
	return []sarifRule{
		rule("modified", "A resource was modified", "The live resource no longer matches its state or template.", "Revert the change, accept it into the code, or add an ignore rule."),
		rule("deleted", "A resource was deleted", "The state or template has a resource that no longer exists.", "Create it again, or remove it from the code."),
		rule("planned", "An apply would make changes", "The plan has changes that belong to no drifted resource, such as to outputs.", "Review the plan, and apply it."),
		rule("failed", "A target could not be fully scanned", "Some resources were not read, so they may have drifted.", "Fix the error, and scan again."),
	}
}

var sarifLevels = map[drift.Severity]string{drift.High: "error", drift.Medium: "warning", drift.Low: "note"}

// SARIF writes the findings as SARIF 2.1.0. A failure is a result too, since
// code scanning takes a run without results for a clean one.
func SARIF(w io.Writer, rep *drift.Report) error {
	if rep == nil {
		return errNilReport
	}
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name, run.Tool.Driver.Rules = "driftscan", sarifRules()
	invocation := sarifInvocation{Successful: !rep.Failed(), Start: rep.StartedAt.UTC(), End: rep.FinishedAt.UTC()}
	notify := func(level, title string, body lines) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{level, sarifMessage(title, body)})
	}
	if note := shardNote(rep); note != "" {
		notify("warning", note, nil)
	}
	targets := worstFirst(rep.Results)
	for _, f := range failuresIn(rep, targets) {
		notify("error", f.title, f.lines)
		run.add("failed", "error", f.target, &drift.Resource{}, sarifMessage(f.title, f.lines))
	}
	findings := findingsIn(targets)
	total := len(run.Results) + len(findings)
	for _, f := range findings[:min(len(findings), maxSARIFResults)] {
		view := viewResource(f.Resource)
		run.add(view.verb(), sarifLevels[view.severity()], f.target, f.Resource, sarifMessage(view.title(*f.target), view.lines()))
	}
	for _, t := range targets {
		if t.OtherChanges() > 0 {
			total++
			run.add("planned", "warning", &t, &drift.Resource{}, sarifMessage(t.otherChangesText(), nil))
		}
		if aside := t.asideLines(); len(aside) > 0 {
			notify("note", safetext.Inert("In "+targetName(t.Target)), aside)
		}
	}
	if len(rep.RuleNotices) > 0 {
		notify("warning", "Ignore rules to review", noticeLines(rep.RuleNotices))
	}
	if total > maxSARIFResults {
		run.Results = run.Results[:maxSARIFResults]
		notify("warning", fmt.Sprintf("Only the worst %d of %d results are listed.", maxSARIFResults, total), nil)
	}
	run.Invocations = []sarifInvocation{invocation}
	return writeIndented(w, struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{sarifSchema, "2.1.0", []sarifRun{run}})
}

func (r *sarifRun) add(rule, level string, t *target, res *drift.Resource, message sarifText) {
	var in drift.Target
	if t != nil {
		in = t.Target
	}
	// The instances of one block share a line, so the line cannot tell them apart.
	identity := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", in.Engine, in.ID, res.Address, res.Fingerprint))
	result := sarifResult{Rule: rule, Level: level, Message: message, Fingerprints: map[string]string{"primaryLocationLineHash": fmt.Sprintf("%x", identity[:16])}}
	// GitHub refuses a result without a file, so the target's id stands in.
	file := path.Clean("/" + cmp.Or(res.Source.File, in.ID))[1:]
	steps := strings.Split(cmp.Or(file, "."), "/")
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(url.PathEscape(step), ":", "%3A")
	}
	at := &result.Locations[0].Physical
	at.Artifact.URI, at.Region.Line = strings.Join(steps, "/"), max(res.Source.Line, 1)
	r.Results = append(r.Results, result)
}

// Even in SARIF's plain text, {0} is a placeholder and [a](b) a link.
var sarifSyntax = strings.NewReplacer("{", "{{", "}", "}}", "](", `]\x28`)

func sarifMessage(title string, body lines) sarifText {
	return sarifText{sarifSyntax.Replace(append(lines{title}, body...).String())}
}
