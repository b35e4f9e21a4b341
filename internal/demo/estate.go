package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/sandbox"
)

var (
	//go:embed main.tf
	rootConfig []byte
	//go:embed tamper.py
	tamperScript string
)

// planted is the true status of every resource after tamper.
var planted = map[string]drift.Status{
	"aws_vpc.main":                   drift.InSync,
	"aws_security_group.web":         drift.Modified,
	"aws_cloudwatch_log_group.audit": drift.Deleted,
	"aws_ssm_parameter.db_password":  drift.Modified,
	"Topic":                          drift.InSync,
	"Queue":                          drift.Modified,
}

// An estate is one Terraform root, applied to moto, and one simulated stack.
type estate struct {
	dir   string
	env   map[string]string
	stack *cfntest.LiveStack
}

func (e *estate) infra() string { return filepath.Join(e.dir, "infra") }

func (e *estate) root() string { return filepath.Join(e.infra(), "shop") }

func (e *estate) deploy(ctx context.Context, simulator *cfntest.Server) error {
	e.stack = simulator.AddStack(cfntest.Stack{Name: "orders", Resources: []cfntest.Resource{
		{LogicalID: "Topic", Type: "AWS::SNS::Topic", PhysicalID: "orders-events", Properties: `{"DisplayName": "Orders"}`},
		{LogicalID: "Queue", Type: "AWS::SQS::Queue", PhysicalID: "orders-jobs", Properties: `{"MessageRetentionPeriod": 345600}`},
	}})
	if err := os.MkdirAll(e.root(), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(e.root(), "main.tf"), rootConfig, 0o600); err != nil {
		return err
	}
	if _, err := e.run(ctx, sandbox.Terraform, "init", "-input=false", "-no-color"); err != nil {
		return err
	}
	_, err := e.run(ctx, sandbox.Terraform, "apply", "-auto-approve", "-input=false", "-no-color")
	return err
}

func (e *estate) tamper(ctx context.Context) error {
	e.stack.SetProperty("Queue", "/MessageRetentionPeriod", "60")
	group, err := e.run(ctx, sandbox.Terraform, "output", "-raw", "security_group")
	if err != nil {
		return err
	}
	_, err = e.run(ctx, sandbox.Python, "-I", "-c", tamperScript, group)
	return err
}

// run runs a tool in the root and returns its stdout.
func (e *estate) run(ctx context.Context, tool sandbox.Tool, args ...string) (string, error) {
	path, err := tool.Path()
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Stderr = e.root(), &stderr
	cmd.Env = append(sandbox.Environ(e.env), "TMPDIR="+e.dir) // for the provider's socket
	// Killed outright, Terraform would leave its provider running.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 30 * time.Second
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(path), err, &stderr)
	}
	return string(stdout), nil
}
