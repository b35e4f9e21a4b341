package cloudformation

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/organizations/types"

	"github.com/driftscan/driftscan/drift"
)

const wholeOrganization = "(organization)"

// unusable holds the states in which an account takes no calls. One that is
// about to be closed still does.
var unusable = []types.AccountState{types.AccountStateSuspended, types.AccountStateClosed, types.AccountStatePendingActivation}

// members returns a door for each of the organization's accounts that could be
// listed, some perhaps twice, and a failure for each part that could not.
func (e *Engine) members(ctx context.Context) (doors []door, failures []entry) {
	own, failure := e.identify(ctx, e.base)
	if failure != nil {
		return nil, []entry{refusedAt(wholeOrganization, failure)}
	}
	e.lister.Store(&own)
	org, dir := e.opts.Organization, directory{api: organizations.NewFromConfig(e.clientConfig(e.base, e.base.home()))}
	report := func(scope string, err error) {
		if err != nil {
			failures = append(failures, refusedAt(scope, e.base.credentials.explain(ctx, e.base.home(), err)))
		}
	}
	if len(org.Units) == 0 {
		report(wholeOrganization, dir.listAll(ctx))
	}
	for _, unit := range org.Units {
		report(unit, dir.listBelow(ctx, unit))
	}

	for _, member := range dir.accounts {
		d := door{account: aws.ToString(member.Id)}
		if slices.Contains(unusable, member.State) || e.opts.excludes(d.account) {
			continue
		}
		if d.account != own {
			listed, _ := arn.Parse(aws.ToString(member.Arn)) // only for its partition
			d.role = arn.ARN{Partition: cmp.Or(listed.Partition, "aws"), Service: "iam", AccountID: d.account, Resource: "role/" + org.Role}.String()
		}
		doors = append(doors, d)
	}
	if len(doors)+len(failures) == 0 {
		failures = append(failures, refusedAt(wholeOrganization, failf(drift.ErrConfiguration, "no active account of the organization is selected").
			WithHint("Check the units and the excluded accounts.")))
	}
	return doors, failures
}

// A directory collects the accounts that AWS Organizations lists.
type directory struct {
	api      *organizations.Client
	accounts []types.Account
}

func (d *directory) listAll(ctx context.Context) error {
	for pages := organizations.NewListAccountsPaginator(d.api, nil); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		d.accounts = append(d.accounts, page.Accounts...)
	}
	return nil
}

func (d *directory) listBelow(ctx context.Context, unit string) error {
	for pages := organizations.NewListAccountsForParentPaginator(d.api, &organizations.ListAccountsForParentInput{ParentId: &unit}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		d.accounts = append(d.accounts, page.Accounts...)
	}
	in := &organizations.ListOrganizationalUnitsForParentInput{ParentId: &unit}
	for pages := organizations.NewListOrganizationalUnitsForParentPaginator(d.api, in); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, child := range page.OrganizationalUnits {
			if err := d.listBelow(ctx, aws.ToString(child.Id)); err != nil {
				return err
			}
		}
	}
	return nil
}
