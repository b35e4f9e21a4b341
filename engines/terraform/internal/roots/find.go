// Package roots finds the root modules below a path and names them.
package roots

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

// A Root is a folder to scan, or with Err set, one that could not be searched.
type Root struct {
	// Dir is absolute.
	Dir string
	// ID is the same on every machine.
	ID string
	// Top is the root of Dir's repository, or the scanned folder outside one.
	Top string
	// Path leads from Top to Dir, with slashes. Like ID, it has accents as they are
	// saved: fingerprints, histories and the labels in backend settings go by them.
	Path string
	// IsUnit is set for a root that belongs to Terragrunt.
	IsUnit bool
	Err    error
}

// IsToolFolder reports whether a folder of this name holds none of the user's code.
func IsToolFolder(name string) bool {
	return slices.Contains([]string{".git", ".terraform", ".terragrunt-cache", "node_modules"}, name)
}

// evidence is how sure it is that a folder with configuration is a root.
type evidence int

const (
	noEvidence   evidence = iota
	lockOnly              // modules are often initialised for their tests
	emptyBackend          // which Terragrunt fills in, if a unit has this source
	certain
)

type finder struct {
	ctx    context.Context
	found  map[string]evidence // by folder, for those that have configuration
	failed map[string]error
	called map[string]bool // by real path
	units  units
}

// Find returns the roots at and below the paths, ordered by folder. A path that
// has configuration and no root below it is a root itself: if it has no state
// either, its scan says so.
func Find(ctx context.Context, paths []string) ([]Root, error) {
	f := finder{ctx: ctx, found: map[string]evidence{}, failed: map[string]error{}, called: map[string]bool{}}
	for _, path := range paths {
		f.search(path, true)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var dirs []string
	for dir, e := range f.found {
		mayBeRoot := e == emptyBackend || e == lockOnly && !f.called[realPath(dir)]
		if e == certain || mayBeRoot && !f.units.haveSource(dir) {
			dirs = append(dirs, dir)
		}
	}
	units := f.units.list()
	dirs = append(dirs, units...)
	for _, path := range paths {
		_, hasConfiguration := f.found[path]
		if hasConfiguration && !slices.ContainsFunc(dirs, func(dir string) bool { return Within(path, dir) }) {
			dirs = append(dirs, path)
		}
	}
	var roots []Root
	for _, dir := range withoutAliases(dirs) {
		roots = append(roots, Root{Dir: dir, IsUnit: slices.Contains(units, dir)})
	}
	for dir, err := range f.failed {
		roots = append(roots, Root{Dir: dir, Err: err})
	}
	slices.SortFunc(roots, func(a, b Root) int { return strings.Compare(a.Dir, b.Dir) })
	name(roots, paths)
	return roots, nil
}

// search looks at dir and, with descend, at what is below it. A link to a
// folder may be a root, but is not descended into: it may lead anywhere.
func (f *finder) search(dir string, descend bool) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.failed[dir] = err
		return
	}
	f.inspect(dir, entries)
	for _, entry := range entries {
		if !descend || f.ctx.Err() != nil || IsToolFolder(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() {
			f.search(path, true)
		} else if entry.Type()&fs.ModeSymlink != 0 && isDir(path) {
			f.search(path, false)
		}
	}
}

var mentionsBackend = regexp.MustCompile(`(?m)^[^#/\n]*(?:\bbackend\s+"|\bcloud\s*\{|"backend"\s*:)`)

func (f *finder) inspect(dir string, entries []fs.DirEntry) {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	names := config.Files(entries)
	if f.units.inspect(dir, entries, len(names) > 0 || has(config.LockFile)) || len(names) == 0 {
		return
	}
	var sources [][]byte
	module, err := config.LoadFiles(dir, names, func(source []byte) bool {
		sources = append(sources, source)
		return bytes.Contains(source, []byte("backend")) || bytes.Contains(source, []byte("cloud")) ||
			bytes.Contains(source, []byte("module"))
	})
	for _, call := range module.Calls {
		if source := config.Literal(call.Args["source"]); strings.HasPrefix(source, ".") {
			f.called[realPath(filepath.Join(realPath(dir), source))] = true
		}
	}
	// A root must not vanish from the scan because a file is broken or unreadable.
	mayHideBackend := err != nil && (len(sources) < len(names) || slices.ContainsFunc(sources, mentionsBackend.Match))
	switch {
	case module.Backend != nil && len(module.Backend.Args) > 0, mayHideBackend, has("terraform.tfstate"), has("terraform.tfstate.d"):
		f.found[dir] = certain
	case module.Backend != nil:
		f.found[dir] = emptyBackend
	case has(config.LockFile):
		f.found[dir] = lockOnly
	default:
		f.found[dir] = noEvidence
	}
}

// withoutAliases keeps one name for each folder, preferring one that is no link.
func withoutAliases(dirs []string) []string {
	slices.Sort(dirs)
	byRealPath := map[string]int{}
	var kept []string
	for _, dir := range dirs {
		resolved := realPath(dir)
		if i, ok := byRealPath[resolved]; !ok {
			byRealPath[resolved] = len(kept)
			kept = append(kept, dir)
		} else if dir == resolved {
			kept[i] = dir
		}
	}
	return kept
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Within reports whether path is dir or lies below it. Both are absolute.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
