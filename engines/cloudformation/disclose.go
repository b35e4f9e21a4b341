package cloudformation

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// disclose gives the records their differences and final ids, with whatever may
// come from a NoEcho parameter or a dynamic reference marked. Drift output is
// not known to mask either, so the template has to say where they are.
func (c *check) disclose(ctx context.Context) {
	records := c.sorted()
	c.secrets = c.client.credentials.secrets()
	var t *template
	if slices.ContainsFunc(records, func(r *record) bool { return r.Status.Drifted() }) {
		var err *drift.Error
		if t, err = c.client.template(ctx, c.arn); err != nil {
			c.notes = append(c.notes, "Values are withheld, because the template that says which are secret could not be read: "+err.Message+".")
		}
	}

	copies := map[string]bool{}
	for _, r := range records {
		c.secrets.Publish(r.ID)
		if t != nil && r.row != nil && t.resourceIsSecret(r.Address) {
			for _, document := range []*string{r.row.ExpectedProperties, r.row.ActualProperties} {
				properties, _ := jsontree.Object(aws.ToString(document))
				t.secretValues(r.Address, nil, properties, func(text string) {
					copies[text] = true
					c.secrets.Add(text)
				})
			}
		}
	}

	hasSecretInputs := t == nil && len(records) > 0 && c.hasSecretInputs(ctx)
	for _, r := range records {
		if r.Status == drift.Modified {
			r.Differences = differences(r.row, func(keys []string, texts ...string) bool {
				// Secrets finds copies in strings, but not one that parses as JSON.
				return t == nil || t.secretAt(r.Address, keys) ||
					slices.ContainsFunc(texts, func(text string) bool { return copies[text] && len(text) >= 8 })
			})
		}
		switch {
		case r.ID == "" || r.Type == nestedStackType:
		case t != nil && t.namedBySecret(r.Address), hasSecretInputs && !c.generatedID(r):
			r.ID = drift.Withheld
		case r.row != nil:
			for _, part := range r.row.PhysicalResourceIdContext {
				if !hasSecretInputs && (t == nil || !t.secretAt(r.Address, []string{aws.ToString(part.Key)})) {
					r.Notes = append(r.Notes, fmt.Sprintf("Also identified by %s=%s.", aws.ToString(part.Key), aws.ToString(part.Value)))
				}
			}
		}
	}
}

// hasSecretInputs says yes when it cannot find out.
func (c *check) hasSecretInputs(ctx context.Context) bool {
	if c.described {
		return len(c.secretInputs) > 0
	}
	s, err := c.client.stack(ctx, c.arn)
	return err != nil || len(s.secretInputs) > 0
}

var (
	assignedID      = regexp.MustCompile(`^[a-z]+-([0-9a-f]{8}|[0-9a-f]{17})$`)
	generatedSuffix = regexp.MustCompile(`^(-[A-Za-z0-9]{12,13})?$`)
)

// generatedID reports whether AWS made the id up, so that no parameter is in it.
func (c *check) generatedID(r *record) bool {
	last := r.ID[strings.LastIndexAny(r.ID, "/:")+1:]
	suffix, ok := strings.CutPrefix(last, c.name+"-"+r.Address)
	return assignedID.MatchString(r.ID) || ok && generatedSuffix.MatchString(suffix)
}
