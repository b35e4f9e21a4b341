package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// CheckLock returns an error unless the lock has a version of each provider
// that meets what every module asks for. registry is the host of sources that
// name none. Terraform does not check this for a provider that it attaches to.
func (t Tree) CheckLock(lock []LockedProvider, registry string) error {
	for _, m := range t {
		for name, expr := range m.requirements {
			if _, constraint := requirement(expr); constraint != "" {
				if err := meets(lock, m.source(name, registry), constraint); err != nil {
					return err
				}
			}
		}
		for _, block := range m.providers {
			if constraint := Literal(block.Args["version"]); constraint != "" {
				if err := meets(lock, m.source(block.Type, registry), constraint); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// requirement reads an entry of required_providers: an object, or just a constraint.
func requirement(expr hcl.Expression) (source, constraint string) {
	if expr == nil {
		return "", ""
	}
	pairs, diags := hcl.ExprMap(expr)
	if diags.HasErrors() {
		return "", Literal(expr)
	}
	for _, pair := range pairs {
		switch Literal(pair.Key) {
		case "source":
			source = Literal(pair.Value)
		case "version":
			constraint = cmp.Or(Literal(pair.Value), "unknown")
		}
	}
	return source, constraint
}

// source returns the full address of the provider with a local name.
func (m *Module) source(name, registry string) string {
	source, _ := requirement(m.requirements[name])
	parts := strings.Split(strings.ToLower(cmp.Or(source, name)), "/")
	missing := []string{registry, "hashicorp"}[:max(0, 3-len(parts))]
	return strings.Join(append(missing, parts...), "/")
}

func meets(lock []LockedProvider, address, constraint string) error {
	i := slices.IndexFunc(lock, func(p LockedProvider) bool { return p.Address == address })
	if i < 0 {
		return fmt.Errorf("the lock file lacks %s", address)
	}
	allowed, constraintErr := versions.MeetingConstraintsStringRuby(constraint)
	locked, versionErr := versions.ParseVersion(lock[i].Version)
	if constraintErr != nil || versionErr != nil || !allowed.Has(locked) {
		return fmt.Errorf("the locked version of %s, %s, does not meet %q", address, lock[i].Version, constraint)
	}
	return nil
}

// Types returns the types of the resources, data sources and the like in the code.
func (t Tree) Types() map[string]bool {
	types := map[string]bool{}
	for _, m := range t {
		for _, block := range m.Resources {
			types[block.Type] = true
		}
		for _, block := range m.unmanaged {
			types[block.Type] = true
		}
	}
	return types
}

// WriteRootFor writes a root that needs nothing but one provider. It gets a
// lock file if p has hashes.
func WriteRootFor(dir string, p LockedProvider) error {
	code := hclwrite.NewEmptyFile()
	code.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body().SetAttributeValue("wanted",
		cty.ObjectVal(map[string]cty.Value{"source": cty.StringVal(p.Address), "version": cty.StringVal(p.Version)}))
	err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "main.tf"), code.Bytes(), 0o600))
	if err != nil || len(p.Hashes) == 0 {
		return err
	}
	var hashes []cty.Value
	for _, hash := range p.Hashes {
		hashes = append(hashes, cty.StringVal(hash))
	}
	lock := hclwrite.NewEmptyFile()
	entry := lock.Body().AppendNewBlock("provider", []string{p.Address}).Body()
	entry.SetAttributeValue("version", cty.StringVal(p.Version))
	entry.SetAttributeValue("hashes", cty.ListVal(hashes))
	return os.WriteFile(filepath.Join(dir, LockFile), lock.Bytes(), 0o600)
}
