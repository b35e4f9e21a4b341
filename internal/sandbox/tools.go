// Package sandbox runs the pinned tools apart from the user's own settings and
// cloud accounts. Tests, the demo and the benchmarks share it.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// A Tool is something that scripts/install-tools.sh installs.
type Tool struct {
	Name string
	path string // below .tools
}

// The pinned tools. The demo's set is Terraform, Python and Mirror.
var (
	Terraform       = Tool{"terraform", "bin/terraform"}
	OldestTerraform = Tool{"terraform-1.5.7", "oldest/bin/terraform"}
	Tofu            = Tool{"tofu", "bin/tofu"}
	Terragrunt      = Tool{"terragrunt", "bin/terragrunt"}
	AWSCLI          = Tool{"the AWS CLI", "bin/aws"}
	// Python is the interpreter that has moto and boto3.
	Python = Tool{"moto", "main/bin/python"}
	// Mirror is a filesystem_mirror with the providers, for terraform and tofu.
	Mirror = Tool{"the provider mirror", "mirror"}
	// FakeProvider is the mirror's folder for the test provider.
	FakeProvider = Tool{"the test provider", "mirror/example.com/driftscan/fake"}
)

// ErrNotInstalled means that a tool is missing from .tools.
var ErrNotInstalled = errors.New("not installed in .tools")

// Path returns the tool's absolute path in the checkout that this package was
// compiled from, or an error that wraps ErrNotInstalled.
func (t Tool) Path() (string, error) {
	_, source, _, _ := runtime.Caller(0)
	if !filepath.IsAbs(source) {
		return "", errors.New("cannot find .tools from a program built with -trimpath")
	}
	path := filepath.Join(filepath.Dir(source), "..", "..", ".tools", t.path)
	_, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("%s is %w", t.Name, ErrNotInstalled)
	}
	return path, err
}
