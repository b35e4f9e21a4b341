package records

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// locate gives the record of an AWS resource its ARN, account and region.
func locate(i instance, r *drift.Resource) {
	r.Account, r.Region = i.finding.Account, i.finding.Region
	arn, _ := i.Attributes["arn"].(string)
	parts := strings.SplitN(arn, ":", 6)
	if !strings.HasPrefix(i.Type, "aws_") || len(parts) < 6 {
		return
	}
	marked := i.Marked
	if i.block != nil {
		marked = slices.Concat(marked, i.block.Sensitive)
	}
	// An ARN may copy a name that is too short to be scrubbed. It never copies a
	// parameter's value, which often equals a word of its name.
	copied := func(name string) bool {
		text, _ := i.Attributes[name].(string)
		return text != "" && name != "value" && (text == arn || strings.Contains(parts[5], text))
	}
	if r.ARN = arn; slices.ContainsFunc(marked, copied) {
		r.ARN = strings.Join(parts[:3], ":") + ":" + drift.Withheld
	}
}
