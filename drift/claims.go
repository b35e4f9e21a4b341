package drift

import (
	"regexp"
	"slices"
)

// claimedWhy tells the explanation that a claim gives from those of engines.
var claimedWhy = regexp.MustCompile(`^managed by .* in `)

// An owner is a record that claims a key.
type owner struct {
	target *Target
	record *Resource
}

// suppressClaimed suppresses each difference whose key another record claims.
func suppressClaimed(results []Result) {
	owners := claimsIn(results)
	for i := range results {
		for j := range results[i].Resources {
			res := &results[i].Resources[j]
			explain := func(d *Difference) bool {
				o, ok := nearest(owners[d.Key], owner{&results[i].Target, res})
				if ok {
					d.Why, d.Note = "managed by "+o.record.Address+" in "+o.target.ID, ""
				}
				return ok
			}
			// In a shard, a rule or a more distant owner may have come first.
			res.Suppressed = slices.Clone(res.Suppressed)
			for k := range res.Suppressed {
				if d := &res.Suppressed[k]; d.Ignored || claimedWhy.MatchString(d.Why) {
					explain(d)
				}
			}
			if res.Status == Modified {
				res.suppress(explain)
			}
		}
	}
}

// nearest returns an owner other than the parent itself. One in the parent's
// target comes first, since every shard sees that one.
func nearest(owners []owner, parent owner) (found owner, ok bool) {
	for _, o := range owners {
		switch {
		case o == parent:
		case o.target == parent.target:
			return o, true
		case !ok:
			found, ok = o, true
		}
	}
	return found, ok
}

// claimsIn also takes the claims off the records of what does not exist, since
// an ignore rule may yet make a deleted one IN_SYNC.
func claimsIn(results []Result) map[string][]owner {
	owners := map[string][]owner{}
	for i := range results {
		for j := range results[i].Resources {
			res := &results[i].Resources[j]
			if res.Status == Deleted || res.Reason == ReasonNotApplied {
				res.Claims = nil
			}
			for _, key := range res.Claims {
				owners[key] = append(owners[key], owner{&results[i].Target, res})
			}
		}
	}
	delete(owners, "")
	return owners
}
