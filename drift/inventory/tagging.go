package inventory

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"

	"github.com/driftscan/driftscan/internal/awsfailure"
)

// Tagging is the Resource Groups Tagging API, the [Source] that needs no set-up.
type Tagging struct{}

// Name returns "tagging".
func (Tagging) Name() string { return "tagging" }

// BlindSpots says what the tagging API misses.
func (Tagging) BlindSpots() []string {
	return []string{
		"The tagging API cannot see a resource that has never had a tag, or any IAM role or user.",
		"It may still list a resource that has been deleted.",
	}
}

// List calls GetResources.
func (Tagging) List(ctx context.Context, cfg aws.Config, at Place) (items []Item, err error) {
	pages := tagging.NewGetResourcesPaginator(tagging.NewFromConfig(cfg), &tagging.GetResourcesInput{ResourcesPerPage: aws.Int32(100)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return items, awsfailure.Explain(err, "tag:GetResources")
		}
		for _, mapping := range page.ResourceTagMappingList {
			item := Item{ARN: aws.ToString(mapping.ResourceARN), Tags: map[string]string{}}
			for _, tag := range mapping.Tags {
				item.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
			}
			// Global resources come mixed with those of the region that hosts them.
			a, _ := arn.Parse(item.ARN)
			if isGlobal := a.Region == "" && a.Service != "s3"; isGlobal == (at.Region == Global) {
				items = append(items, item)
			}
		}
	}
	return items, nil
}
