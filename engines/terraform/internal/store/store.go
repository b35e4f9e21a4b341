// Package store keeps providers and their schemas on disk between scans. It
// holds nothing that was read from a cloud or a state.
//
// Several scans may use one store at once. Anything in it that is damaged or
// missing is made again.
package store

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
)

// A Store is a cache folder.
type Store struct {
	dir string

	mu      sync.Mutex
	schemas map[string]*plugin.Schema // by the package's hash
}

// Open makes the folder if it is missing.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return &Store{dir: dir, schemas: map[string]*plugin.Schema{}}, nil
}

// Lock waits for the lock on a file, which the system releases if this process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// lockFolder makes a folder and waits for the right to write in it.
func lockFolder(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return Lock(ctx, filepath.Join(dir, "lock"))
}

// replace writes a file so that a reader sees all of it or none. The caller holds the lock.
func replace(path string, data []byte) error {
	defer os.Remove(path + ".partial") // what a full disk left of it
	if err := os.WriteFile(path+".partial", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".partial", path)
}
