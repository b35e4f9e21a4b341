// Demo builds a small estate on loopback, changes it out of band and scans it.
// It exits with 0 if the scan finds exactly those changes.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/report"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // A closed pipe must not skip the cleanup.
	err := run(ctx, os.Stdout, os.Stderr)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, stdout, stderr io.Writer) (err error) {
	if err := sandbox.ForgetUserSettings(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "demo")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	fmt.Fprintln(stderr, "Starting moto and the CloudFormation simulator on loopback.")
	moto, err := sandbox.StartMoto(ctx, nil)
	if err != nil {
		return err
	}
	defer moto.Close()
	simulator := cfntest.NewServer(nil)
	defer simulator.Close()
	env, err := sandbox.Env(dir, moto.URL)
	if err != nil {
		return err
	}
	// As Options.Env, every remedy would begin by asking for these.
	for name, value := range env {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}

	fmt.Fprintln(stderr, "Applying a Terraform root and deploying a stack.")
	estate := &estate{dir: dir, env: env}
	if err := estate.deploy(ctx, simulator); err != nil {
		return err
	}
	fmt.Fprintln(stderr, "Out of band: opening port 22, deleting a log group, changing a password and a queue.")
	if err := estate.tamper(ctx); err != nil {
		return err
	}

	tf, err := terraform.New([]string{estate.infra()}, &terraform.Options{CacheDir: filepath.Join(dir, "cache")})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, tf.Close()) }()
	show, stopProgress := report.Progress(stderr, nil)
	scanner := drift.Scanner{Engines: []drift.Engine{tf, cloudformation.New(simulator.Config(), nil)}, Progress: show}
	rep, _ := scanner.Scan(ctx) // The error is in the report.
	stopProgress()
	fmt.Fprintln(stderr)
	if err := report.Text(stdout, rep, nil); err != nil {
		return err
	}
	return verify(rep)
}

func verify(rep *drift.Report) error {
	if rep.Failed() {
		return errors.New("the scan failed")
	}
	found := map[string]drift.Status{}
	for _, result := range rep.Results {
		for _, res := range result.Resources {
			found[res.Address] = res.Status
		}
	}
	if !maps.Equal(found, planted) {
		return fmt.Errorf("the scan found\n%v\nand should have found\n%v", found, planted)
	}
	return nil
}
