package config

import (
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// PluginCacheDir returns the plugin cache that a command with this environment
// would use, or "".
func PluginCacheDir(env map[string]string, isTofu bool) string {
	if dir := env["TF_PLUGIN_CACHE_DIR"]; dir != "" {
		return dir
	}
	for _, path := range cliConfigFiles(env, isTofu) {
		body, _ := parseFile(path) // most of them do not exist
		expr := arguments(body)["plugin_cache_dir"]
		if expr == nil {
			continue
		}
		// In this file, ${NAME} is an environment variable, like $NAME.
		variables := map[string]cty.Value{}
		for _, traversal := range expr.Variables() {
			variables[traversal.RootName()] = cty.StringVal("${" + traversal.RootName() + "}")
		}
		dir, _ := expr.Value(&hcl.EvalContext{Variables: variables})
		return os.Expand(text(dir), func(name string) string { return env[name] })
	}
	return ""
}

func cliConfigFiles(env map[string]string, isTofu bool) []string {
	for _, name := range []string{"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"} {
		if env[name] != "" {
			return []string{env[name]}
		}
	}
	home := env["HOME"]
	files, _ := filepath.Glob(filepath.Join(home, ".terraform.d", "*.tfrc"))
	if isTofu {
		files = append(files, filepath.Join(home, ".tofurc"), filepath.Join(env["XDG_CONFIG_HOME"], "opentofu", "tofurc"),
			filepath.Join(env["APPDATA"], "tofu.rc"))
	}
	return append(files, filepath.Join(home, ".terraformrc"), filepath.Join(env["APPDATA"], "terraform.rc"))
}
