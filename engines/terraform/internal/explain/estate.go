package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/internal/claim"
	"github.com/driftscan/driftscan/internal/lists"
)

type object struct {
	Object
	// now is After if the object was read, and otherwise Before.
	now      attrs
	changed  map[string]bool
	scope    claim.Scope
	provider string
	aliased  bool
}

// holdsSecret reports whether a sensitive attribute, other than those excepted, has a value.
func (o *object) holdsSecret(except ...string) bool {
	if !o.Mask.Any() {
		return false
	}
	for _, side := range []attrs{o.Before, o.now} {
		for name, value := range side {
			if o.Mask.Member(name).Any() && !diff.IsEmpty(value) && !slices.Contains(except, name) {
				return true
			}
		}
	}
	return false
}

// copiesSecret reports whether a key holds a sensitive attribute, such as the object's name.
func (o *object) copiesSecret(key string) bool {
	if key == "" || !o.Mask.Any() {
		return false
	}
	for name, value := range o.now {
		if s := text(value); s != "" && o.Mask.Member(name).Any() && strings.Contains(key, s) {
			return true
		}
	}
	return false
}

// An estate is the objects of one state, indexed.
type estate struct {
	objects []*object
	byType  map[string][]*object
	// claimed holds the keys that the objects claim, and counted the counts among them.
	claimed map[string]bool
	counted map[index]bool
	// The indexes are built when they are first asked for.
	indexes   map[index]map[string][]link
	relatives *relatives
}

// An index finds the objects of a type by the values under some paths.
type index struct{ typ, paths string }

// A link is an object that had a value in the state, has it now, or both.
type link struct {
	*object
	was, is bool
}

func newEstate(objects []Object, callers []string) *estate {
	e := &estate{
		byType: map[string][]*object{}, claimed: map[string]bool{}, counted: map[index]bool{},
		indexes: map[index]map[string][]link{},
	}
	for _, in := range objects {
		o := &object{Object: in, now: in.Before}
		if o.Read {
			o.now, o.changed = o.After, changedAttributes(o.Before, o.After)
		}
		o.provider, o.aliased = o.Code.Provider()
		e.objects = append(e.objects, o)
		typ := cmp.Or(typeAliases[o.Type], o.Type)
		e.byType[typ] = append(e.byType[typ], o)
	}
	e.locate(callers)
	return e
}

func (e *estate) find(typ, paths, value string) []link {
	if len(e.byType[typ]) == 0 {
		return nil
	}
	key := index{typ, paths}
	if e.indexes[key] == nil {
		byValue := map[string][]link{}
		for _, o := range e.byType[typ] {
			before, now := texts(o.Before, paths), texts(o.now, paths)
			for _, v := range lists.Distinct(slices.Concat(before, now)) {
				_, was := slices.BinarySearch(before, v)
				_, is := slices.BinarySearch(now, v)
				byValue[v] = append(byValue[v], link{o, was, is})
			}
		}
		e.indexes[key] = byValue
	}
	return e.indexes[key][value]
}

// siblings returns the objects that name parent in the way that r describes.
func (e *estate) siblings(parent *object, r relation) []link {
	if len(e.byType[r.typ]) == 0 {
		return nil
	}
	var links []link
	for _, name := range texts(parent.now, cmp.Or(r.by, defaultNames)) {
		for _, l := range e.find(r.typ, r.ref, name) {
			if worldwide.MatchString(name) || parent.Type == "aws_s3_bucket" || livesBeside(parent, l.object) {
				links = append(links, l)
			}
		}
	}
	return links
}
