package config

import (
	"os"
	"path/filepath"
)

// PluginCacheDir returns the plugin cache that a command with this environment
// would use, or "".
func PluginCacheDir(env map[string]string, isTofu bool) string {
	if dir := env["TF_PLUGIN_CACHE_DIR"]; dir != "" {
		return dir
	}
	for _, path := range cliConfigFiles(env, isTofu) {
		body, _ := parseFile(path) // most of them do not exist
		if dir := Literal(arguments(body)["plugin_cache_dir"]); dir != "" {
			return os.Expand(dir, func(name string) string { return env[name] })
		}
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
