// Cloudformation-drift scans the named CloudFormation stacks, or else all of them.
//
//	cloudformation-drift [-region NAME] [-format FORMAT] [STACK...]
//
// It exits with 0 for no drift, 1 for a failure, 2 for drift and 3 for both.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/report"
)

func main() {
	code, err := run()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "cloudformation-drift:", err)
		code |= drift.ExitFailed
	}
	os.Exit(code)
}

func run() (code int, err error) {
	// Left alone, a panic or a bad flag would exit with 2, which means drift.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic with a value of type %T", p)
		}
	}()
	flags := flag.NewFlagSet("cloudformation-drift", flag.ContinueOnError)
	formatName := flags.String("format", "text", "text or json")
	region := flags.String("region", "", "the region, in place of the AWS configuration's")
	if err := flags.Parse(os.Args[1:]); err != nil {
		return 0, err
	}
	format, err := report.FormatNamed(*formatName)
	if err != nil {
		return 0, err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(*region))
	if err != nil {
		return 0, err
	}
	engine := cloudformation.New(cfg, &cloudformation.Options{Stacks: flags.Args()})
	scanner := drift.Scanner{Engines: []drift.Engine{engine}}
	rep, _ := scanner.Scan(ctx) // The error is in the report.
	return rep.ExitCode(nil), format.Write(os.Stdout, rep, nil)
}
