// Package accents finds files whose accents are stored in another form than they
// were typed in. A keyboard gives é as one character, and macOS saves it as two.
package accents

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// AsSaved returns the path as the file system spells it. A path or part that exists
// as it is given, or in no form, stays as it is.
func AsSaved(path string) string {
	if _, err := os.Lstat(path); err == nil { // as either form does on macOS
		return filepath.FromSlash(path)
	}
	const separator = string(filepath.Separator)
	steps := strings.Split(filepath.FromSlash(path), separator)
	for i, step := range steps {
		composed := norm.NFC.String(step)
		if composed == norm.NFD.String(step) {
			continue
		}
		entries, _ := os.ReadDir(strings.Join(append(steps[:i:i], "."), separator)) // opening the path reports this
		for _, entry := range entries {
			if norm.NFC.String(entry.Name()) == composed {
				if steps[i] = entry.Name(); steps[i] == step {
					break
				}
			}
		}
	}
	return strings.Join(steps, separator)
}
