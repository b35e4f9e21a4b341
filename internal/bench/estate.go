package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/driftscan/driftscan/internal/sandbox"
)

//go:embed service.tf
var serviceCode []byte

const resourcesPerService = 20

// An estate is a number of services that are deployed once, in one apply. Roots
// are then cut from its state.
type estate struct {
	dir       string
	terraform string
	env       map[string]string
	services  int
}

func serviceName(i int) string { return fmt.Sprintf("service%03d", i) }

// rootCode calls the services from first up to end. Each root has its own credentials.
func rootCode(first, end int) []byte {
	names := make([]string, 0, end-first)
	for i := first; i < end; i++ {
		names = append(names, fmt.Sprintf("%q", serviceName(i)))
	}
	return fmt.Appendf(nil, `terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

provider "aws" {
  region     = "us-east-1"
  access_key = "key-%d"
  secret_key = "testing"

  # Without these, the provider puts the bucket or the account before moto's address.
  s3_use_path_style           = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}

module "service" {
  source   = "../service"
  for_each = toset([%s])
  name     = each.key
}
`, first, strings.Join(names, ", "))
}

func write(path string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
}

func (e *estate) run(ctx context.Context, dir string, env map[string]string, args ...string) error {
	merged := maps.Clone(e.env)
	maps.Copy(merged, env)
	cmd := exec.CommandContext(ctx, e.terraform, args...)
	cmd.Dir, cmd.Env = dir, sandbox.Environ(merged)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("terraform %s: %w\n%s", args[0], err, output[max(0, len(output)-2000):])
	}
	return nil
}

func (e *estate) source() string { return filepath.Join(e.dir, "source", "all") }

func (e *estate) deploy(ctx context.Context, services int) error {
	e.services = services
	err := errors.Join(write(filepath.Join(e.source(), "main.tf"), rootCode(0, services)),
		write(filepath.Join(e.source(), "..", "service", "main.tf"), serviceCode))
	if err == nil {
		err = e.run(ctx, e.source(), nil, "init")
	}
	if err == nil {
		err = e.run(ctx, e.source(), nil, "apply", "-auto-approve", "-no-color", "-parallelism=100")
	}
	return err
}

// cut writes, into a new folder, roots of some services each. They have a lock
// file and a state, and no .terraform folder.
func (e *estate) cut(roots, servicesEach int) (folder string, dirs []string, err error) {
	stateData, stateErr := os.ReadFile(filepath.Join(e.source(), "terraform.tfstate"))
	lock, lockErr := os.ReadFile(filepath.Join(e.source(), ".terraform.lock.hcl"))
	var state map[string]json.RawMessage
	var resources []map[string]json.RawMessage
	if err := errors.Join(stateErr, lockErr, json.Unmarshal(stateData, &state), json.Unmarshal(state["resources"], &resources)); err != nil {
		return "", nil, err
	}
	byService := map[string][]map[string]json.RawMessage{}
	for _, r := range resources {
		name := strings.Split(string(r["module"]), `\"`)[1]
		byService[name] = append(byService[name], r)
	}
	if folder, err = os.MkdirTemp(e.dir, "roots"); err != nil {
		return "", nil, err
	}
	errs := []error{write(filepath.Join(folder, "service", "main.tf"), serviceCode)}
	for root := range roots {
		first, end := root*servicesEach, (root+1)*servicesEach
		var own []map[string]json.RawMessage
		for i := first; i < end; i++ {
			own = append(own, byService[serviceName(i)]...)
		}
		state["resources"], _ = json.Marshal(own) // it was JSON a moment ago
		data, _ := json.Marshal(state)
		dir := filepath.Join(folder, fmt.Sprintf("root%03d", root))
		dirs = append(dirs, dir)
		errs = append(errs, write(filepath.Join(dir, "main.tf"), rootCode(first, end)),
			write(filepath.Join(dir, "terraform.tfstate"), data), write(filepath.Join(dir, ".terraform.lock.hcl"), lock))
	}
	return folder, dirs, errors.Join(errs...)
}
