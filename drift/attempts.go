package drift

import "slices"

// merged joins two attempts at one target, so that a retry that fails sooner
// than its predecessor loses nothing that was already read. Where both read a
// resource, the later read counts.
func merged(earlier, later []Result) []Result {
	learnedNothing := len(earlier) == 1 && earlier[0].Failed() && len(earlier[0].Resources) == 0
	if learnedNothing || !slices.ContainsFunc(later, Result.Failed) {
		return later
	}
	return union(earlier, later, func(r Result) string { return r.Target.ID }, mergedResult)
}

func mergedResult(earlier, later Result) Result {
	if !later.Failed() {
		return later
	}
	result := later
	if !earlier.Failed() {
		result = earlier
	}
	result.Resources = union(earlier.Resources, later.Resources, func(r Resource) string { return r.Address }, mergedResource)
	if result.Error == nil && result.Failed() {
		result.Error = later.Error
	}
	return result
}

func mergedResource(earlier, later Resource) Resource {
	if later.Failed() && !earlier.Failed() {
		return earlier
	}
	return later
}

// mergedTargets joins two attempts at listing, of which the later failed.
func mergedTargets(earlier, later []Target) []Target {
	return union(earlier, later, func(t Target) string { return t.ID }, func(_, t Target) Target { return t })
}

// union returns the items of both lists. join decides for a key that is in both.
func union[T any](earlier, later []T, key func(T) string, join func(earlier, later T) T) []T {
	all := slices.Clone(later)
	index := make(map[string]int, len(all))
	for i, item := range all {
		index[key(item)] = i
	}
	for _, item := range earlier {
		if i, ok := index[key(item)]; ok {
			all[i] = join(item, all[i])
		} else {
			all = append(all, item)
		}
	}
	return all
}
