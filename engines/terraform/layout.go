package terraform

import (
	"maps"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	"github.com/driftscan/driftscan/internal/lists"
)

// The labels that the engine sets itself.
const (
	labelWorkspace = "workspace"
	labelVariant   = "variant"
	labelRef       = "ref"
)

var ownLabels = []string{labelWorkspace, labelVariant, labelRef}

// A layout is the checked form of the options that tell roots apart.
type layout struct {
	include, exclude roots.Globs
	patterns         []roots.Pattern
	// overrides starts with the settings for every root.
	overrides []override
	// labels holds every name that a template may use.
	labels []string
}

type override struct {
	Override
	paths    roots.Globs
	selector drift.Selector
}

func newLayout(opts *Options) (l layout, err error) {
	if l.include, err = roots.ParseGlobs(opts.Include); err != nil {
		return l, drift.Errorf(drift.ErrConfiguration, "include: %w", err)
	}
	if l.exclude, err = roots.ParseGlobs(opts.Exclude); err != nil {
		return l, drift.Errorf(drift.ErrConfiguration, "exclude: %w", err)
	}
	for _, text := range opts.PathPatterns {
		pattern, err := roots.ParsePattern(text)
		if err != nil {
			return l, drift.Errorf(drift.ErrConfiguration, "path pattern: %w", err)
		}
		l.patterns, l.labels = append(l.patterns, pattern), append(l.labels, pattern.Names()...)
	}
	l.overrides = []override{{Override: Override{
		Binary: opts.Binary, Workspaces: opts.Workspaces, VarFiles: opts.VarFiles, BackendConfigFiles: opts.BackendConfigFiles,
		BackendConfig: opts.BackendConfig, Env: opts.Env, AllowEmptyState: opts.AllowEmptyState,
	}}}
	for i, given := range opts.Overrides {
		o, err := newOverride(given)
		if err != nil {
			return l, drift.Errorf(drift.ErrConfiguration, "override %d: %w", i+1, err)
		}
		l.overrides, l.labels = append(l.overrides, o), slices.AppendSeq(l.labels, maps.Keys(o.Labels))
	}
	for _, name := range ownLabels {
		if slices.Contains(l.labels, name) {
			return l, drift.Errorf(drift.ErrConfiguration, "the label %s is set by the engine", name).WithHint("Give your own label another name.")
		}
	}
	l.labels = append(l.labels, ownLabels...)
	// An override that can never apply would leave roots with the wrong credentials.
	for i, o := range l.overrides {
		if unknown := o.selector.Without(l.labels...); !unknown.IsZero() {
			return l, drift.Errorf(drift.ErrConfiguration, "override %d: no path pattern or override gives the label in %s", i, unknown)
		}
	}
	return l, nil
}

var variantName = regexp.MustCompile(`^[^\s#@]+$`)

func newOverride(given Override) (o override, err error) {
	o.Override, o.Variants = given, lists.Distinct(given.Variants)
	if o.paths, err = roots.ParseGlobs(o.Paths); err != nil {
		return o, err
	}
	if o.selector, err = drift.ParseSelector(o.Selector); err != nil {
		return o, err
	}
	switch {
	case o.selector.Names(labelWorkspace) && len(o.Labels)+len(o.Workspaces)+len(o.Variants) > 0:
		return o, drift.Errorf(drift.ErrConfiguration, "a selector on the workspace cannot go with labels, workspaces or variants")
	case o.selector.Names(labelVariant) && len(o.Variants) > 0:
		return o, drift.Errorf(drift.ErrConfiguration, "a selector on the variant cannot go with variants")
	case slices.ContainsFunc(o.Variants, func(name string) bool { return !variantName.MatchString(name) }):
		return o, drift.Errorf(drift.ErrConfiguration, "the name of a variant cannot be empty, or have a space, # or @")
	}
	return o, nil
}

// mayMatch reports whether the selector could match some workspace of a root.
func mayMatch(selector drift.Selector, labels map[string]string) bool {
	return selector.Without(labelWorkspace).Matches(labels)
}

func (o override) covers(path string) bool { return len(o.paths) == 0 || o.paths.Match(path) }

// keeps reports whether the globs let a root through.
func (l *layout) keeps(path string) bool {
	return (len(l.include) == 0 || l.include.Match(path)) && !l.exclude.Match(path)
}

// label returns the root with its labels and overrides, once for each variant.
func (l *layout) label(root estateRoot) []estateRoot {
	root = l.apply(root, "")
	var variants []string
	for _, o := range root.overrides {
		if len(o.Variants) > 0 {
			variants = o.Variants
		}
	}
	if len(variants) == 0 {
		return []estateRoot{root}
	}
	var all []estateRoot
	for _, name := range variants {
		variant := l.apply(root, name)
		variant.ID += "#" + name
		all = append(all, variant)
	}
	return all
}

func (l *layout) apply(root estateRoot, variant string) estateRoot {
	root.labels, root.overrides = map[string]string{}, nil
	for _, pattern := range l.patterns {
		if labels := pattern.Labels(root.Path); labels != nil {
			root.labels = labels
			break
		}
	}
	if root.ref != "" {
		root.labels[labelRef] = root.ref
	}
	if variant != "" {
		root.labels[labelVariant] = variant
	}
	for _, o := range l.overrides {
		if o.covers(root.Path) && mayMatch(o.selector, root.labels) {
			root.overrides = append(root.overrides, o)
			maps.Copy(root.labels, o.Labels)
		}
	}
	return root
}
