package setup

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/driftscan/driftscan/internal/worktree"
)

// inRepository names a folder by its repository's origin and its path there,
// which are the same in every checkout. Without an origin it returns the
// absolute path.
func inRepository(path string) string {
	abs, _ := filepath.Abs(path) // the engine has found the folder
	abs, _ = filepath.EvalSymlinks(abs)
	if top := worktree.Top(abs); top != "" {
		if origin := originOf(top); origin != "" {
			return origin + " ." + filepath.ToSlash(strings.TrimPrefix(abs, top))
		}
	}
	return abs
}

var (
	originURL = regexp.MustCompile(`(?m)^\s*\[remote "origin"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)`)
	// access matches what differs between clones of one repository: the scheme, a
	// user or token, and a port.
	access = regexp.MustCompile(`^(?:[\w+]+://)?(?:[^/]*@)?([^/:]*)(?::\d+/|:/?|/)`)
)

// originOf returns a checkout's origin as host/path. It reads Git's files, since
// the program may be missing, or refuse a checkout that another user owns.
func originOf(top string) string {
	// In a linked work tree or a submodule, files point to the real folder.
	dir := follow(top, ".git", filepath.Join(top, ".git"))
	config, _ := os.ReadFile(filepath.Join(follow(dir, "commondir", dir), "config"))
	m := originURL.FindSubmatch(config)
	if m == nil {
		return ""
	}
	origin := access.ReplaceAllString(strings.ToLower(strings.TrimSpace(string(m[1]))), "$1/")
	return strings.TrimSuffix(strings.TrimSuffix(origin, "/"), ".git")
}

// follow returns the folder that a file in dir names, if there is such a file.
func follow(dir, file, otherwise string) string {
	data, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return otherwise
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}
