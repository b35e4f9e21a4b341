// Package calls is read, and never run. It calls AWS in each way that the SDK offers.
package calls

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
)

func each(ctx context.Context, client *cfn.Client) {
	_, _ = client.ListExports(ctx, nil)
	_ = client.DeleteStack
	_ = cfn.NewListTypesPaginator(client, nil)
	_ = cfn.NewStackExistsWaiter(client).Wait(ctx, &cfn.DescribeStacksInput{}, 0)
	_ = stscreds.NewAssumeRoleProvider(nil, "")
}
