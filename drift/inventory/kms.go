package inventory

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"

	"github.com/driftscan/driftscan/internal/awsfailure"
)

// awsKeys returns the ids of the keys that AWS manages, which only their aliases show.
func awsKeys(ctx context.Context, cfg aws.Config) (map[string]bool, error) {
	ids := map[string]bool{}
	for pages := kms.NewListAliasesPaginator(kms.NewFromConfig(cfg), &kms.ListAliasesInput{Limit: aws.Int32(100)}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, awsfailure.Explain(err, "kms:ListAliases")
		}
		for _, alias := range page.Aliases {
			if strings.HasPrefix(aws.ToString(alias.AliasName), "alias/aws/") {
				ids[aws.ToString(alias.TargetKeyId)] = true
			}
		}
	}
	return ids, nil
}
