package terraform

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

// backendFiles returns the files that complete the backend's configuration.
func (s *session) backendFiles() ([]string, error) {
	files, err := s.locate("backend configuration file", s.engine.opts.BackendConfigFiles)
	if err != nil {
		return nil, err
	}
	if settings := s.engine.opts.BackendConfig; len(settings) > 0 {
		path := filepath.Join(s.cli.Group.Dir, "backend-config.hcl")
		text, err := backendText(settings)
		if err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return nil, err
		}
		files = append(files, path)
	}
	if s.module.Backend != nil {
		s.learnBackend(config.Constants(s.module.Backend.Args))
	}
	for _, path := range files {
		values, err := config.ReadValues(path)
		if err != nil {
			return nil, drift.Errorf(drift.ErrConfiguration, "reading the backend configuration: %w", err)
		}
		s.learnBackend(values)
	}
	return files, nil
}

// backendText writes settings as HCL. As on Terraform's command line, a value
// is text unless it is a list or an object. Google's credentials are JSON text.
func backendText(settings map[string]string) ([]byte, error) {
	file := hclwrite.NewEmptyFile()
	for name, text := range settings {
		if !hclsyntax.ValidIdentifier(name) {
			return nil, drift.Errorf(drift.ErrConfiguration, "%q is not the name of a backend setting", name)
		}
		value := cty.StringVal(text)
		if name != "credentials" && (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")) {
			value = config.ParseValue(text)
		}
		file.Body().SetAttributeValue(name, value)
	}
	return file.Bytes(), nil
}
