package records

import (
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

func TestAnARNThatCopiesASensitiveNameIsWithheld(t *testing.T) {
	const arn, withheld = "arn:aws:ssm:eu-west-1:123456789012:parameter/prod/pin", "arn:aws:ssm:" + drift.Withheld
	attributes := map[string]any{"arn": arn, "name": "pin", "value": "prod", "description": "other"}
	for marked, want := range map[string]string{"name": withheld, "arn": withheld, "value": arn, "description": arn} {
		var r drift.Resource
		locate(instance{Object: tfout.Object{Type: "aws_ssm_parameter", Attributes: attributes, Marked: []string{marked}}}, &r)
		if r.ARN != want {
			t.Errorf("with %s marked: got %q, want %q", marked, r.ARN, want)
		}
	}
}
