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
	// setOf holds, by a stack's ARN, the StackSet that it is an instance of.
	setOf map[string]*stackSet
}

// arrange picks the stacks that are targets. A nested stack that outlived its
// parent is one, since nothing else leads to it.
func (e *estate) arrange(o *Options, listings []*listing) {
	e.targets, e.children, e.setOf = map[string]stack{}, map[string][]stack{}, map[string]*stackSet{}
	for _, set := range e.sets {
		for _, s := range set.stacks {
			e.setOf[s.arn] = set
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
			if e.setOf[s.arn] == nil {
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

// label gives t the labels that the target top hands to its nested stacks. A stack
// that is nested in an instance has those of the StackSet.
func (e *estate) label(o *Options, top stack, t drift.Target) drift.Target {
	if set := e.setOf[top.parent]; set != nil {
		return set.label(t)
	}
	maps.Copy(t.Labels, o.tagLabels(top))
	return t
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
func (e *estate) list(o *Options, f filter) []drift.Target {
	var targets []drift.Target
	turn, taken := map[string]int{}, map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(e.targets)) {
		if t := e.label(o, e.targets[id], e.targets[id].target()); f.keeps(t) {
			taken[path.Dir(id)]++
			targets, turn[id] = append(targets, t), taken[path.Dir(id)]
		}
	}
	for _, set := range e.sets {
		if slices.ContainsFunc(set.parts, f.keeps) || len(set.parts) == 0 && f.keeps(set.target()) {
			targets = append(targets, set.target())
		}
	}
	slices.SortFunc(targets, func(a, b drift.Target) int {
		return cmp.Or(turn[a.ID]-turn[b.ID], strings.Compare(a.ID, b.ID))
	})
	return targets
}
