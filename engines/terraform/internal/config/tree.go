package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
)

// A Tree holds a root's modules by their path of call names, such as
// "app.queue". The root module has the path "".
type Tree map[string]*Module

// A Manifest is init's list of the modules.
type Manifest struct{ Modules []manifestEntry }

type manifestEntry struct {
	Key, Source, Dir string
	Version          string `json:",omitempty"`
}

func manifestFile(dataDir string) string { return filepath.Join(dataDir, "modules", "modules.json") }

func readManifest(dataDir string) (*Manifest, error) {
	manifest := &Manifest{}
	data, err := os.ReadFile(manifestFile(dataDir))
	if errors.Is(err, fs.ErrNotExist) {
		return manifest, nil
	}
	if err = errors.Join(err, json.Unmarshal(data, manifest)); err != nil {
		return nil, fmt.Errorf("reading the list of modules: %w", err)
	}
	return manifest, nil
}

// LoadTree adds to root the modules that init installed. workDir is the root's
// folder, and dataDir its TF_DATA_DIR.
func LoadTree(root *Module, workDir, dataDir string) (Tree, error) {
	tree := Tree{"": root}
	manifest, err := readManifest(dataDir)
	if err != nil {
		return nil, err
	}
	// The root may be a link, and ../ starts from where it leads.
	if workDir, err = filepath.EvalSymlinks(workDir); err != nil {
		return nil, err
	}
	byDir := map[string]*Module{}
	for _, record := range manifest.Modules {
		if record.Key == "" {
			continue
		}
		dir := record.Dir
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(workDir, dir)
		}
		if byDir[dir] == nil {
			if byDir[dir], err = Load(dir); err != nil {
				return nil, fmt.Errorf("module %s: %w", record.Key, err)
			}
		}
		tree[record.Key] = byDir[dir]
	}
	return tree, nil
}

// NeedsTofu reports whether any module does.
func (t Tree) NeedsTofu() bool {
	for _, m := range t {
		if m.NeedsTofu {
			return true
		}
	}
	return false
}

// walk visits the modules below path, parents first, each with its address
// without instance keys and the scope for its expressions.
func (t Tree) walk(path, address string, s *scope, visit func(address string, s *scope)) {
	visit(address, s)
	for name, call := range s.module.Calls {
		childPath := addr.Join(path, name)
		if child := t[childPath]; child != nil {
			t.walk(childPath, addr.Join(address, "module."+name), s.child(child, call, nil), visit)
		}
	}
}
