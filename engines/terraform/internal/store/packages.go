package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

// A Package is an installed provider whose content has been checked.
type Package struct {
	// Hash is the h1: hash of its files.
	Hash       string
	Executable string
}

// An Installer has Terraform install a provider.
type Installer struct {
	// Run runs init at the site, free to write the lock file.
	Run func(context.Context, Site) error
	// NeedsHashes is set if init can use a copy that the user already has, which
	// it does only for a lock file with hashes.
	NeedsHashes bool
}

// A Site names the folders for one install.
type Site struct {
	Root, DataDir string
	// PluginCache lasts, so a package may be a link into it. It may not exist yet.
	PluginCache string
}

// An entry records one build of a provider version.
type entry struct {
	Hash string
	// Stamp is that of the files when they had this hash.
	Stamp string
	// Accepted holds the digests of the lists of hashes that Terraform has accepted
	// this build for, though they lack its Hash: a lock file from another platform
	// has only the hash of the archive.
	Accepted []string
}

// A shelf is the folder for one version of a provider on one platform.
type shelf struct {
	dir, platform string
	want          config.LockedProvider
	entries       []entry
}

// Provider returns the package that a lock file's entry names, and installs it if need be.
func (s *Store) Provider(ctx context.Context, want config.LockedProvider, platform string, install Installer) (*Package, error) {
	place := filepath.Join(want.Address, want.Version, platform)
	if !filepath.IsLocal(place) || strings.Count(place, string(filepath.Separator)) != 4 {
		return nil, errors.New("the lock file has a malformed entry")
	}
	sh := &shelf{dir: filepath.Join(s.dir, "providers", place), platform: platform, want: want}
	if i := sh.load(); i >= 0 && sh.isUntouched(i) {
		return sh.open(i)
	}
	unlock, err := lockFolder(ctx, sh.dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if i := sh.load(); i >= 0 && (sh.isUntouched(i) || sh.rehash(i)) {
		return sh.open(i)
	}
	// Given no hashes, Terraform reads the package once and not twice, and leaves
	// its hash in the lock file for this to compare.
	if len(sh.entries) == 0 && !install.NeedsHashes {
		if err := sh.install(ctx, nil, install); err != nil {
			return nil, err
		}
		if i := sh.find(); i >= 0 {
			return sh.open(i)
		}
	}
	if err := sh.install(ctx, want.Hashes, install); err != nil {
		return nil, err
	}
	return sh.open(len(sh.entries) - 1)
}

// load reads the index, and returns what find does.
func (sh *shelf) load() int {
	data, _ := os.ReadFile(filepath.Join(sh.dir, "index.json"))
	if sh.entries = nil; json.Unmarshal(data, &sh.entries) != nil {
		sh.entries = nil
	}
	return sh.find()
}

func (sh *shelf) save() error {
	data, err := json.Marshal(sh.entries)
	return errors.Join(err, replace(filepath.Join(sh.dir, "index.json"), data))
}

// find returns the position of an entry that the lock file accepts, or -1.
func (sh *shelf) find() int {
	return slices.IndexFunc(sh.entries, func(e entry) bool {
		return slices.Contains(sh.want.Hashes, e.Hash) || slices.Contains(e.Accepted, digest(sh.want.Hashes...))
	})
}

func digest(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(texts)), "\n"))))[:32]
}

func (sh *shelf) folder(hash string) string { return filepath.Join(sh.dir, digest(hash)) }

func (sh *shelf) isUntouched(i int) bool {
	now, err := stamp(sh.folder(sh.entries[i].Hash))
	return err == nil && now == sh.entries[i].Stamp
}

// rehash reports whether files with a new stamp, as after a restore from a CI
// cache, still have their hash.
func (sh *shelf) rehash(i int) bool {
	e := &sh.entries[i]
	var err error
	if e.Stamp, err = stamp(sh.folder(e.Hash)); err == nil {
		if hash, err := hashOf(sh.folder(e.Hash)); err == nil && hash == e.Hash {
			return sh.save() == nil
		}
	}
	sh.entries = slices.Delete(sh.entries, i, i+1)
	return false
}

func hashOf(dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir) // a package from a mirror is a link
	if err != nil {
		return "", err
	}
	return dirhash.HashDir(dir, "", dirhash.Hash1)
}

// install has Terraform install the version, and adds it as the last entry.
func (sh *shelf) install(ctx context.Context, hashes []string, install Installer) error {
	staging := filepath.Join(sh.dir, "staging")
	defer os.RemoveAll(staging)
	dataDir, want := filepath.Join(staging, "data"), sh.want
	want.Hashes = hashes
	if err := errors.Join(os.RemoveAll(staging), config.WriteRootFor(staging, want)); err != nil {
		return err
	}
	if err := install.Run(ctx, Site{Root: staging, DataDir: dataDir, PluginCache: filepath.Join(sh.dir, "plugins")}); err != nil {
		return err
	}
	installed := filepath.Join(dataDir, "providers", want.Address, want.Version, sh.platform)
	hash, err := installedHash(staging, installed)
	if err != nil {
		return err
	}
	e := entry{Hash: hash}
	if i := slices.IndexFunc(sh.entries, func(e entry) bool { return e.Hash == hash }); i >= 0 {
		if e.Accepted = sh.entries[i].Accepted; sh.isUntouched(i) {
			installed = "" // another scan may be running the copy that is here
		}
		sh.entries = slices.Delete(sh.entries, i, i+1)
	}
	if installed != "" {
		if err := errors.Join(os.RemoveAll(sh.folder(hash)), os.Rename(installed, sh.folder(hash))); err != nil {
			return err
		}
	}
	if e.Stamp, err = stamp(sh.folder(hash)); err != nil {
		return err
	}
	e.Accepted = append(e.Accepted, digest(hashes...))
	sh.entries = append(sh.entries, e)
	return sh.save()
}

// installedHash takes the hash from the lock file if Terraform left only one there.
func installedHash(root, installed string) (string, error) {
	if lock, _ := config.ReadLock(root); len(lock) == 1 {
		h1 := slices.DeleteFunc(lock[0].Hashes, func(hash string) bool { return !strings.HasPrefix(hash, "h1:") })
		if len(h1) == 1 {
			return h1[0], nil
		}
	}
	return hashOf(installed)
}

// open finds the program as Terraform does: the first file with the provider's name.
func (sh *shelf) open(i int) (*Package, error) {
	hash := sh.entries[i].Hash
	files, err := os.ReadDir(sh.folder(hash))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		rest, ok := strings.CutPrefix(file.Name(), "terraform-provider-"+filepath.Base(sh.want.Address))
		if ok && !file.IsDir() && (rest == "" || rest[0] == '_' || rest[0] == '.') {
			return &Package{Hash: hash, Executable: filepath.Join(sh.folder(hash), file.Name())}, nil
		}
	}
	return nil, errors.New("the provider's package holds no program")
}
