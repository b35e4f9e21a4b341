package roots

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/driftscan/driftscan/internal/worktree"
)

// name gives each root its Top and its ID: the path from Top, after the name of
// Top if the roots have several.
func name(roots []Root, paths []string) {
	tops := map[string]bool{}
	for i := range roots {
		roots[i].Top = worktree.Top(roots[i].Dir)
		if roots[i].Top == "" {
			roots[i].Top = commonAncestor(paths)
		}
		tops[roots[i].Top] = true
	}
	// A repository inside another, such as a submodule, is named through the outer one.
	outermost := map[string]bool{}
	for i := range roots {
		for top := range tops {
			if Within(top, roots[i].Top) {
				roots[i].Top = top
			}
		}
		outermost[roots[i].Top] = true
	}
	names := map[string]int{}
	for top := range outermost {
		names[filepath.Base(top)]++
	}
	for i, root := range roots {
		roots[i].Path = relative(root.Top, root.Dir)
		roots[i].ID = roots[i].Path
		if repository := filepath.Base(root.Top); names[repository] > 1 {
			roots[i].ID = relative(commonAncestor(slices.Collect(maps.Keys(outermost))), root.Top) + ":" + roots[i].ID
		} else if len(outermost) > 1 {
			roots[i].ID = repository + ":" + roots[i].ID
		}
	}
}

func relative(base, path string) string {
	if rel, err := filepath.Rel(base, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

func commonAncestor(paths []string) string {
	ancestor := paths[0]
	for _, path := range paths[1:] {
		for !Within(ancestor, path) && ancestor != filepath.Dir(ancestor) {
			ancestor = filepath.Dir(ancestor)
		}
	}
	return ancestor
}
