package terraform

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
)

// addSources says where the repository declares each resource.
func (s *session) addSources(resources []drift.Resource) {
	byBlock := map[string]drift.Source{}
	for i := range resources {
		block := addr.Block(resources[i].Address)
		source, ok := byBlock[block]
		if !ok {
			source = s.sourceOf(block)
			byBlock[block] = source
		}
		resources[i].Source = source
	}
}

// sourceOf follows module calls from the root, and returns the last place on
// the way to a block that is in the repository. It takes only the files' names
// from the loaded code, which may lie in the private folder.
func (s *session) sourceOf(address string) (last drift.Source) {
	dir, key := s.root.Dir, ""
	if s.root.IsUnit {
		last = s.inRepository(dir, roots.UnitFile, 0)
	}
	place := func(block *config.Block) drift.Source {
		if block == nil {
			return drift.Source{}
		}
		return s.inRepository(dir, filepath.Base(block.Range.Filename), block.Range.Start.Line)
	}
	for module := s.tree[key]; module != nil; module = s.tree[key] {
		rest, isCall := strings.CutPrefix(address, "module.")
		if !isCall {
			return cmp.Or(place(module.Resources[address]), last)
		}
		name, rest, _ := strings.Cut(rest, ".")
		call := place(module.Calls[name])
		if call.File == "" {
			break
		}
		last = call
		from, isLocal := module.Calls[name].LocalSource()
		if !isLocal {
			break
		}
		// Not joined: the system follows a linked root before it takes a "..".
		dir, key, address = dir+string(filepath.Separator)+filepath.FromSlash(from), addr.Join(key, name), rest
	}
	return last
}

// inRepository returns no source for a file that is missing or outside it.
func (s *session) inRepository(dir, name string, line int) drift.Source {
	top, topErr := filepath.EvalSymlinks(s.root.Top)
	file, fileErr := filepath.EvalSymlinks(dir + string(filepath.Separator) + name)
	relative, err := filepath.Rel(top, file)
	if cmp.Or(topErr, fileErr, err) != nil || !filepath.IsLocal(relative) {
		return drift.Source{}
	}
	return drift.Source{File: filepath.ToSlash(relative), Line: line}
}
