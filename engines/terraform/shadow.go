package terraform

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

// shadow builds, below base, a stand-in for dir in which the lock file is a
// copy and all else is a link. Its ancestors link their other entries too, so
// that a path such as ../../modules leads where it should.
func shadow(dir, base string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	standIn := filepath.Join(base, dir[len(filepath.VolumeName(dir)):])
	if err := os.MkdirAll(standIn, 0o700); err != nil {
		return "", err
	}
	lock, err := os.ReadFile(filepath.Join(dir, config.LockFile))
	if err == nil {
		err = os.WriteFile(filepath.Join(standIn, config.LockFile), lock, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	for from, to, own := dir, standIn, config.LockFile; ; {
		entries, _ := os.ReadDir(from) // an ancestor may be closed to listing
		for _, entry := range entries {
			if name := entry.Name(); name != own {
				if err := os.Symlink(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
					return "", fmt.Errorf("making a stand-in for a root whose lock file is missing or out of date: %w", err)
				}
			}
		}
		if from == filepath.Dir(from) {
			return standIn, nil
		}
		from, to, own = filepath.Dir(from), filepath.Dir(to), filepath.Base(from)
	}
}
