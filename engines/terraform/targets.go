package terraform

import (
	"cmp"
	"slices"
	"strings"
	"sync"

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

// checkTargets returns an error for each address that none of several roots
// declares. With units among them, it leaves that to their scans.
func (e *Engine) checkTargets(found []estateRoot) []error {
	if len(e.opts.Targets) == 0 || len(found) < 2 {
		return nil
	}
	u := &unplaced{targets: slices.Clone(e.opts.Targets), awaited: map[string]bool{}}
	for i, root := range found {
		if root.IsUnit {
			u.awaited[root.ID], found[i].unplaced = true, u
			continue
		}
		module, _ := config.Load(root.Dir) // the root's own scan reports a broken file
		u.strike(module)
	}
	var errs []error
	if len(u.awaited) == 0 {
		for _, target := range u.targets {
			errs = append(errs, scoped(target, errUndeclared(target)))
		}
	}
	return errs
}

func errUndeclared(target string) *drift.Error {
	return drift.Errorf(drift.ErrNotFound, "no root declares the target %s", target)
}

// unplaced holds the addresses that no root is known to declare. The code of a
// unit is not known until Terragrunt has run.
type unplaced struct {
	mu      sync.Mutex
	targets []string
	awaited map[string]bool // the ids of units
	// last is the unit that reports what is left, also when it is tried again.
	last string
}

func (u *unplaced) strike(module *config.Module) {
	u.targets = slices.DeleteFunc(u.targets, func(target string) bool { return declares(module, target) })
}

// settle takes in the code of a unit that was scanned. For the last unit, it
// returns a failure for each address that is left.
func (u *unplaced) settle(s *session) (failures []drift.Result) {
	if u == nil || s.unit.setup.Dir == "" || s.module == nil {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.strike(s.module)
	if delete(u.awaited, s.root.ID); len(u.awaited) == 0 {
		u.last = cmp.Or(u.last, s.root.ID)
	}
	if u.last == s.root.ID {
		for _, target := range u.targets {
			failures = append(failures, drift.Result{Target: drift.Target{Engine: Name, ID: target}, Error: errUndeclared(target)})
		}
	}
	return failures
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
