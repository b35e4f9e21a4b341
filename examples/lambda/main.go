// Lambda is an AWS Lambda function that scans CloudFormation stacks when
// EventBridge calls it, and sends alerts to SNS. template.yaml deploys it, and
// docs/alerts.md describes it.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/sns"
)

// maxReport leaves room within the 6 MB that Lambda allows for a response.
const maxReport = 5 << 20

func main() {
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	cfg, err := config.LoadDefaultConfig(context.Background())
	var f *function
	if err == nil {
		f, err = newFunction(cfg, os.Getenv, log)
	}
	if err != nil {
		log.Error("the function cannot start", "error", err)
		os.Exit(drift.ExitFailed)
	}
	lambda.Start(f.handle)
}

type function struct {
	aws      aws.Config
	options  cloudformation.Options
	followUp notify.FollowUp
	log      *slog.Logger
}

func newFunction(cfg aws.Config, env func(string) string, log *slog.Logger) (*function, error) {
	topic, err := sns.New(cfg, env("TOPIC_ARN"), nil)
	if err != nil {
		return nil, err
	}
	list := func(name string) []string { return strings.Fields(strings.ReplaceAll(env(name), ",", " ")) }
	f := &function{aws: cfg, log: log, options: cloudformation.Options{Stacks: list("STACKS"), Regions: list("REGIONS")}}
	f.followUp.History = env("HISTORY")
	f.followUp.Routes = []notify.Route{{Name: "sns", Sink: topic}}
	f.followUp.Contact = notify.Contact{RunbookURL: env("RUNBOOK_URL"), OnCall: env("ON_CALL")}
	return f, f.followUp.Validate()
}

type response struct {
	Status   drift.Verdict `json:"status"`
	ExitCode int           `json:"exit_code"`
	Headline string        `json:"headline"`
	// Report is left out if it is too large.
	Report json.RawMessage `json:"report,omitempty"`
}

// handle fails only if the alerts or the history did, which only Lambda's own
// Errors metric can then tell. A scan that failed is an alert like any other.
func (f *function) handle(ctx context.Context) (*response, error) {
	rep := f.scan(ctx)
	out := &response{Status: rep.Status(), ExitCode: rep.ExitCode(nil), Headline: report.Headline(rep)}
	f.log.InfoContext(ctx, out.Headline, "status", out.Status)
	if _, err := f.followUp.Run(ctx, rep); err != nil {
		return nil, err
	}
	data, err := json.Marshal(rep)
	if len(data) <= maxReport {
		out.Report = data
	}
	return out, err
}

// scan stops early enough to leave a quarter of the time, or two minutes, for the alerts.
func (f *function) scan(ctx context.Context) *drift.Report {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/4, 2*time.Minute)))
		defer cancel()
	}
	scanner := drift.Scanner{
		Engines: []drift.Engine{cloudformation.New(f.aws, &f.options)},
		// With this the history can drop the findings of a stack that was deleted.
		Request: strings.Join(f.options.Stacks, ",") + " in " + cmp.Or(strings.Join(f.options.Regions, ","), f.aws.Region),
	}
	rep, _ := scanner.Scan(ctx) // The error is in the report.
	return rep
}
