package cfntest

import "strings"

func (st *LiveStack) template() string {
	if st.spec.Template != "" {
		return st.spec.Template
	}
	parameters, resources := object{}, object{}
	for _, p := range st.spec.Parameters {
		parameters[p.Name] = object{"Type": "String", "NoEcho": p.NoEcho}
	}
	for _, r := range st.resources {
		resources[r.LogicalID] = object{"Type": r.Type, "Properties": st.unresolved(r.expected)}
	}
	return encode(object{"Parameters": parameters, "Resources": resources})
}

// unresolved returns properties as a template has them, without NoEcho values.
func (st *LiveStack) unresolved(node any) any {
	switch node := node.(type) {
	case object:
		members := object{}
		for key, member := range node {
			members[key] = st.unresolved(member)
		}
		return members
	case []any:
		elements := make([]any, len(node))
		for i, element := range node {
			elements[i] = st.unresolved(element)
		}
		return elements
	case string:
		text := node
		for _, p := range st.spec.Parameters {
			if p.NoEcho && p.Value != "" {
				text = strings.ReplaceAll(text, p.Value, "${"+p.Name+"}")
			}
		}
		if text != node {
			return object{"Fn::Sub": text}
		}
	}
	return node
}
