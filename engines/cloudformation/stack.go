package cloudformation

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
)

const nestedStackType = "AWS::CloudFormation::Stack"

// A stack is known by its ARN: a name can be reused, and an alias is a second one.
type stack struct {
	arn, partition, account, region, name string

	// The rest comes from DescribeStacks.
	described bool
	parent    string
	tags      []types.Tag
	// inputs has every parameter, with "" for the value of those in secretInputs.
	inputs map[string]string
	// secretInputs names the parameters that are masked or hold a dynamic reference.
	secretInputs []string
}

func parseStack(id string) (stack, bool) {
	a, err := arn.Parse(id)
	parts := strings.Split(a.Resource, "/")
	if err != nil || a.Service != "cloudformation" || len(parts) != 3 || parts[0] != "stack" {
		return stack{}, false
	}
	return stack{arn: id, partition: a.Partition, account: a.AccountID, region: a.Region, name: parts[1]}, true
}

// setInputs takes the last of the parameters that share a name.
func (s *stack) setInputs(parameters []types.Parameter) {
	s.inputs = map[string]string{}
	for _, p := range parameters {
		name, value := aws.ToString(p.ParameterKey), aws.ToString(p.ParameterValue)
		s.inputs[name] = cmp.Or(aws.ToString(p.ResolvedValue), value)
		if value == "****" || isDynamicReference(value) {
			s.inputs[name], s.secretInputs = "", append(s.secretInputs, name)
		}
	}
}

func (s stack) id() string { return s.account + "/" + s.region + "/" + s.name }

func (s stack) target() drift.Target {
	return drift.Target{
		Engine: engineName,
		ID:     s.id(),
		Labels: map[string]string{"account": s.account, "region": s.region, "stack": s.name},
	}
}

// stacks describes the live stacks of the region, or with a name only that one.
// It returns those that it found before an error.
func (r *region) stacks(ctx context.Context, name *string) ([]stack, *drift.Error) {
	var found []stack
	for pages := cfn.NewDescribeStacksPaginator(r.api, &cfn.DescribeStacksInput{StackName: name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return found, r.explain(ctx, err)
		}
		for _, description := range page.Stacks {
			if description.StackStatus == types.StackStatusDeleteComplete {
				continue
			}
			s, ok := parseStack(aws.ToString(description.StackId))
			if !ok {
				return found, failf(drift.ErrRead, "DescribeStacks gave a stack whose id is not an ARN")
			}
			s.described, s.parent, s.tags = true, aws.ToString(description.ParentId), description.Tags
			s.setInputs(description.Parameters)
			found = append(found, s)
		}
	}
	return found, nil
}

func (r *region) stack(ctx context.Context, name string) (stack, *drift.Error) {
	found, err := r.stacks(ctx, &name)
	if err != nil {
		return stack{}, err
	}
	if len(found) == 0 {
		return stack{}, errDeleted()
	}
	return found[0], nil
}

func errDeleted() *drift.Error { return failf(drift.ErrNotFound, "the stack has been deleted") }

func childrenOf(parent stack, all []stack) []stack {
	return slices.DeleteFunc(slices.Clone(all), func(s stack) bool { return s.parent != parent.arn })
}
