package config

import (
	"maps"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/driftscan/driftscan/drift"
)

func (d *decoder) terraform(n ast.Node, tf *Terraform) {
	d.object(n, d.rootFields(&tf.RootSettings, fields{
		"paths": func(n ast.Node) {
			for _, path := range d.texts(n) {
				tf.Paths = append(tf.Paths, d.path(path))
			}
		},
		"include":          into(&tf.Include, d.texts),
		"exclude":          into(&tf.Exclude, d.texts),
		"path_patterns":    into(&tf.PathPatterns, d.texts),
		"refs":             into(&tf.Refs, d.texts),
		"terragrunt":       into(&tf.Terragrunt, d.program),
		"terragrunt_hooks": into(&tf.TerragruntHooks, d.boolean),
		"targets":          into(&tf.Targets, d.texts),
		"parallelism":      into(&tf.Parallelism, d.count),
		"reads_per_second": into(&tf.ReadsPerSecond, d.rate),
		"no_provider_host": into(&tf.NoProviderHost, d.boolean),
		"mode":             func(n ast.Node) { tf.Mode = drift.Mode(d.oneOf(n, "refresh", "plan")) },
		"keep_plans":       into(&tf.KeepPlans, d.location),
		"cache_dir":        func(n ast.Node) { tf.CacheDir = d.path(d.text(n)) },
		"overrides": func(n ast.Node) {
			for _, item := range d.list(n) {
				tf.Overrides = append(tf.Overrides, d.override(item))
			}
		},
	}))
}

func (d *decoder) override(n ast.Node) (o Override) {
	d.object(n, d.rootFields(&o.RootSettings, fields{
		"paths":    into(&o.Paths, d.texts),
		"labels":   into(&o.Labels, d.pairs),
		"variants": into(&o.Variants, d.texts),
		"selector": func(n ast.Node) { o.Selector = d.selector(n).String() },
	}))
	return o
}

// rootFields returns the keys of RootSettings, together with a section's own.
func (d *decoder) rootFields(s *RootSettings, own fields) fields {
	all := fields{
		"binary":               into(&s.Binary, d.program),
		"workspaces":           into(&s.Workspaces, d.texts),
		"var_files":            into(&s.VarFiles, d.files),
		"backend_config_files": into(&s.BackendConfigFiles, d.files),
		"backend_config":       into(&s.BackendConfig, d.settings),
		"env":                  into(&s.Env, d.settings),
		"allow_empty_state":    into(&s.AllowEmptyState, d.boolean),
	}
	maps.Copy(all, own)
	return all
}

func (d *decoder) cloudFormation(n ast.Node, cfn *CloudFormation) {
	d.object(n, fields{
		"stacks":              into(&cfn.Stacks, d.texts),
		"all_stacks":          into(&cfn.AllStacks, d.boolean),
		"tags":                into(&cfn.Tags, d.pairs),
		"tag_labels":          into(&cfn.TagLabels, d.texts),
		"skip_nested":         into(&cfn.SkipNested, d.boolean),
		"stack_sets":          into(&cfn.StackSets, d.texts),
		"delegated_admin":     into(&cfn.DelegatedAdmin, d.boolean),
		"regions":             into(&cfn.Regions, d.texts),
		"profiles":            into(&cfn.Profiles, d.texts),
		"roles":               into(&cfn.Roles, d.texts),
		"organization":        into(&cfn.Organization, d.organization),
		"external_id":         into(&cfn.ExternalID, d.text),
		"requests_per_second": into(&cfn.RequestsPerSecond, d.rate),
	})
	if cfn.AllStacks && len(cfn.Stacks) > 0 {
		d.fail(n, "Keep one of them.", "there is both stacks and all_stacks")
	}
	if cfn.HasAccounts() && !cfn.HasStacks() && len(cfn.StackSets) == 0 {
		d.fail(n, "Add all_stacks: true, or stacks, tags or stack_sets.", "there are accounts, and nothing to scan in them")
	}
}

func (d *decoder) organization(n ast.Node) (o Organization) {
	d.object(n, fields{"role": into(&o.Role, d.text), "units": into(&o.Units, d.texts), "exclude": into(&o.Exclude, d.texts)})
	if o.Role == "" {
		d.fail(n, "Add role, the name of a read-only role that every account has.", "the organization has no role")
	}
	return o
}

// slashed lets one file serve every machine, whichever it was written on.
func slashed(path string) string { return filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")) }

// path joins a relative path to the file's folder.
func (d *decoder) path(path string) string {
	if path = slashed(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(d.file), path)
}

// files leaves relative paths for each root to resolve.
func (d *decoder) files(n ast.Node) (paths []string) {
	for _, path := range d.texts(n) {
		paths = append(paths, slashed(path))
	}
	return paths
}

// program leaves a bare name to be looked for on PATH.
func (d *decoder) program(n ast.Node) string {
	name := d.text(n)
	if !strings.ContainsAny(name, `/\`) {
		return name
	}
	path, err := filepath.Abs(d.path(name))
	d.keep(err)
	return path
}
