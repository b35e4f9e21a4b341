package cloudformation_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

// This scans a simulated account. For a real one, pass New the result of
// config.LoadDefaultConfig, and nil options.
func Example() {
	server := cfntest.NewServer(nil)
	defer server.Close()
	server.AddStack(cfntest.Stack{Name: "orders", Resources: []cfntest.Resource{
		{LogicalID: "Queue", Type: "AWS::SQS::Queue", Properties: `{"VisibilityTimeout": 30}`},
		{LogicalID: "Topic", Type: "AWS::SNS::Topic"},
	}}).SetProperty("Queue", "/VisibilityTimeout", "45")

	engine := cloudformation.New(server.Config(), &cloudformation.Options{PollInterval: time.Millisecond})
	scanner := drift.Scanner{Engines: []drift.Engine{engine}}
	report, err := scanner.Scan(context.Background())
	if err != nil {
		log.Print(err)
		return
	}
	for _, result := range report.Results {
		fmt.Println(result.Target.ID, result.Status())
		for _, r := range result.Resources {
			fmt.Println(r.Address, r.Status)
			for _, d := range r.Differences {
				fmt.Println(" ", d.Path, d.Expected, "->", d.Actual)
			}
		}
	}
	// Output:
	// 123456789012/us-east-1/orders DRIFTED
	// Queue MODIFIED
	//   /VisibilityTimeout 30 -> 45
	// Topic IN_SYNC
}

// A region that cannot be listed does not hide the stacks of the others.
func ExampleEngine_Targets() {
	server := cfntest.NewServer(nil)
	defer server.Close()
	server.AddStack(cfntest.Stack{Name: "orders", Region: "us-east-1"})
	server.Fail(cfntest.Fault{Region: "eu-west-1", Code: "AccessDenied"})

	engine := cloudformation.New(server.Config(), &cloudformation.Options{Regions: []string{"us-east-1", "eu-west-1"}})
	targets, err := engine.Targets(context.Background())
	for _, target := range targets {
		fmt.Println(target.ID)
	}
	if e, ok := errors.AsType[*drift.Error](err); ok {
		fmt.Printf("%s: %s\n", e.Scope, e.Message)
	}
	// Output:
	// 123456789012/us-east-1/orders
	// eu-west-1: access to cloudformation:DescribeStacks is denied in eu-west-1
}
