package terraform

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/terragrunt"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// Describe returns the commands and settings that a scan of the target would
// use, with the names of variables and backend settings but not their values.
// It starts neither Terraform nor Terragrunt.
func (e *Engine) Describe(ctx context.Context, target drift.Target) ([]string, error) {
	return view{Engine: e}.Describe(ctx, target)
}

func (v view) Describe(ctx context.Context, target drift.Target) ([]string, error) {
	s, err := v.session(ctx, target)
	if err != nil {
		return nil, err
	}
	defer v.release(s.root.export)
	lines, err := s.describe(ctx)
	for i, line := range lines {
		lines[i] = s.secrets.Scrub(line)
	}
	return lines, err
}

func (s *session) describe(ctx context.Context) ([]string, error) {
	var lines []string
	if x := s.root.export; x != nil {
		for top, revision := range x.revisions {
			if top == s.root.checkout() {
				lines = append(lines, "export "+s.root.ref+" at "+revision.Commit)
			}
		}
	}
	err := s.read()
	if err == nil {
		s.settings, err = s.engine.layout.settings(s.root, anyWorkspace)
	}
	if err != nil {
		return nil, err
	}
	workspaces := s.engine.named(s.settings)
	switch {
	case len(workspaces) > 0:
	case s.settings.backendVaries:
		return nil, errBackendVaries()
	case s.hasLocalWorkspaces():
		if workspaces, err = s.existing(ctx); err != nil {
			return nil, err
		}
		if len(workspaces) > 1 && s.lacksLocalDefault() {
			workspaces = workspaces[1:]
		}
	default:
		lines = append(lines, "list the workspaces, and scan each that is in use")
		for _, o := range s.root.overrides {
			if o.selector.Names(labelWorkspace) {
				lines = append(lines, "use further settings where "+o.Selector)
			}
		}
		more, err := s.describeWorkspace(someWorkspace)
		return append(lines, more...), err
	}
	for _, workspace := range slices.DeleteFunc(workspaces, s.unwanted) {
		more, err := s.describeWorkspace(workspace)
		if lines = append(lines, more...); err != nil {
			return lines, err
		}
	}
	return lines, nil
}

// someWorkspace leaves a template as it is.
const someWorkspace = "{" + labelWorkspace + "}"

func (s *session) describeWorkspace(workspace string) (lines []string, err error) {
	if s.settings, err = s.engine.layout.settings(s.root, workspace); err != nil {
		return nil, err
	}
	s.env = s.engine.ambient.With(s.settings.env)
	s.learnEnv(s.env)
	add := func(words ...string) { lines = append(lines, "workspace "+workspace+": "+strings.Join(words, " ")) }
	for what, values := range map[string]map[string]string{"environment": s.settings.env, "backend settings": s.settings.backend} {
		if len(values) > 0 {
			add(what, strings.Join(slices.Sorted(maps.Keys(values)), ", "))
		}
	}
	slices.Sort(lines)
	if s.root.IsUnit {
		hooks := "without hooks)"
		if s.engine.opts.TerragruntHooks {
			hooks = "with the hooks before the plan)"
		}
		add(cmp.Or(s.engine.opts.Terragrunt, "terragrunt"), strings.Join(terragrunt.Arguments, " "), "--tf-path STAND-IN -- plan (in a private copy,", hooks)
	}
	names := s.binaryNames()
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := s.env.LookPath(name)
		return err == nil
	})
	plan := tfcli.PlanOptions{Normal: s.engine.opts.Mode == drift.ModePlan, Parallelism: s.engine.opts.Parallelism, Targets: s.ownTargets(nil)}
	if s.root.IsUnit {
		plan.Targets = s.engine.opts.Targets
	}
	for _, args := range tfcli.Outline(s.settings.varFiles, tfcli.InitOptions{BackendConfigFiles: s.settings.backendFiles, WriteLockFile: !s.hasLock}, plan) {
		add(names[max(found, 0)], strings.Join(args, " "))
	}
	return lines, nil
}
