package tfcli

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Env is the environment of a command.
type Env map[string]string

// Ambient returns this process's environment with overrides laid over it.
func Ambient(overrides map[string]string) Env {
	env := Env{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env[name] = value
		}
	}
	return env.With(overrides)
}

// With returns a copy with more variables.
func (e Env) With(more map[string]string) Env {
	env := maps.Clone(e)
	maps.Copy(env, more)
	return env
}

// steering holds the prefixes of the variables that would change what a command
// does or where it writes, or have it log secrets.
var steering = []string{
	"TF_CLI_ARGS", "TF_WORKSPACE", "TF_LOG", "TF_REATTACH_PROVIDERS", "TF_DATA_DIR", "TF_TEMP_LOG_PATH",
	"TF_ACC_LOG", "TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE", "TF_SKIP_PROVIDER_VERIFY", "TF_DISABLE_PLUGIN_TLS",
	// A Git hook has these set, and they would lead every git command to the checkout.
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
}

// Unattended returns a copy that is safe for a scan.
func (e Env) Unattended() Env {
	env := maps.Clone(e)
	maps.DeleteFunc(env, func(name, _ string) bool {
		return slices.ContainsFunc(steering, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	return env.With(Env{"TF_IN_AUTOMATION": "1", "TF_INPUT": "0", "CHECKPOINT_DISABLE": "1", "GIT_TERMINAL_PROMPT": "0"})
}

// List returns the form that exec.Cmd takes.
func (e Env) List() []string {
	list := make([]string, 0, len(e))
	for name, value := range e {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}

// LookPath is exec.LookPath with this environment's PATH. The result is absolute.
func (e Env) LookPath(name string) (string, error) {
	if filepath.Base(name) == name {
		for _, dir := range filepath.SplitList(e["PATH"]) {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
				return path, nil
			}
		}
		if _, hasPath := e["PATH"]; hasPath {
			return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
