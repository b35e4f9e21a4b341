package setup

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/lists"
)

// A request builds [drift.Scanner.Request] from the options that decide which
// targets there are and what is read in them. Those that may hold a secret stay
// out, since a short one can be guessed from a digest. What is not set leaves no
// trace, so that a new option does not change the request of those who do not use it.
type request struct{ strings.Builder }

func (r *request) set(name string, values ...string) {
	values = slices.DeleteFunc(lists.Distinct(values), func(v string) bool { return v == "" })
	r.list(name, values)
}

// list is for values whose order matters.
func (r *request) list(name string, values []string) {
	if len(values) > 0 {
		fmt.Fprintf(r, "%s %q\n", name, values)
	}
}

func (r *request) pairs(name string, pairs map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		r.list(name, []string{key, pairs[key]})
	}
}

func (r *request) flag(name string, isSet bool) {
	if isSet {
		fmt.Fprintln(r, name)
	}
}

func (r *request) addRoots(paths []string, o *terraform.Options) {
	portable := make([]string, len(paths))
	for i, path := range paths {
		portable[i] = inRepository(path)
	}
	r.set("paths", portable...)
	r.set("include", o.Include...)
	r.set("exclude", o.Exclude...)
	r.list("patterns", o.PathPatterns)
	r.set("refs", o.Refs...)
	r.set("workspaces", o.Workspaces...)
	r.set("TF_WORKSPACE", os.Getenv("TF_WORKSPACE"), o.Env["TF_WORKSPACE"])
	r.set("targets", o.Targets...)
	r.list("var files", baseNames(o.VarFiles))
	r.list("backend files", baseNames(o.BackendConfigFiles))
	r.set("backend settings", slices.Collect(maps.Keys(o.BackendConfig))...)
	r.set("AWS_PROFILE", o.Env["AWS_PROFILE"])
	n := 0
	for _, override := range o.Overrides {
		if len(override.Labels)+len(override.Variants)+len(override.Workspaces) == 0 {
			continue
		}
		n++
		name := "override " + strconv.Itoa(n) + " "
		r.set(name+"paths", override.Paths...)
		r.set(name+"selector", override.Selector)
		r.pairs(name+"label", override.Labels)
		r.set(name+"variants", override.Variants...)
		r.set(name+"workspaces", override.Workspaces...)
	}
}

// baseNames drops the folders, which may differ between machines.
func baseNames(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.Base(path)
	}
	return names
}

func (r *request) addStacks(o *cloudformation.Options, defaultRegion string) {
	r.flag("stacks", !o.SkipStacks)
	r.set("stacks", o.Stacks...)
	r.pairs("tag", o.Tags)
	r.set("tag labels", o.TagLabels...)
	r.flag("skip nested", o.SkipNested)
	r.set("stack sets", o.StackSets...)
	r.flag("delegated admin", o.DelegatedAdmin)
	if r.set("regions", o.Regions...); len(o.Regions) == 0 {
		r.set("regions", defaultRegion)
	}
	r.set("profiles", o.Profiles...)
	r.set("roles", o.Roles...)
	if org := o.Organization; org != nil {
		r.flag("organization", true)
		r.set("units", org.Units...)
		r.set("excluded accounts", org.Exclude...)
	}
}
