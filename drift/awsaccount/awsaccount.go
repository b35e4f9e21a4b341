// Package awsaccount says how to reach each AWS account, so that none is ever
// read with the credentials of another.
package awsaccount

import (
	"context"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsfailure"
)

// A ConfigFunc returns the configuration for one account and region, or an error
// if it has no credentials of that account. It is called concurrently.
// The CloudFormation engine's method Config is one.
type ConfigFunc func(ctx context.Context, account, region string) (aws.Config, error)

// Caller returns a ConfigFunc for the one account that cfg's credentials belong
// to, which it asks STS for. It refuses every other account.
func Caller(cfg aws.Config) ConfigFunc {
	var mu sync.Mutex
	var caller string
	return func(ctx context.Context, account, region string) (aws.Config, error) {
		regional := cfg.Copy()
		regional.Region = region
		mu.Lock()
		defer mu.Unlock()
		if caller == "" {
			out, err := sts.NewFromConfig(regional).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
			if err != nil {
				return aws.Config{}, awsfailure.Explain(err, "sts:GetCallerIdentity")
			}
			caller = aws.ToString(out.Account)
		}
		if caller == "" || account != caller {
			return aws.Config{}, drift.Errorf(drift.ErrConfiguration, "the credentials are not those of the account %s", account).
				WithHint("Add a profile or a role for it.")
		}
		return regional, nil
	}
}
