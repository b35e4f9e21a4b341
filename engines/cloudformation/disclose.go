package cloudformation

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsname"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// disclose gives the records their differences and final ids, with whatever may
// come from a NoEcho parameter or a dynamic reference marked. Drift output is
// not known to mask either, so the template has to say where they are.
func (c *check) disclose(ctx context.Context) {
	records := c.sorted()
	if len(records) == 0 {
		return
	}
	var t *template
	unread := c.err
	if !hopeless(c.err) {
		t, unread = c.templates.get(ctx, c.client, c.stack)
	}

	c.template = t
	c.secrets = c.client.credentials.secrets()
	copies := map[string]bool{}
	withheld := false
	for _, r := range records {
		own := c.secretsOf(r, t)
		for _, text := range own {
			copies[text] = true
		}
		if c.idMayHoldSecret(r, t, own) {
			r.ID, withheld = drift.Withheld, true
		} else if t != nil && r.row != nil && !t.resourceIsSecret(r.Address) {
			for _, part := range r.row.PhysicalResourceIdContext {
				r.Notes = append(r.Notes, fmt.Sprintf("Also identified by %s=%s.", aws.ToString(part.Key), aws.ToString(part.Value)))
			}
		}
		c.secrets.Publish(r.ID)
	}
	for _, r := range records {
		if r.Status == drift.Modified {
			withheld = true
			r.Differences = differences(r.row, func(keys []string, texts ...string) bool {
				// Secrets finds copies in strings, but not one that parses as JSON.
				return t == nil || t.secretAt(r.Address, keys) ||
					slices.ContainsFunc(texts, func(text string) bool { return copies[text] && len(text) >= 8 })
			})
			r.suppressEquivalent(c.stack)
		}
	}
	if !hopeless(c.err) && slices.ContainsFunc(records, func(r *record) bool { return r.Status.Drifted() }) {
		c.top = c.client.topOf(ctx, c.stack)
	}
	if t == nil && withheld {
		c.notes = append(c.notes, "Values and chosen names are withheld, because the template that says which are secret could not be read: "+unread.Message+".")
	}
}

// secretsOf adds the secrets in a resource's properties to the stack's, and
// returns those that the template marks.
func (c *check) secretsOf(r *record, t *template) (marked []string) {
	if r.row == nil {
		return nil
	}
	for _, document := range slices.Compact([]string{aws.ToString(r.row.ExpectedProperties), aws.ToString(r.row.ActualProperties)}) {
		properties, _ := jsontree.Object(document)
		c.secrets.Collect(drift.ValueOf(properties))
		if t != nil {
			t.secretValues(r.Address, nil, properties, func(text string) { marked = append(marked, text) })
		}
	}
	c.secrets.Add(marked...)
	return marked
}

// idMayHoldSecret takes the secrets in the resource's own properties.
func (c *check) idMayHoldSecret(r *record, t *template, own []string) bool {
	switch {
	case r.ID == "", r.Type == nestedStackType, c.generatedID(r):
		return false
	case t == nil:
		return true
	case r.row == nil || r.row.ExpectedProperties == nil:
		// Without its values, there is no telling which of them the id is made of.
		return t.resourceIsSecret(r.Address)
	}
	id := strings.ToLower(r.ID)
	return t.namedBySecret(r.Address) ||
		slices.ContainsFunc(own, func(text string) bool { return text != "" && strings.Contains(id, strings.ToLower(text)) })
}

var (
	// What a service puts before and after the name that CloudFormation makes up.
	generatedPrefix = regexp.MustCompile(`^(arn:([a-z0-9-]*:){4}([a-z]+[:/])?|https://sqs\.[a-z0-9.-]+/\d{12}/)?$`)
	generatedSuffix = regexp.MustCompile(`^(-[a-z0-9]{12,13})?$`)
)

// generatedID reports whether AWS made the id up, so that no parameter is in it.
func (c *check) generatedID(r *record) bool {
	if strings.HasPrefix(r.Type, "AWS::EC2::") && r.Type != "AWS::EC2::KeyPair" && awsname.IsEC2ID(r.ID) {
		return true
	}
	prefix, suffix, ok := strings.Cut(strings.ToLower(r.ID), strings.ToLower(c.name+"-"+r.Address))
	return ok && generatedPrefix.MatchString(prefix) && generatedSuffix.MatchString(suffix)
}
