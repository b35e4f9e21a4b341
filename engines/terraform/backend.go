package terraform

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// backendFiles returns the files that complete the backend's configuration.
func (s *session) backendFiles() ([]string, error) {
	files, err := s.locate("backend configuration file", s.effective().backendFiles)
	if err != nil {
		return nil, err
	}
	if settings := s.effective().backend; len(settings) > 0 {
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

// runInit runs init so that it has no state to migrate. With a local backend
// block, a first init fails if there are workspaces, and empties
// terraform.tfstate if the backend's path holds a copy. So the data folder is
// made to say that this backend is already in use. Were that record wrong, init
// would fail without a write.
func (s *session) runInit(ctx context.Context, opts tfcli.InitOptions) error {
	if backend := s.module.Backend; backend != nil && backend.Type == "local" && refuseMigration(s.module) != nil {
		if err := s.recordLocalBackend(opts.BackendConfigFiles); err != nil {
			return err
		}
	}
	return s.cli.Init(ctx, opts)
}

// recordLocalBackend writes what init stores about a local backend.
func (s *session) recordLocalBackend(files []string) error {
	settings := config.Constants(s.module.Backend.Args)
	for _, path := range files {
		values, _ := config.ReadValues(path) // backendFiles has read it once
		maps.Copy(settings, values)
	}
	for name := range settings {
		if name != "path" && name != "workspace_dir" { // init would only say that the backend has changed
			return drift.Errorf(drift.ErrConfiguration, "the local backend has no setting %q", name)
		}
	}
	data, err := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(settings)}.MarshalJSON()
	if err != nil { // a setting is not a constant
		return refuseMigration(s.module)
	}
	record, dir := fmt.Appendf(nil, `{"version": 3, "backend": {"type": "local", "config": %s}}`, data), s.cli.DataDir()
	return errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "terraform.tfstate"), record, 0o600))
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
