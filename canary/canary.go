// Package canary proves that drift is found and alerted on, by causing some: it
// tags one AWS resource, scans, and removes the tag.
//
// It is the only part of driftscan that changes anything in a cloud account, and
// no package that a scan needs imports it.
package canary

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/notify"
)

// TagKey is the key of the canary's tag.
const TagKey = "drift-canary"

// valuePrefix marks a tag as the canary's own, and so as safe to remove.
const valuePrefix = "driftscan-"

// A Canary is one trial. Every field but FollowUp is required.
type Canary struct {
	// ARN names the resource, which some target of the Scanner must manage.
	ARN string
	// Config holds credentials for the resource's account that may tag it. Its
	// region is used if the ARN has none.
	Config aws.Config
	// Confirm is asked before anything is written, and gets what will be done in words.
	Confirm func(ctx context.Context, question string) bool

	Scanner *drift.Scanner
	// FollowUp records and alerts as it does after any scan. Without routes, only
	// the finding is checked.
	FollowUp *notify.FollowUp
}

// An Outcome says how far the canary's drift got.
type Outcome struct {
	// Target and Address name the finding. They are empty if there was none.
	Target  drift.Target
	Address string
	// Routes names those that delivered an alert with the finding.
	Routes []string
}

// String says what the outcome proves.
func (o Outcome) String() string {
	found := fmt.Sprintf("The scan found the tag on %q in %q", o.Address, o.Target.ID)
	switch {
	case o.Address == "":
		return "The scan did not find the tag."
	case len(o.Routes) == 0:
		return found + ", and no alert was delivered."
	}
	return found + ", and the alert was delivered by " + strings.Join(o.Routes, ", ") + "."
}

// Run makes the trial. The error is nil only if the tag was found, was alerted
// on if there is any route, and is gone again. Otherwise it says why not. The tag
// is removed also when ctx ends.
//
// For this scan the tag has high severity, so that every route for drift in its
// target hears of it.
func (c *Canary) Run(ctx context.Context) (outcome Outcome, err error) {
	if c.Scanner == nil || c.Confirm == nil {
		return outcome, drift.Errorf(drift.ErrConfiguration, "a canary needs a Scanner and a Confirm")
	}
	followUp, witness := watched(c.FollowUp)
	if err := errors.Join(c.Scanner.Rules.Validate(), followUp.Validate()); err != nil {
		return outcome, err
	}
	tag, err := newTag(ctx, c.Config, strings.TrimSpace(c.ARN), valuePrefix+strings.ToLower(rand.Text()[:10]))
	if err != nil {
		return outcome, err
	}
	question := fmt.Sprintf("Set the tag %s on %s, scan, send real alerts, and remove the tag?", TagKey, tag.arn)
	if !c.Confirm(ctx, question) || ctx.Err() != nil {
		return outcome, drift.Errorf(drift.ErrCanceled, "the canary was not confirmed, and nothing was changed")
	}

	// A request that seems to fail may still have been carried out.
	defer func() { err = errors.Join(err, tag.remove(ctx)) }()
	if err := tag.set(ctx); err != nil {
		return outcome, err
	}
	scanner := *c.Scanner
	scanner.Rules.Severity = slices.Insert(slices.Clone(scanner.Rules.Severity), 0,
		drift.SeverityRule{Match: drift.Match{Path: "tags." + TagKey}, Severity: drift.High})
	report, err := scanner.Scan(ctx)
	if ctx.Err() != nil {
		return outcome, drift.AsError(ctx.Err())
	}
	if outcome = findIn(report, tag.value); outcome.Address == "" {
		return outcome, errors.Join(err, whyAsleep(report, tag))
	}

	witness.value = tag.value
	_, err = followUp.Run(ctx, report)
	if outcome.Routes = witness.routes(); err == nil && len(outcome.Routes) == 0 && len(followUp.Routes) > 0 {
		err = drift.Errorf(drift.ErrConfiguration, "no route takes drift in the target %q", outcome.Target.ID).
			WithHint("Compare the routes' selectors and topics with the target's labels.")
	}
	return outcome, err
}

func findIn(report *drift.Report, value string) Outcome {
	for _, result := range report.Results {
		for _, res := range result.Resources {
			if slices.ContainsFunc(res.Differences, holds(value)) {
				return Outcome{Target: result.Target, Address: res.Address}
			}
		}
	}
	return Outcome{}
}

// holds returns a test for the difference that adds the tag with this value.
func holds(value string) func(drift.Difference) bool {
	return func(d drift.Difference) bool {
		raw, _ := d.Actual.Raw()
		return strings.Contains(fmt.Sprint(raw), value)
	}
}
