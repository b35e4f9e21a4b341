package sns_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/sns"
)

func Example() {
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Println(r.FormValue("Action"), r.FormValue("Subject"))
	}))
	defer service.Close()
	cfg := aws.Config{BaseEndpoint: &service.URL} // in a program: config.LoadDefaultConfig
	var engine drifttest.Engine
	engine.Add("network", "vpc", "vpc.main", nil).Delete()
	ctx := context.Background()
	rep, _ := (&drift.Scanner{Engines: []drift.Engine{&engine}}).Scan(ctx)

	sink, err := sns.New(cfg, "arn:aws:sns:eu-west-1:123456789012:drift", nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	notifier := notify.Notifier{Routes: []notify.Route{{Name: "ops", Sink: sink}}}
	if err := notifier.Send(ctx, rep); err != nil {
		fmt.Println(err)
	}
	// Output: Publish Drift in network
}
