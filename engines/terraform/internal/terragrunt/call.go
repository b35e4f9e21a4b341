package terragrunt

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// A Setup is what Terragrunt has made ready for Terraform in one unit.
type Setup struct {
	// Dir holds the code, with the generated files.
	Dir string
	// Env has the inputs, the credentials of an assumed role, and perhaps TF_WORKSPACE.
	Env                          tfcli.Env
	VarFiles, BackendConfigFiles []string
	BackendConfig                map[string]string
}

// A call is one start of the stand-in.
type call struct {
	dir  string
	args []string
	env  tfcli.Env
}

func readCall(folder string) (call, error) {
	args, argsErr := os.ReadFile(filepath.Join(folder, "args"))
	env, envErr := os.ReadFile(filepath.Join(folder, "env"))
	words := strings.Split(strings.TrimSuffix(string(args), "\x00"), "\x00")
	c := call{dir: words[0], args: words[1:], env: tfcli.Env{}}
	for entry := range strings.SplitSeq(string(env), "\x00") {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			c.env[name] = value
		}
	}
	if len(c.args) == 0 {
		c.args = []string{""}
	}
	return c, errors.Join(argsErr, envErr)
}

// setupOf takes the variables and the backend's settings from the arguments of
// a unit's init and its last command, and drops every other argument. Each -var
// is written to a file in folder, so that the order holds.
func setupOf(init, last call, folder string) (Setup, error) {
	setup := Setup{Dir: last.dir, Env: init.env.With(last.env), BackendConfig: map[string]string{}}
	inDir := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(last.dir, path)
	}
	for _, option := range options(init.args) {
		if option.name != "backend-config" {
			continue
		}
		if name, value, ok := strings.Cut(option.value, "="); ok {
			setup.BackendConfig[name] = value
		} else {
			setup.BackendConfigFiles = append(setup.BackendConfigFiles, inDir(option.value))
		}
	}
	for _, option := range options(last.args) {
		switch option.name {
		case "var-file":
			setup.VarFiles = append(setup.VarFiles, inDir(option.value))
		case "var":
			path, err := writeVariable(last.dir, folder, option.value)
			if err != nil {
				return setup, err
			}
			setup.VarFiles = append(setup.VarFiles, path)
		}
	}
	return setup, nil
}

func writeVariable(dir, folder, assignment string) (string, error) {
	name, text, _ := strings.Cut(assignment, "=")
	if !hclsyntax.ValidIdentifier(name) {
		return "", drift.Errorf(drift.ErrConfiguration, "a -var in extra_arguments does not start with the name of a variable")
	}
	module, _ := config.Load(dir) // the scan reports a broken file
	content := hclwrite.NewEmptyFile()
	content.Body().SetAttributeValue(name, module.VariableValue(name, text))
	file, err := os.CreateTemp(folder, "*.tfvars")
	if err != nil {
		return "", err
	}
	_, err = content.WriteTo(file)
	return file.Name(), errors.Join(err, file.Close())
}

type option struct{ name, value string }

// options reads both -name=value and -name value.
func options(args []string) []option {
	var all []option
	for i, arg := range args {
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !hasValue && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.HasPrefix(arg, "-") {
			all = append(all, option{name, value})
		}
	}
	return all
}
