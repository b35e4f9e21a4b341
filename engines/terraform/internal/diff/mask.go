package diff

import (
	"github.com/driftscan/driftscan/drift"
)

// A Mask says which parts of a value are sensitive. The zero Mask marks nothing.
type Mask struct {
	all     bool
	members map[string]Mask // only those that mark something
}

// MaskOf returns the union of masks in Terraform's form: true, or lists and
// objects of masks. A mark inside a list covers the list, since marks go by
// position and an element may have moved.
func MaskOf(trees ...any) Mask {
	var m Mask
	for _, tree := range trees {
		switch tree := tree.(type) {
		case bool:
			m.all = m.all || tree
		case []any:
			m.all = m.all || MaskOf(tree...).Any()
		case map[string]any:
			for key, member := range tree {
				if marked := MaskOf(member); marked.Any() {
					m = m.union(Mask{members: map[string]Mask{key: marked}})
				}
			}
		}
	}
	return m
}

// union may change and return m's own map.
func (m Mask) union(other Mask) Mask {
	m.all = m.all || other.all
	for key, member := range other.members {
		if m.members == nil {
			m.members = map[string]Mask{}
		}
		m.members[key] = m.members[key].union(member)
	}
	return m
}

// With returns a mask that also covers each of the attributes as a whole, unless
// it already marks some part of it, which is then more exact.
func (m Mask) With(attributes []string) Mask {
	with := Mask{}.union(m)
	for _, name := range attributes {
		if !m.Member(name).Any() {
			with = with.union(Mask{members: map[string]Mask{name: {all: true}}})
		}
	}
	return with
}

// All reports whether the whole value is sensitive.
func (m Mask) All() bool { return m.all }

// Any reports whether any part of the value is sensitive.
func (m Mask) Any() bool { return m.all || len(m.members) > 0 }

// Member returns the mask of an object's member.
func (m Mask) Member(key string) Mask {
	if m.all {
		return m
	}
	return m.members[key]
}

// Value returns node as a Value with the sensitive parts marked.
func (m Mask) Value(node any) drift.Value {
	if !m.Any() || node == nil {
		return drift.ValueOf(node)
	}
	object, ok := node.(map[string]any)
	if m.all || !ok {
		return drift.Sensitive(node)
	}
	marked := make(map[string]any, len(object))
	for key, member := range object {
		if marked[key] = member; m.members[key].Any() {
			marked[key] = m.members[key].Value(member)
		}
	}
	return drift.ValueOf(marked)
}

// Marked returns the very nodes that a mask in Terraform's form marks, without
// the rest of their lists.
func Marked(node, mask any) []any {
	var marked []any
	switch mask := mask.(type) {
	case bool:
		if mask {
			return []any{node}
		}
	case []any:
		list, _ := node.([]any)
		for i := range min(len(list), len(mask)) {
			marked = append(marked, Marked(list[i], mask[i])...)
		}
	case map[string]any:
		object, _ := node.(map[string]any)
		for key, member := range mask {
			marked = append(marked, Marked(object[key], member)...)
		}
	}
	return marked
}
