package planstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A folder is an absolute path. gocloud.dev's driver for folders cannot set the
// mode of a file.
type folder string

func openFolder(path string) (place, error) {
	switch {
	case strings.TrimSpace(path) == "":
		return nil, errors.New("it is empty")
	case strings.HasPrefix(path, "~/"): // no shell expands it after an equals sign
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(home, path[1:])
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", path)
	}
	path, err := filepath.Abs(path)
	return folder(path), err
}

func (f folder) write(_ context.Context, sub, name string, data []byte) (string, error) {
	dir := filepath.Join(string(f), sub)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// The folder may lie in a checkout, where the next commit would take the plans along.
	if err := create(filepath.Join(dir, ".gitignore"), []byte("*\n")); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	path := filepath.Join(dir, name)
	if err := create(path, data); err != nil {
		return "", err
	}
	return path, nil
}

// create writes a new private file, and leaves no part of one after a failure.
func create(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // the user chooses the folder
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

func (folder) Close() error { return nil }
