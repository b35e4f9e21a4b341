package setup

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"github.com/driftscan/driftscan/drift"
)

// AWSConfig loads the AWS configuration of a profile, or for "" that of the
// environment. It calls no service.
func AWSConfig(ctx context.Context, profile string) (aws.Config, error) {
	cfg, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithSharedConfigProfile(profile))
	if err != nil {
		return cfg, drift.Errorf(drift.ErrConfiguration, "loading the AWS configuration: %w", err)
	}
	return cfg, nil
}
