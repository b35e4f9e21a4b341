package cfntest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

func Example() {
	server := cfntest.NewServer(nil)
	defer server.Close()
	stack := server.AddStack(cfntest.Stack{Name: "orders", Resources: []cfntest.Resource{
		{LogicalID: "Queue", Type: "AWS::SQS::Queue", Properties: `{"VisibilityTimeout": 30}`},
	}})
	stack.SetProperty("Queue", "/VisibilityTimeout", "45")

	out, err := cloudformation.NewFromConfig(server.Config()).DetectStackResourceDrift(context.Background(),
		&cloudformation.DetectStackResourceDriftInput{StackName: aws.String("orders"), LogicalResourceId: aws.String("Queue")})
	if err != nil {
		log.Print(err)
		return
	}
	for _, d := range out.StackResourceDrift.PropertyDifferences {
		fmt.Println(*d.PropertyPath, d.DifferenceType, *d.ExpectedValue, *d.ActualValue)
	}
	// Output: /VisibilityTimeout NOT_EQUAL 30 45
}
