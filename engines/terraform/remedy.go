package terraform

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/remedy"
)

// invocation returns how a person would run Terraform as this scan does, from
// the current folder and in their own checkout.
func (s *session) invocation(workspace string) remedy.Invocation {
	dir := s.root.export.origin(s.root.Dir)
	if relative, err := filepath.Rel(s.engine.cwd, dir); err == nil && filepath.IsLocal(relative) {
		dir = relative
	}
	v := remedy.Invocation{
		Binary: s.cli.Binary.Name(), Dir: dir, Workspace: workspace, Ref: s.root.ref,
		VarFiles: s.ownFiles(s.settings.varFiles), BackendFiles: s.ownFiles(s.settings.backendFiles),
		InitTakesVariables: s.cli.EarlyVariables || s.cli.Binary.IsTofu, IsTofu: s.cli.Binary.IsTofu,
		BackendSettings: slices.Sorted(maps.Keys(s.settings.backend)),
	}
	if names := s.binaryNames(); len(names) == 1 {
		v.Binary = names[0]
	}
	if s.root.IsUnit {
		v.Terragrunt = cmp.Or(s.engine.opts.Terragrunt, "terragrunt")
		if filepath.Base(v.Binary) != v.Binary { // Terragrunt runs it in another folder
			v.Binary = s.cli.Binary.Path
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.settings.env)) {
		if value := s.settings.env[name]; s.engine.ambient[name] != value && s.env[name] == value {
			v.Env = append(v.Env, name)
		}
	}
	return v
}

// ownFiles returns the paths by which Terraform finds files when it runs in the user's root.
func (s *session) ownFiles(names []string) []string {
	paths, _ := s.locate("file", names) // they were found before the init
	for i, path := range paths {
		relative, inRoot := strings.CutPrefix(path, s.root.Dir+string(filepath.Separator))
		if paths[i] = s.root.export.origin(path); inRoot && !s.root.IsUnit {
			paths[i] = relative
		}
	}
	return paths
}
