package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

// fileMode is that of a shell's redirection: the umask narrows it.
const fileMode = 0o666

// A destination is a file that an output goes to.
type destination struct {
	path      string   // absolute, and past any links
	isSpecial bool     // a device or a pipe, which must not be replaced
	open      *os.File // while it is streamed to
}

func newDestination(path string) (d *destination, err error) {
	// Not every shell expands a tilde after an equals sign.
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		path = home + string(filepath.Separator) + rest
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1]):
		return nil, errors.New("that is a folder: name a file in it")
	case err == nil && !info.Mode().IsRegular():
		return &destination{path: path, isSpecial: true}, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	if path, err = resolved(path); err != nil {
		return nil, err
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".driftscan")
	if err != nil {
		return nil, fmt.Errorf("no file can be made in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	return &destination{path: path}, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// resolved follows links, also to a file that does not exist yet.
func resolved(path string) (string, error) {
	given, name := filepath.Split(path)
	dir, err := filepath.EvalSymlinks(given + ".")
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the folder %s does not exist", filepath.Clean(given))
	} else if err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	if link, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(link) {
			link = dir + string(filepath.Separator) + link
		}
		return resolved(link)
	}
	return filepath.Abs(path)
}

// is reports whether path names the same file, which need not exist.
func (d *destination) is(path string) bool {
	return sameFile(d.path, path) || filepath.Base(d.path) == filepath.Base(path) && sameFile(filepath.Dir(d.path), filepath.Dir(path))
}

// isReadFrom reports whether input is this file, or a folder of reports with it among them.
func (d *destination) isReadFrom(input string) bool {
	return d.is(input) || filepath.Ext(d.path) == ".json" && sameFile(filepath.Dir(d.path), input)
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return first != nil && second != nil && os.SameFile(first, second)
}

// isOpenAs reports whether w writes to path, as stdout does to /dev/stdout.
func isOpenAs(path string, w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok || path == os.DevNull {
		return false
	}
	open, _ := file.Stat()
	named, _ := os.Stat(path)
	return open != nil && named != nil && os.SameFile(open, named)
}

func (d *destination) size() int {
	if info, err := os.Stat(d.path); err == nil {
		return int(info.Size())
	}
	return 0
}

func (d *destination) replace(data []byte) error {
	if d.isSpecial {
		return d.extend(data)
	}
	return maybe.WriteFile(d.path, data, fileMode)
}

func (d *destination) extend(data []byte) error {
	if d.size() > 0 {
		data = append([]byte{'\n'}, data...)
	}
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Write empties the file only when there is something to put in it.
func (d *destination) Write(data []byte) (n int, err error) {
	if d.open == nil {
		if d.open, err = os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode); err != nil {
			return 0, err
		}
	}
	return d.open.Write(data)
}

// Close ends what Write began. The destination may be nil.
func (d *destination) Close() error {
	if d == nil || d.open == nil {
		return nil
	}
	defer func() { d.open = nil }()
	return d.open.Close()
}
