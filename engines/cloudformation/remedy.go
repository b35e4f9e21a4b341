package cloudformation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/shellquote"
)

// changeSetName is the same for every finding, since one change set reverts a whole stack.
const changeSetName = "revert-drift"

// notDriftAware holds the types for which a drift-aware change set compares only
// templates, and so reverts nothing.
var notDriftAware = strings.Fields(`AWS::Bedrock::AgentAlias AWS::DataZone::PolicyGrant AWS::Detective::Graph
	AWS::IAM::OIDCProvider AWS::MSK::Cluster AWS::Maester::DocumentType AWS::MediaLive::Multiplexprogram
	AWS::Neptune::DBParameterGroup AWS::NetworkManager::CoreNetwork AWS::ODB::CloudVmCluster
	AWS::Organizations::ResourcePolicy AWS::Panorama::PackageVersion AWS::QBusiness::Index AWS::RDS::DBProxy
	AWS::Redshift::ClusterParameterGroup AWS::RolesAnywhere::TrustAnchor AWS::Route53::KeySigningKey
	AWS::Route53Resolver::FirewallRuleGroup AWS::S3::StorageLensGroup AWS::S3Express::BucketPolicy
	AWS::S3Tables::TableBucketPolicy AWS::SNS::TopicInlinePolicy AWS::SageMaker::ImageVersion
	AWS::SageMaker::MlflowTrackingServer AWS::SageMaker::ModelPackageGroup AWS::Transfer::Certificate
	AWS::VpcLattice::ResourceConfiguration`)

var tagPath = regexp.MustCompile(`^/\w*Tags(/[^/]+)?$`)

func (s stack) command(arguments ...string) string {
	return shellquote.Join(slices.Concat([]string{"aws"}, arguments, []string{"--region", s.region})...)
}

// remedy numbers a drifted record's differences, and returns the steps for them.
func (c *check) remedy(r *record, additions map[int]addition) drift.Remedy {
	var revert []drift.Step
	var tags, rest []int
	for i := range r.Differences {
		d := &r.Differences[i]
		d.Number = i + 1
		switch a, isAddition := additions[i]; {
		case isAddition:
			revert = append(revert, drift.Step{
				Text:    fmt.Sprintf("Unless a root or stack that was not scanned manages the %s at %s, remove it, in account %s.", a.noun, d.Path, c.account),
				Command: c.command(a.removal...), For: []int{d.Number},
			})
		case d.Kind == drift.Add && tagPath.MatchString(d.Path):
			tags = append(tags, d.Number)
		default:
			rest = append(rest, d.Number)
		}
	}
	if len(tags) > 0 {
		revert = append(revert, drift.Step{Text: "Remove the added tags in the resource's own service: no deployment removes them.", For: tags})
	}
	if len(rest) > 0 || len(r.Differences) == 0 {
		for _, step := range c.restoration(r) {
			step.For = rest
			revert = append(revert, step)
		}
	}
	return drift.Remedy{Revert: revert, Accept: c.acceptance(r)}
}

// restoration puts back what the template declares.
func (c *check) restoration(r *record) []drift.Step {
	switch {
	case r.Status == drift.Deleted && (r.Type == nestedStackType || slices.Contains(notDriftAware, r.Type)):
		return []drift.Step{{Text: "Take the resource out of the template and deploy, then put it back and deploy again. Its data is not restored."}}
	case slices.Contains(notDriftAware, r.Type):
		return []drift.Step{{Text: "Put the expected values back in the resource's own service: no change set reverts drift on this type."}}
	}
	review := "Check that it restores the resource: it leaves immutable and AWS-managed properties as they are."
	if r.Status == drift.Deleted {
		review = "Check that it creates the resource again. Its data is not restored."
	}
	steps := []drift.Step{
		{Text: "Create a drift-aware change set on the top-level stack. Deploying the same template again reverts nothing."},
		{Text: "Wait for it."},
		{Text: review},
		{Text: "Execute it. It reverts the whole stack, also ignored drift and what other roots and stacks have attached."},
	}
	if c.top == nil {
		return steps
	}
	call := func(arguments ...string) string {
		return c.command(slices.Concat([]string{"cloudformation"}, arguments, []string{"--stack-name", c.top.arn, "--change-set-name", changeSetName})...)
	}
	create := []string{
		"create-change-set", "--deployment-mode", "REVERT_DRIFT", "--use-previous-template",
		"--capabilities", "CAPABILITY_NAMED_IAM", "CAPABILITY_AUTO_EXPAND",
	}
	if c.top.arn != c.arn {
		create = append(create, "--include-nested-stacks")
	}
	// A parameter that is left out goes back to its default.
	for i, name := range slices.Sorted(maps.Keys(c.top.inputs)) {
		if i == 0 {
			create = append(create, "--parameters")
		}
		create = append(create, "ParameterKey="+name+",UsePreviousValue=true")
	}
	steps[0].Command, steps[1].Command = call(create...), call("wait", "change-set-create-complete")
	steps[2].Command, steps[3].Command = call("describe-change-set"), call("execute-change-set")
	return steps
}

// acceptance has no command to deploy with, since only the user knows where the template is kept.
func (c *check) acceptance(r *record) []drift.Step {
	if r.Status == drift.Deleted {
		return []drift.Step{{Text: "Take the resource, and what refers to it, out of the template, and deploy."}}
	}
	return []drift.Step{{
		Text: "Write the live values into the template, and deploy it with a drift-aware change set. This shows them, secrets included.",
		Command: c.command("cloudformation", "detect-stack-resource-drift", "--stack-name", c.arn, "--logical-resource-id", r.Address,
			"--query", "StackResourceDrift.PropertyDifferences"),
	}}
}

// topOf returns the top-level stack of s, described, or nil if it cannot be read.
func (r *region) topOf(ctx context.Context, s stack) *stack {
	for !s.described || s.parent != "" {
		var err *drift.Error
		if s, err = r.stack(ctx, cmp.Or(s.parent, s.arn)); err != nil {
			return nil
		}
	}
	return &s
}
