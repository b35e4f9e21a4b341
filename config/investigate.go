package config

import (
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/goccy/go-yaml/ast"
)

// Who says whether and how to look drift up in CloudTrail, as docs/attribution.md describes.
type Who struct {
	Enabled     bool
	DeployRoles []string
	Budget      time.Duration
}

// Unmanaged says whether and how to list what nothing manages, as docs/unmanaged.md describes.
type Unmanaged struct {
	Enabled bool
	// Source is tagging, resource-explorer or empty.
	Source            string
	IndexRegion       string
	Accounts, Regions []string
	Budget            time.Duration
}

// feature reads true or false, or settings, which turn it on unless they say otherwise.
func (d *decoder) feature(n ast.Node, enabled *bool, settings fields) {
	if _, ok := d.resolve(n).(*ast.MappingNode); !ok {
		*enabled = d.boolean(n)
		return
	}
	*enabled, settings["enabled"] = true, into(enabled, d.boolean)
	d.object(n, settings)
}

func (d *decoder) who(n ast.Node) (w Who) {
	d.feature(n, &w.Enabled, fields{"deploy_roles": into(&w.DeployRoles, d.texts), "budget": into(&w.Budget, d.period)})
	return w
}

func (d *decoder) unmanaged(n ast.Node) (u Unmanaged) {
	d.feature(n, &u.Enabled, fields{
		"source":       func(n ast.Node) { u.Source = d.oneOf(n, "tagging", "resource-explorer") },
		"index_region": into(&u.IndexRegion, d.text),
		"accounts":     into(&u.Accounts, d.texts),
		"regions":      into(&u.Regions, d.texts),
		"budget":       into(&u.Budget, d.period),
	})
	if u.IndexRegion != "" && u.Source != "resource-explorer" {
		d.fail(n, "Add source: resource-explorer.", "index_region is for Resource Explorer only")
	}
	return u
}

// leavesOut reports whether out, which is c with something laid over it, may lack
// some of the estate that c describes.
func (c *Config) leavesOut(out *Config) bool {
	if len(c.Terraform.Paths) == 0 && !c.UsesCloudFormation() && !c.Unmanaged.Enabled {
		return false // c describes none
	}
	lacksPath := func(path string) bool {
		return !slices.ContainsFunc(out.TerraformPaths(), func(other string) bool { return filepath.Clean(other) == filepath.Clean(path) })
	}
	was, is := c.CloudFormation, out.CloudFormation
	return slices.ContainsFunc(c.TerraformPaths(), lacksPath) || c.UsesCloudFormation() && !reflect.DeepEqual(
		[]any{was.HasStacks(), was.StackSets, was.Regions, was.Profiles, was.Roles, was.Organization},
		[]any{is.HasStacks(), is.StackSets, is.Regions, is.Profiles, is.Roles, is.Organization})
}
