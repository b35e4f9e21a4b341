//go:build unix

package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// stamp returns text that changes with any write to the files in dir. It holds
// the time of each inode's last change, which a program cannot set.
func stamp(dir string) (string, error) {
	var lines []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var s unix.Stat_t
		err = unix.Stat(filepath.Join(dir, name), &s)
		lines = append(lines, fmt.Sprintf("%q %d %d %v %v", name, s.Ino, s.Size, s.Mtim, s.Ctim))
		return err
	})
	return digest(lines...), err
}
