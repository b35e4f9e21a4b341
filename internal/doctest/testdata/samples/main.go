// Samples runs one Go sample of the manual. The test appends the samples to this
// file, which holds the imports and the variables that they take for granted.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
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

	ctx       context.Context
	err       error
	awsConfig aws.Config
	scanner   *drift.Scanner
	rep       *drift.Report
	reports   []*drift.Report
	rules     drift.Rules
	followUp  = &notify.FollowUp{History: "past", Recorded: func(*history.Changes) { fmt.Println("recorded") }}
)

func main() {
	ctx, _ = signal.NotifyContext(context.Background(), syscall.SIGTERM)
	awsConfig, err = awsconfig.LoadDefaultConfig(ctx)
	check(err)
	scanner = &drift.Scanner{Engines: []drift.Engine{cloudformation.New(awsConfig, &cloudformation.Options{PollInterval: time.Millisecond})}}
	rep, err = scanner.Scan(ctx)
	check(err)
	reports = []*drift.Report{rep}
	check(samples[os.Args[1]]())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func show(rep *drift.Report) { check(report.Text(os.Stdout, rep, nil)) }

func scan(engine drift.Engine) {
	rep, err := (&drift.Scanner{Engines: []drift.Engine{engine}}).Scan(ctx)
	show(rep)
	check(err)
}

func page(_ context.Context, targets []history.TargetChanges) error {
	fmt.Println("paged about", targets[0].Target.ID)
	return nil
}

func asTest(test func(*testing.T)) func() error {
	return func() error {
		os.Args = []string{"samples", "-test.v"}
		testing.Main(nil, []testing.InternalTest{{Name: "Sample", F: test}}, nil, nil)
		return nil
	}
}

// A fixture is the reader's own, over an estate in memory.
type fixture struct {
	engine    drifttest.Engine
	resources map[string]*drifttest.Resource
}

func deploy(_ *testing.T, names []string) drifttest.Estate {
	f := &fixture{resources: map[string]*drifttest.Resource{}}
	for _, name := range names {
		f.resources[name] = f.engine.Add("app", "queue", "queue."+name, nil)
	}
	return f
}

func (f *fixture) Engine() drift.Engine            { return &f.engine }
func (f *fixture) Modify(name, value string)       { f.resources[name].Set("description", value) }
func (f *fixture) PlantSecret(name, secret string) { f.resources[name].Set("password", secret) }
func (f *fixture) Delete(name string)              { f.resources[name].Delete() }
func (f *fixture) Break(name string)               { f.resources[name].Fail(os.ErrPermission) }
func (f *fixture) Hang(name string) func()         { return f.resources[name].Hang() }
