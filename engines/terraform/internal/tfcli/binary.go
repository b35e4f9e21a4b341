// Package tfcli runs the few Terraform and OpenTofu commands that a scan needs.
// No caller can add arguments, so none can make a command write.
package tfcli

import (
	"context"
	"os/exec"
	"regexp"

	"github.com/hashicorp/go-version"

	"github.com/driftscan/driftscan/drift"
)

// A Binary is terraform or tofu.
type Binary struct {
	Path    string
	IsTofu  bool
	Version *version.Version
	// Platform is the one that it installs providers for, such as linux_amd64.
	Platform string
}

// The JSON form of version does not tell the two programs apart.
var versionText = regexp.MustCompile(`(?m)^(Terraform|OpenTofu) v(\S+)\s+on (\w+)`)

// Identify asks the program at path what it is. A version manager's shim goes
// by dir.
func Identify(ctx context.Context, path, dir string, env Env) (*Binary, error) {
	cmd := exec.CommandContext(ctx, path, "version")
	cmd.Dir, cmd.Env = dir, env.List()
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	match := versionText.FindSubmatch(output)
	if match == nil {
		e := drift.Errorf(drift.ErrConfiguration, "%s is neither terraform nor tofu", path)
		if err != nil {
			e = drift.Errorf(drift.ErrConfiguration, "%s version failed: %w", path, err)
		}
		return nil, e.WithHint("Name a working terraform or tofu as the binary.")
	}
	v, err := version.NewVersion(string(match[2]))
	if err != nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "%s has an unknown version: %w", path, err)
	}
	return &Binary{Path: path, IsTofu: string(match[1]) == "OpenTofu", Version: v, Platform: string(match[3])}, nil
}

// Registry returns the host of providers whose source names none.
func (b *Binary) Registry() string {
	if b.IsTofu {
		return "registry.opentofu.org"
	}
	return "registry.terraform.io"
}

var tofuEarlyVariables = version.Must(version.NewVersion("1.8.0"))

// alwaysTakesVariables reports whether every command may evaluate variables,
// for a backend, a module source or a passphrase.
func (b *Binary) alwaysTakesVariables() bool {
	return b.IsTofu && b.Version.Core().GreaterThanOrEqual(tofuEarlyVariables)
}

// Name returns terraform or tofu.
func (b *Binary) Name() string {
	if b.IsTofu {
		return "tofu"
	}
	return "terraform"
}

// Banner returns what the program prints for its version.
func (b *Binary) Banner() []byte {
	product := "Terraform"
	if b.IsTofu {
		product = "OpenTofu"
	}
	return []byte(product + " v" + b.Version.String() + "\non " + b.Platform + "\n")
}
