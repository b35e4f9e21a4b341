// Terraform-drift scans the Terraform roots at or below each path.
//
//	terraform-drift [-binary PROGRAM] [-workspace NAME] [-format FORMAT] [PATH...]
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

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/report"
)

func main() {
	code, err := run()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "terraform-drift:", err)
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
	var opts terraform.Options
	flags := flag.NewFlagSet("terraform-drift", flag.ContinueOnError)
	formatName := flags.String("format", "text", "text or json")
	flags.StringVar(&opts.Binary, "binary", "", "terraform, tofu or a path")
	flags.Func("workspace", "a workspace to scan (repeatable)", func(name string) error {
		opts.Workspaces = append(opts.Workspaces, name)
		return nil
	})
	if err := flags.Parse(os.Args[1:]); err != nil {
		return 0, err
	}
	format, err := report.FormatNamed(*formatName)
	if err != nil {
		return 0, err
	}
	paths := flags.Args()
	if len(paths) == 0 {
		paths = []string{"."}
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	engine, err := terraform.New(paths, &opts)
	if err != nil {
		return 0, err
	}
	scanner := drift.Scanner{Engines: []drift.Engine{engine}}
	rep, _ := scanner.Scan(ctx) // The error is in the report.
	return rep.ExitCode(nil), errors.Join(engine.Close(), format.Write(os.Stdout, rep, nil))
}
