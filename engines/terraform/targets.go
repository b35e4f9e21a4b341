package terraform

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// Among several roots, an address in Options.Targets is meant for those whose
// code or state has it. One that is meant for no root is mistyped.

// ownTargets returns the addresses that are meant for this root.
func (s *session) ownTargets(objects []tfout.Object) []string {
	return slices.DeleteFunc(slices.Clone(s.engine.opts.Targets), func(target string) bool {
		return !s.alone && !declares(s.module, target) && !holds(objects, target)
	})
}

// excuseTargets accepts an address that matches nothing in one workspace, if it
// does in another.
func (s *session) excuseTargets(results []drift.Result) {
	matches := func(target string) bool {
		return slices.ContainsFunc(results, func(result drift.Result) bool {
			return slices.ContainsFunc(result.Resources, func(r drift.Resource) bool {
				return r.Reason != drift.ReasonNotApplied && addr.Contains(target, r.Address)
			})
		})
	}
	if len(s.engine.opts.Targets) == 0 || len(results) < 2 || slices.ContainsFunc(s.ownTargets(nil), func(target string) bool { return !matches(target) }) {
		return
	}
	for i, result := range results {
		// With records, only an unmatched address gives this kind.
		if result.Error.Is(drift.ErrNotFound) && len(result.Resources) > 0 && !slices.ContainsFunc(result.Resources, drift.Resource.Failed) {
			results[i].Error = nil
		}
	}
}

// checkTargets returns an error for each address that none of several roots declares.
func (e *Engine) checkTargets(found []estateRoot) []error {
	// The code of a unit is not known until Terragrunt has run.
	if len(e.opts.Targets) == 0 || len(found) < 2 || slices.ContainsFunc(found, func(root estateRoot) bool { return root.IsUnit }) {
		return nil
	}
	missing := slices.Clone(e.opts.Targets)
	for _, root := range found {
		module, _ := config.Load(root.Dir) // the root's own scan reports a broken file
		missing = slices.DeleteFunc(missing, func(target string) bool { return declares(module, target) })
	}
	var errs []error
	for _, target := range missing {
		errs = append(errs, scoped(target, drift.Errorf(drift.ErrNotFound, "no root declares the target %s", target)))
	}
	return errs
}

// declares reports whether the module has the resource or the call with which an address starts.
func declares(module *config.Module, address string) bool {
	block := addr.Block(address)
	if rest, ok := strings.CutPrefix(block, "module."); ok {
		name, _, _ := strings.Cut(rest, ".")
		return module.Calls[name] != nil
	}
	return module.Resources[block] != nil
}

func holds(objects []tfout.Object, target string) bool {
	return slices.ContainsFunc(objects, func(object tfout.Object) bool { return addr.Contains(target, object.Address) })
}
