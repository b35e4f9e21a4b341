// Package setup turns a [config.Config] into a Scanner with its engines, as the
// driftscan program does. It links both engines: a program that needs only one
// should make that itself.
package setup

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/engines/terraform/planstore"
	"github.com/driftscan/driftscan/internal/accents"
)

// Options adjusts [New]. Nil means the defaults.
type Options struct {
	// Logger is handed to the engines.
	Logger *slog.Logger
}

// A Scanner is a [drift.Scanner] that owns its engines. Its Engines, Rules,
// Selector and Request come from the configuration. Set the rest, such as Shard
// and Progress, before scanning.
type Scanner struct {
	drift.Scanner
	terraform *terraform.Engine
	plans     *planstore.Store
}

// New makes the engines that cfg asks for. It runs no program and calls no service.
func New(ctx context.Context, cfg *config.Config, opts *Options) (*Scanner, error) {
	logger := cmp.Or(opts, &Options{}).Logger
	s := &Scanner{Scanner: drift.Scanner{Rules: cfg.Rules, Selector: cfg.Selector, Narrowed: cfg.Narrowed}}
	var asked request
	if cfg.UsesCloudFormation() {
		aws, err := AWSConfig(ctx, cfg.Profile)
		if err != nil {
			return nil, err
		}
		options := cloudFormationOptions(cfg)
		options.Logger = logger
		s.Engines = append(s.Engines, cloudformation.New(aws, options))
		asked.addStacks(options, aws.Region)
	}
	var paths []string
	for _, path := range cfg.TerraformPaths() {
		paths = append(paths, accents.AsSaved(path))
	}
	if len(paths) > 0 {
		options := terraformOptions(cfg)
		options.Logger = logger
		var err error
		if location := cfg.Terraform.KeepPlans; location != "" {
			if s.plans, err = planstore.Open(ctx, location); err != nil {
				return nil, err
			}
			options.KeepPlans = s.plans
		}
		if s.terraform, err = terraform.New(paths, options); err != nil {
			_ = s.Close() // nothing has been written
			return nil, err
		}
		s.Engines = append(s.Engines, s.terraform)
		asked.addRoots(paths, options)
	}
	s.Request = asked.String()
	return s, nil
}

// Close releases what the engines keep. Call it after the last scan.
func (s *Scanner) Close() (err error) {
	if s.terraform != nil {
		err = s.terraform.Close()
	}
	if s.plans != nil {
		err = errors.Join(err, s.plans.Close())
	}
	return err
}
