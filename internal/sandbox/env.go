package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Env returns a whole environment for the tools: dummy AWS credentials, every
// AWS call sent to awsEndpoint, providers from the mirror alone and the pinned
// tools first on PATH. home, an existing folder, becomes HOME and receives the
// CLI configuration.
//
// Settings that would lead elsewhere are present but empty, so that the result
// also works when it is laid over the user's environment.
func Env(home, awsEndpoint string) (map[string]string, error) {
	terraform, err := Terraform.Path()
	if err != nil {
		return nil, err
	}
	mirror, err := Mirror.Path()
	if err != nil {
		return nil, err
	}
	cliConfig := filepath.Join(home, "mirror.tfrc")
	text := fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
	if err := os.WriteFile(cliConfig, text, 0o600); err != nil {
		return nil, err
	}
	env := map[string]string{
		"PATH":           filepath.Dir(terraform) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME":           home,
		"XDG_CACHE_HOME": filepath.Join(home, ".cache"),

		"CHECKPOINT_DISABLE":  "1",
		"TF_CLI_CONFIG_FILE":  cliConfig,
		"TF_PLUGIN_CACHE_DIR": "",

		"AWS_ACCESS_KEY_ID":           "testing",
		"AWS_SECRET_ACCESS_KEY":       "testing",
		"AWS_SESSION_TOKEN":           "",
		"AWS_PROFILE":                 "",
		"AWS_DEFAULT_PROFILE":         "",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_REGION":                  "us-east-1",
		"AWS_DEFAULT_REGION":          "us-east-1",
		"AWS_EC2_METADATA_DISABLED":   "true",
	}
	SendAWSTo(env, awsEndpoint)
	return env, nil
}

// SendAWSTo points every AWS call at an endpoint. STS needs a variable of its own,
// since the SDK assumes a profile's role without looking at AWS_ENDPOINT_URL.
func SendAWSTo(env map[string]string, endpoint string) {
	env["AWS_ENDPOINT_URL"], env["AWS_ENDPOINT_URL_STS"] = endpoint, endpoint
}

// Environ returns env in the form that exec.Cmd takes. It leaves out what is
// empty: boto3 would take an empty AWS_PROFILE for a name.
func Environ(env map[string]string) []string {
	list := make([]string, 0, len(env))
	for name, value := range env {
		if value != "" {
			list = append(list, name+"="+value)
		}
	}
	slices.Sort(list)
	return list
}

// ForgetUserSettings unsets whatever could lead a tool to a real account, such
// as AWS_ENDPOINT_URL_EC2 or TF_CLI_ARGS.
func ForgetUserSettings() (err error) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "TF_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return err
}
