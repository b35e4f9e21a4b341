package inventory

import (
	"cmp"
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	explorer "github.com/aws/aws-sdk-go-v2/service/resourceexplorer2"
	"github.com/aws/aws-sdk-go-v2/service/resourceexplorer2/types"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsfailure"
)

// ResourceExplorer is AWS Resource Explorer, a [Source] that also sees resources
// without tags. It asks through each account's default view.
type ResourceExplorer struct {
	// IndexRegion is the region of the aggregator index. By default each region
	// is asked for its own resources.
	IndexRegion string
}

// Name returns "resource-explorer".
func (ResourceExplorer) Name() string { return "resource-explorer" }

// BlindSpots says what Resource Explorer misses.
func (ResourceExplorer) BlindSpots() []string {
	return []string{
		"Resource Explorer sees only the types that it supports, in regions that have an index, through the filter of the default view.",
		"Its index lags behind changes, and without full set-up it may lack older resources that have no tags.",
	}
}

// List calls ListResources, since Search ends after 1,000 results.
func (r ResourceExplorer) List(ctx context.Context, cfg aws.Config, at Place) (items []Item, err error) {
	cfg.Region = cmp.Or(r.IndexRegion, cfg.Region)
	client := explorer.NewFromConfig(cfg)
	// The first search in a region can have AWS create an index, and a scan changes nothing.
	index, err := client.GetIndex(ctx, &explorer.GetIndexInput{})
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing || err == nil && index.State == types.IndexStateDeleted {
		return nil, drift.Errorf(drift.ErrNotFound, "Resource Explorer has no index in %s", cfg.Region)
	} else if err != nil {
		return nil, awsfailure.Explain(err, "resource-explorer-2:GetIndex")
	}
	if index.Type != types.IndexTypeAggregator && r.IndexRegion != "" && at.Region != Global && at.Region != r.IndexRegion {
		return nil, drift.Errorf(drift.ErrConfiguration, "Resource Explorer's index in %s is not an aggregator, so it lacks %s", cfg.Region, at.Region)
	}
	pages := explorer.NewListResourcesPaginator(client, &explorer.ListResourcesInput{
		Filters:    &types.SearchFilter{FilterString: aws.String("accountid:" + at.Account + " region:" + at.Region)},
		MaxResults: aws.Int32(999), // 1,000 would give no token for the next page
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if _, noView := errors.AsType[*types.UnauthorizedException](err); noView {
			return items, drift.Errorf(drift.ErrPermission, "Resource Explorer has no default view in %s that this identity may use", cfg.Region)
		} else if err != nil {
			return items, awsfailure.Explain(err, "resource-explorer-2:ListResources")
		}
		for _, res := range page.Resources {
			// A view may span an organization.
			if aws.ToString(res.OwningAccountId) == at.Account && aws.ToString(res.Region) == at.Region {
				items = append(items, Item{ARN: aws.ToString(res.Arn), Type: aws.ToString(res.CfnResourceType), Tags: tagsOf(res)})
			}
		}
	}
	return items, nil
}

// tagsOf finds none unless the view includes tags.
func tagsOf(res types.Resource) map[string]string {
	tags := map[string]string{}
	for _, property := range res.Properties {
		var list []struct{ Key, Value string }
		if aws.ToString(property.Name) == "tags" && property.Data != nil && property.Data.UnmarshalSmithyDocument(&list) == nil {
			for _, tag := range list {
				tags[tag.Key] = tag.Value
			}
		}
	}
	return tags
}
