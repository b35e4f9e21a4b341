package canary_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/driftscan/driftscan/canary"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
)

func Example() {
	ctx := context.Background()
	aws, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		log.Fatal(err)
	}
	trial := canary.Canary{
		ARN:     "arn:aws:sns:us-east-1:123456789012:orders",
		Config:  aws,
		Confirm: func(context.Context, string) bool { return true },
		Scanner: &drift.Scanner{Engines: []drift.Engine{cloudformation.New(aws, nil)}},
	}
	outcome, err := trial.Run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome)
}
