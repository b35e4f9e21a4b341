package config_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestWith(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ file, top, want string }{
		"a path alone says what is scanned": {
			"terraform: {paths: a, exclude: x}\ncloudformation: {tags: {a: b}, stack_sets: s, delegated_admin: true, regions: r}",
			"terraform: {paths: b, exclude: y}",
			"terraform: {paths: b, exclude: [x, y]}\ncloudformation: {regions: r}",
		},
		"so does a tag": {"terraform: {paths: a}\ncloudformation: {stacks: s}", "cloudformation: {tags: {a: b}}", "cloudformation: {tags: {a: b}}"},
		"settings": {
			"{selector: a=b, profile: p, terraform: {workspaces: a, var_files: a, backend_config: {a: 1, b: 1}}}",
			"{selector: c=d, terraform: {workspaces: b, var_files: b, backend_config: {b: 2}}}",
			"{selector: c=d, profile: p, terraform: {workspaces: b, var_files: [a, b], backend_config: {a: 1, b: 2}}}",
		},
		"overrides are outranked": {
			"terraform: {overrides: [{paths: a, workspaces: a}]}", "terraform: {workspaces: b}",
			"terraform: {overrides: [{paths: a, workspaces: a}, {workspaces: b}]}",
		},
		"one account in place of the organization": {
			"cloudformation: {stacks: s, external_id: e, organization: {role: r}}", "cloudformation: {stacks: s, profiles: p}",
			"cloudformation: {stacks: s, profiles: p}",
		},
		"an excluded account stays so": {
			"cloudformation: {stacks: s, roles: a, organization: {role: r, exclude: x}}", "cloudformation: {stacks: s, organization: {role: q, units: u}}",
			"cloudformation: {stacks: s, organization: {role: q, units: u, exclude: x}}",
		},
	} {
		file := parse(t, test.file)
		if diff := cmp.Diff(parse(t, test.want), file.With(parse(t, test.top)), cmpopts.EquateEmpty(), cmpopts.IgnoreFields(*file, "Narrowed")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if diff := cmp.Diff(parse(t, test.file), file); diff != "" {
			t.Errorf("%s changed the file's settings:\n%s", name, diff)
		}
	}
}
