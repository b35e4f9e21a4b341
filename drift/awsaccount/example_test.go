package awsaccount_test

import (
	"context"
	"fmt"

	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/internal/lookuptest"
)

func ExampleCaller() {
	server := lookuptest.Start(lookuptest.World{})
	defer server.Close()
	ctx := context.Background()
	cfg, _ := server.Config(ctx, "123456789012", "us-east-1") // in a program: config.LoadDefaultConfig

	reach := awsaccount.Caller(cfg)
	own, err := reach(ctx, "123456789012", "eu-west-1")
	fmt.Println(own.Region, err)
	_, err = reach(ctx, "210987654321", "eu-west-1")
	fmt.Println(err)
	// Output:
	// eu-west-1 <nil>
	// the credentials are not those of the account 210987654321
}
