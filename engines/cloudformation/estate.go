package cloudformation

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// An estate is what the last call of Targets learned. It is never changed after that.
type estate struct {
	entries []entry
	// targets holds each target's stack by the target's id. A stack that is here is
	// not reported with its parent or its StackSet, so it is counted once.
	targets map[string]stack
	sets    map[string]*stackSet
	// children holds nested stacks by their parent's ARN.
	children map[string][]stack
}

// arrange picks the stacks that are targets. A nested stack that outlived its
// parent is one, since nothing else leads to it.
func (e *estate) arrange(o *Options, listings []*listing) {
	e.targets, e.children = map[string]stack{}, map[string][]stack{}
	inSet := map[string]bool{}
	for _, set := range e.sets {
		for _, s := range set.stacks {
			inSet[s.arn] = true
		}
	}
	for _, l := range listings {
		live := map[string]bool{}
		for _, s := range l.all {
			live[s.arn] = true
		}
		var selected []stack
		for _, s := range l.all {
			if live[s.parent] {
				e.children[s.parent] = append(e.children[s.parent], s)
			} else if (len(o.Stacks) == 0 || matchesAny(o.Stacks, s.name)) && o.hasTags(s.tags) {
				selected = append(selected, s)
			}
		}
		for _, s := range selected {
			if !inSet[s.arn] {
				e.add(s)
			} else if !o.SkipNested && !slices.ContainsFunc(l.named, func(named stack) bool { return named.arn == s.arn }) {
				e.add(e.children[s.arn]...) // a StackSet's detection does not go into them
			}
		}
		for _, s := range l.named {
			if o.hasTags(s.tags) {
				e.add(s)
			}
		}
	}
}

func (e *estate) add(stacks ...stack) {
	for _, s := range stacks {
		e.targets[s.id()] = s
	}
}

func (e *estate) isNested(s stack) bool { return e.children[s.parent] != nil }

func (e *estate) hasTargetIn(account string) bool {
	for _, s := range e.targets {
		if s.account == account {
			return true
		}
	}
	return false
}

// list takes a stack from each place in turn. In the order of their ids, all the
// stacks being checked would share one rate limit while the other places idled.
// StackSets come first, as they take longest.
func (e *estate) list(o *Options) []drift.Target {
	var targets []drift.Target
	turn, taken := map[string]int{}, map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(e.targets)) {
		t := e.targets[id].target()
		maps.Copy(t.Labels, o.tagLabels(e.targets[id]))
		taken[path.Dir(id)]++
		targets, turn[id] = append(targets, t), taken[path.Dir(id)]
	}
	for _, set := range e.sets {
		targets = append(targets, set.target())
	}
	slices.SortFunc(targets, func(a, b drift.Target) int {
		return cmp.Or(turn[a.ID]-turn[b.ID], strings.Compare(a.ID, b.ID))
	})
	return targets
}
