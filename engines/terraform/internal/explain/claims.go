package explain

import (
	"cmp"
	"strconv"

	"github.com/driftscan/driftscan/internal/claim"
)

// claimsOf returns the keys of what an object puts into its parents, wherever
// those are managed.
func (e *estate) claimsOf(o *object) []string {
	owned := ownerships[cmp.Or(typeAliases[o.Type], o.Type)]
	// Of the attributes that are excepted, nothing goes into a key.
	if len(owned) == 0 && o.Type != ec2Tag || o.now == nil || o.holdsSecret("tags", "tags_all", "description", "policy", "value") {
		return nil
	}
	var keys []string
	if o.Type == ec2Tag {
		keys = append(keys, tagKey(o.scope, text(o.now["resource_id"]), text(o.now["key"])))
	}
	for _, own := range owned {
		if !own.claims(o) || own.by != own.owners[0].by {
			continue
		}
		values := own.values(o.now)
		if own.mirrors && own.applies(o.now) {
			values = []any{nil}
		}
		for _, parent := range texts(o.now, own.ref) {
			if own.shape.form == asCount {
				keys = append(keys, e.countKey(o, own.pair, parent))
				continue
			}
			for _, element := range own.shape.elements(parent, own.attribute, values) {
				if element.key != nil {
					keys = append(keys, element.key(o.scope))
				}
			}
		}
	}
	keys = claim.Known(keys)
	for _, key := range keys {
		e.claimed[key] = true
	}
	return keys
}

// claims reports whether an instance speaks for its elements outside its state.
func (w owner) claims(o *object) bool { return !w.echoes || w.claimsIfSet && o.Code.Sets(w.ref) }

// surplusKey names the n elements of a count that its own state does not manage.
// It is claimed by a state that manages exactly that many.
func surplusKey(s claim.Scope, parent, attribute string, n int64) string {
	if attribute == "attachment_count" {
		return s.Attachments(parent, int(n))
	}
	return s.Key(parent, attribute, strconv.FormatInt(n, 10))
}

// countKey returns the key for all that this state adds to the count of a parent
// in another, or "" if it has been claimed already.
func (e *estate) countKey(o *object, p *pair, parent string) string {
	at := index{p.attribute, parent}
	if e.counted[at] || claim.ScopeOf(parent).Account == "aws" || len(e.find(p.parents, defaultNames, parent)) > 0 {
		return ""
	}
	e.counted[at] = true
	distinct := map[string]bool{}
	for _, w := range p.owners {
		for _, l := range e.find(w.typ, w.ref, parent) {
			if l.is && w.claims(l.object) {
				for _, value := range w.values(l.now) {
					distinct[text(value)] = true
				}
			}
		}
	}
	return surplusKey(o.scope, parent, p.attribute, int64(len(distinct)))
}
