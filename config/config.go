// Package config reads driftscan.yaml, as docs/configuration.md describes it.
// It imports no engine: package setup turns a Config into engines and a Scanner.
package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/drift"
)

// DefaultFile is the file that a program reads when none is named.
const DefaultFile = "driftscan.yaml"

// maxSize is the most bytes that a file may have.
const maxSize = 1 << 20

// A Config holds the settings of one file. The zero value is the defaults.
type Config struct {
	Terraform      Terraform
	CloudFormation CloudFormation
	// Selector is for [drift.Scanner.Selector].
	Selector drift.Selector
	// Profile is the AWS profile that both engines use.
	Profile string
	// Concurrency is the most targets that each engine scans at once.
	Concurrency int
	// Rules is for [drift.Scanner.Rules].
	Rules drift.Rules
	// FailOn is for [drift.ExitOptions.FailOn].
	FailOn drift.Severity
	// Who and Unmanaged say what is looked up once a report is whole.
	Who       Who
	Unmanaged Unmanaged
	// Narrowed is for [drift.Scanner.Narrowed]. [Config.With] sets it.
	Narrowed bool
	// History and Alerts say what follows a scan.
	History History
	Alerts  Alerts
	// Watch says when to scan.
	Watch Watch
}

// Load reads the named file. Its error is a [*drift.Error] of the kind
// [drift.ErrConfiguration], which names the line and has a hint.
func Load(name string) (*Config, error) {
	file, err := os.Open(name) //nolint:gosec // the caller chooses the file
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, unreadable(err)
	}
	return Parse(name, data)
}

func unreadable(err error) error {
	return drift.Errorf(drift.ErrConfiguration, "reading the configuration: %w", err)
}

// LoadDefault reads the DefaultFile in a folder, also if it is spelled .yml.
// Without one it returns the defaults.
func LoadDefault(dir string) (*Config, error) {
	var found []string
	for _, name := range []string{DefaultFile, "driftscan.yml"} {
		name = filepath.Join(dir, name)
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			found = append(found, name)
		}
	}
	switch len(found) {
	case 0:
		return &Config{}, nil
	case 1:
		return Load(found[0])
	}
	return nil, drift.Errorf(drift.ErrConfiguration, "there is both %s and %s", found[0], found[1]).WithHint("Keep one of them.")
}

// Parse is like [Load], for the contents of the named file.
func Parse(name string, data []byte) (*Config, error) {
	d := &decoder{file: name}
	var c Config
	d.config(d.document(data), &c)
	if d.err != nil {
		return nil, d.err
	}
	return &c, nil
}
