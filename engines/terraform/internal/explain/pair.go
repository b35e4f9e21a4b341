package explain

import (
	"slices"
	"strings"
)

// A pair is an attribute of a parent, with the standalone resources that fill it.
type pair struct {
	// parents holds the types that have the attribute. Spaces separate them, as
	// they do every list of names in the tables.
	parents   string
	attribute string
	shape     shape
	baseline  baseline
	owners    []owner
	// setBy holds other arguments through which the code sets the attribute.
	setBy string
	// isDefault knows the elements that the cloud puts there by itself.
	isDefault func(parent *object, value any) bool
	// movesTo finds the resources that may have taken over a removed element.
	movesTo index
	// details is a type whose instances are the elements, and the field that holds their id.
	details index
}

// simple is a pair with nothing special about it.
func simple(parents, attribute string, s shape, b baseline, owners ...owner) *pair {
	return &pair{parents: parents, attribute: attribute, shape: s, baseline: b, owners: owners}
}

// A baseline says what an attribute is compared with when the code leaves it unset.
type baseline int

const (
	// byState: the cloud chooses some elements, so only a change is drift.
	byState baseline = iota
	// byReferrers: the attribute lists what points at the parent. An element that
	// goes is a change to something else.
	byReferrers
	// byCode: each element needs an owner, also if the state has it already.
	byCode
)

// A relation says how the resources of a type name their parent.
type relation struct {
	typ string
	// ref holds the paths of the parent's name.
	ref string
	// by holds the parent's attributes that may be that name, if not defaultNames.
	by string
}

const defaultNames = "id arn name"

// An owner is a type of resource that puts elements into a parent's attribute.
// One of value, fields and convert says which, in the parent's form.
type owner struct {
	relation
	// value holds the paths of the elements.
	value string
	// fields makes a block for each element, from "field=path" or "field".
	fields  string
	convert func(attrs) []any
	// mirrors is set if the owner reads the whole setting, in a form of its own,
	// and so reports every change to it.
	mirrors bool
	// echoes is set if the owner only lists what it finds, and reports a change to
	// that. It explains within its state, and claims nothing.
	echoes bool
	// claimsIfSet makes an exception for an instance whose code sets ref.
	claimsIfSet bool
	// when limits the owner to the instances with "attribute=value".
	when string
}

// holds is an owner whose elements are under the paths in value.
func holds(typ, ref, value string) owner {
	return owner{relation: relation{typ: typ, ref: ref}, value: value}
}

// makes is an owner whose elements are blocks of these fields.
func makes(typ, ref, fields string) owner {
	return owner{relation: relation{typ: typ, ref: ref}, fields: fields}
}

// converts is an owner whose elements a function works out.
func converts(typ, ref string, convert func(attrs) []any) owner {
	return owner{relation: relation{typ: typ, ref: ref}, convert: convert}
}

// mirrors is an owner that reads the whole setting.
func mirrors(typ, ref string) owner {
	return owner{relation: relation{typ: typ, ref: ref}, mirrors: true}
}

func (w owner) naming(by string) owner  { w.by = by; return w }
func (w owner) echoing() owner          { w.echoes = true; return w }
func (w owner) echoingUnlessSet() owner { w.echoes, w.claimsIfSet = true, true; return w }
func (w owner) only(when string) owner  { w.when = when; return w }

func (w owner) applies(a attrs) bool {
	name, value, _ := strings.Cut(w.when, "=")
	return a != nil && (w.when == "" || text(a[name]) == value || value == "false" && a[name] == nil)
}

// values returns what an instance with these attributes puts into its parent.
func (w owner) values(a attrs) []any {
	switch {
	case !w.applies(a):
		return nil
	case w.convert != nil:
		return w.convert(a)
	case w.fields != "":
		return blocksOf(a, w.fields)
	}
	var values []any
	for path := range strings.FieldsSeq(w.value) {
		values = append(values, at(a, path)...)
	}
	return values
}

// blocksOf returns one block, or one for each value if there is a single field.
func blocksOf(a attrs, fields string) []any {
	block := attrs{}
	for field := range strings.FieldsSeq(fields) {
		name, path := splitField(field)
		values := at(a, path)
		if field == fields {
			for i, value := range values {
				values[i] = attrs{name: value}
			}
			return values
		}
		if len(values) == 1 {
			block[name] = values[0]
		} else if len(values) > 1 {
			block[name] = values
		}
	}
	return []any{block}
}

func splitField(field string) (name, path string) {
	if name, path, ok := strings.Cut(field, "="); ok {
		return name, path
	}
	return field, field
}

// An ownership is one way in which a type fills a parent.
type ownership struct {
	*pair
	owner
}

var (
	allPairs                  = slices.Concat(networkPairs, computePairs, identityPairs, bucketPairs, servicePairs)
	pairsByParent, ownerships = indexPairs()
)

func indexPairs() (byParent map[string][]*pair, byOwner map[string][]ownership) {
	byParent, byOwner = map[string][]*pair{}, map[string][]ownership{}
	for _, p := range allPairs {
		for parent := range strings.FieldsSeq(p.parents) {
			byParent[parent] = append(byParent[parent], p)
		}
		for _, w := range p.owners {
			byOwner[w.typ] = append(byOwner[w.typ], ownership{p, w})
		}
	}
	return byParent, byOwner
}

// OwnerOf returns a type of resource that fills a parent's attribute, if whatever
// is in that attribute is drift unless the code declares it. Otherwise it returns "".
func OwnerOf(parentType, attribute string) string {
	for _, p := range pairsByParent[parentType] {
		if p.attribute == attribute && p.baseline == byCode {
			return p.owners[0].typ
		}
	}
	return ""
}
