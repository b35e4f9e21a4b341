// Samples runs one Go sample of the manual. The test appends the samples to this
// file, which holds the imports and the variables that they take for granted.
package main

import (
	"context"
	"log"
	"os"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/drift/cloudtrail"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/drift/inventory"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/setup"
	"github.com/driftscan/driftscan/watch"
)

var (
	samples = map[string]func() error{}

	ctx       = context.Background()
	err       error
	awsConfig aws.Config
	scanner   *drift.Scanner
	rep       *drift.Report
	reports   []*drift.Report
	rules     drift.Rules
	followUp  *notify.FollowUp
	deploy    func(*testing.T, []string) drifttest.Estate
)

func page(context.Context, []history.TargetChanges) error { return nil }

func main() {
	var engine drifttest.Engine
	for _, target := range []string{"a", "b", "c", "d"} {
		engine.Add(target, "queue", "queue.jobs", nil)
	}
	scanner = &drift.Scanner{Engines: []drift.Engine{&engine}}
	rep, err = scanner.Scan(ctx)
	check(err)
	reports = []*drift.Report{rep}
	awsConfig, err = awsconfig.LoadDefaultConfig(ctx)
	check(err)
	check(samples[os.Args[1]]())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
