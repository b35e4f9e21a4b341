package config

import (
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
)

// maxLocalCalls ends the search in modules that call each other in a circle.
const maxLocalCalls = 500

// LocalModules returns the list that init would make of root's modules, and
// their tree. It returns nil unless all are plain folders, which need no download.
func LocalModules(root *Module) (*Manifest, Tree) {
	top, err := filepath.EvalSymlinks(root.Dir)
	if err != nil {
		return nil, nil
	}
	manifest, tree, byDir := &Manifest{Modules: []manifestEntry{{Dir: "."}}}, Tree{"": root}, map[string]*Module{}
	for i := 0; i < len(manifest.Modules); i++ {
		parent := manifest.Modules[i]
		for name, call := range tree[parent.Key].Calls {
			source, isLocal := call.LocalSource()
			if source = path.Clean(source); !strings.HasPrefix(source, "../") {
				source = "./" + source
			}
			entry := manifestEntry{Key: addr.Join(parent.Key, name), Source: source, Dir: path.Join(parent.Dir, source)}
			dir := filepath.Join(top, entry.Dir)
			// init would resolve a link, and path.module with it.
			if resolved, _ := filepath.EvalSymlinks(dir); !isLocal || resolved != dir || len(tree) > maxLocalCalls {
				return nil, nil
			}
			if byDir[dir] == nil {
				if byDir[dir], err = Load(dir); err != nil {
					return nil, nil
				}
			}
			manifest.Modules, tree[entry.Key] = append(manifest.Modules, entry), byDir[dir]
		}
	}
	return manifest, tree
}

// RespellLocalModules gives the local modules the relative paths that init lists
// in rootDir. In a stand-in made of links it lists absolute ones, and they would
// change path.module.
func RespellLocalModules(rootDir, dataDir string) error {
	manifest, err := readManifest(dataDir)
	if err != nil {
		return err
	}
	top, err := filepath.EvalSymlinks(rootDir)
	if err != nil {
		return err
	}
	slices.SortFunc(manifest.Modules, func(a, b manifestEntry) int { return strings.Compare(a.Key, b.Key) }) // parents first
	relative := map[string]string{"": "."}
	for i, entry := range manifest.Modules {
		parent, ok := relative[entry.Key[:max(0, strings.LastIndex(entry.Key, "."))]]
		if dir := path.Join(parent, entry.Source); ok && (entry.Dir == dir || entry.Dir == filepath.Join(top, dir)) {
			manifest.Modules[i].Dir, relative[entry.Key] = dir, dir
		}
	}
	return manifest.Write(dataDir)
}

// Write puts the list where Terraform looks for it.
func (m *Manifest) Write(dataDir string) error {
	data, err := json.Marshal(m)
	file := manifestFile(dataDir)
	return errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o600))
}
