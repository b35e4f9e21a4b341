//go:build linux

package soak

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"go.uber.org/goleak"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/setup"
)

// Each scan is a process of its own, made of this test binary, so that its
// limits, signals, goroutines and children are no other scan's.

const (
	jobVariable = "DRIFTSCAN_SOAK_JOB"
	// exitBroken is for a scan that could not be set up, or that left something behind.
	exitBroken = 70
)

// A job is what a scanning process is to do.
type job struct {
	Binary, CacheDir string
	PlainRoute       bool
	Mode             drift.Mode
	BackendConfig    map[string]string
	ShowValues       bool
	// Inspect also prints the dry run, the audit, and the report as fmt has it.
	Inspect       bool
	TargetTimeout time.Duration
	// MaxFileSize, if set, stands for a full disk: a write past it fails.
	MaxFileSize *uint64
	Outputs     []string
	// Config is a driftscan.yaml, for its history and alerts.
	Config string
}

func TestMain(m *testing.M) {
	text := os.Getenv(jobVariable)
	if text == "" {
		m.Run()
		return
	}
	code, err := runJob(text)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = exitBroken
	}
	os.Exit(code)
}

func runJob(text string) (int, error) {
	var j job
	if err := errors.Join(json.Unmarshal([]byte(text), &j), os.Unsetenv(jobVariable)); err != nil {
		return 0, err
	}
	if size := j.MaxFileSize; size != nil {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: *size, Max: *size}); err != nil {
			return 0, err
		}
	}
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt) // a late signal must not kill the process either
	before := goleak.IgnoreCurrent()
	code, err := j.scan(ctx)
	if err != nil {
		return 0, err
	}
	// Before the exit, which would have the watchdogs clear up after a careless scan.
	return code, settles(func() error { return errors.Join(goleak.Find(before), leftovers(os.Getpid(), os.TempDir())) })
}

// scan does what the scan command does, with shorter waits.
func (j *job) scan(ctx context.Context) (int, error) {
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	cfg, err := config.Load(j.Config)
	if err != nil {
		return 0, err
	}
	followUp, followUpErr := setup.NewFollowUp(ctx, cfg)
	outputs, outputsErr := report.NewOutputs(j.Outputs, &report.OutputOptions{Default: "json"})
	aws, awsErr := awsconfig.LoadDefaultConfig(ctx)
	roots, rootsErr := terraform.New(nil, &terraform.Options{
		Binary: j.Binary, CacheDir: j.CacheDir, NoProviderHost: j.PlainRoute, Mode: j.Mode, BackendConfig: j.BackendConfig, Logger: logger,
	})
	if err := errors.Join(followUpErr, outputsErr, awsErr, rootsErr); err != nil {
		return 0, err
	}
	stacks := cloudformation.New(aws, &cloudformation.Options{PollInterval: 10 * time.Millisecond, RequestsPerSecond: 1e4, Logger: logger})
	progress, stop := report.Progress(os.Stderr, nil)
	scanner := drift.Scanner{
		Engines: []drift.Engine{roots, stacks}, Request: "everything", ShowValues: j.ShowValues, Progress: outputs.Progress(progress),
		TargetTimeout: j.TargetTimeout, Retries: 1, RetryDelay: 10 * time.Millisecond,
	}
	rep, _ := scanner.Scan(ctx) // the report has the error too
	stop()
	if j.Inspect {
		steps, stepsErr := scanner.DryRun(ctx)
		audit, auditErr := scanner.Audit(ctx)
		fmt.Fprintf(os.Stderr, "%+v\n%#v\n", rep, rep)
		err = errors.Join(stepsErr, auditErr, json.NewEncoder(os.Stderr).Encode(steps), report.AuditJSON(os.Stderr, audit))
	}
	if err := errors.Join(err, roots.Close()); err != nil {
		return 0, err
	}

	code := rep.ExitCode(nil)
	writeErr := outputs.Write(rep)
	_, followUpErr = followUp.Run(ctx, rep)
	if err := errors.Join(writeErr, followUpErr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code |= drift.ExitFailed
	}
	return code, nil
}
