// Package worktree finds the top of a Git working tree, without running git.
package worktree

import (
	"os"
	"path/filepath"
)

// IsTop reports whether dir is the top of a working tree.
func IsTop(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// Top returns the top of the working tree that holds dir, or "".
func Top(dir string) string {
	for !IsTop(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return dir
}
