// Package accents matches names, and finds files, whose accents are stored in another
// form than they were typed in. A keyboard gives é as one character, and macOS saves it as two.
package accents

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Same reports whether two texts differ at most in the form of their accents.
func Same(a, b string) bool { return norm.NFC.String(a) == norm.NFC.String(b) }

// AsSaved returns the path as the file system spells it. A path or part that exists
// as it is given, or in no form, stays as it is.
func AsSaved(path string) string {
	if _, err := os.Lstat(path); err == nil { // as either form does on macOS
		return filepath.FromSlash(path)
	}
	const separator = string(filepath.Separator)
	steps := strings.Split(filepath.FromSlash(path), separator)
	for i, step := range steps {
		if norm.NFC.String(step) == norm.NFD.String(step) {
			continue
		}
		entries, _ := os.ReadDir(strings.Join(append(steps[:i:i], "."), separator)) // opening the path reports this
		for _, entry := range entries {
			if Same(entry.Name(), step) {
				if steps[i] = entry.Name(); steps[i] == step {
					break
				}
			}
		}
	}
	return strings.Join(steps, separator)
}
