package cloudformation

import (
	"regexp"
	"slices"
	"strings"
)

var (
	substitution = regexp.MustCompile(`\$\{\s*([^!}\s][^}\s]*)\s*\}`)
	// The properties from which a service may build a resource's id.
	namingProperty = regexp.MustCompile(`([Nn]ames?|Identifier|Id|Path|Prefix|Family)$|^(Bucket|Domain|Alias)$`)
)

// isDynamicReference also knows a reference that Fn::Join puts together.
func isDynamicReference(text string) bool {
	return strings.Contains(text, "{{resolve") || strings.HasPrefix(text, "resolve:") || text == "resolve"
}

// properties returns what the template declares for a resource.
func (t *template) properties(logicalID string) any {
	resource, ok := t.resources[logicalID].(map[string]any)
	if !ok || resource["Fn::Transform"] != nil {
		return opaque{}
	}
	return resource["Properties"]
}

func (t *template) resourceIsSecret(logicalID string) bool { return t.secretAt(logicalID, nil) }

// secretAt reports whether the property at a path may hold a secret.
func (t *template) secretAt(logicalID string, keys []string) bool {
	// Only the nested stack's own template says which of these are NoEcho.
	if asMap(t.resources[logicalID])["Type"] == nestedStackType && len(keys) > 0 && keys[0] == "Parameters" {
		return true
	}
	return t.declaresSecret(logicalID, keys)
}

// declaresSecret counts a stack's tags as declared on each of its resources.
func (t *template) declaresSecret(logicalID string, keys []string) bool {
	return t.holdsSecret(follow(t.properties(logicalID), keys)) ||
		len(keys) > 0 && strings.HasSuffix(keys[0], "Tags") && t.inheritsSecret("Tags")
}

// follow returns the part of a template that a path leads into. It stops at a
// list, whose order need not be the template's, and at a function.
func follow(node any, keys []string) any {
	for _, key := range keys {
		members, ok := node.(map[string]any)
		if !ok || !plainKeys(members) {
			break
		}
		node = members[key]
	}
	return node
}

// plainKeys reports whether a path can be followed through a map. How AWS
// escapes a slash or a tilde in a key is not documented.
func plainKeys(members map[string]any) bool {
	for key := range members {
		if key == "Ref" || strings.HasPrefix(key, "Fn::") || strings.ContainsAny(key, "/~") {
			return false
		}
	}
	return true
}

func (t *template) holdsSecret(node any) bool {
	switch node := node.(type) {
	case opaque:
		return true
	case string:
		return isDynamicReference(node)
	case []any:
		return slices.ContainsFunc(node, t.holdsSecret)
	case map[string]any:
		for key, member := range node {
			if t.holdsSecret(member) || t.yieldsSecret(key, member) {
				return true
			}
		}
	}
	return false
}

// yieldsSecret reports whether a function fetches a secret from elsewhere.
func (t *template) yieldsSecret(function string, argument any) bool {
	switch function {
	case "Ref", "Fn::GetAtt":
		var parts []string
		eachScalar(argument, func(text string) { parts = append(parts, text) })
		return t.refersToSecret(strings.Join(parts, "."))
	case "Fn::Sub":
		secret := false
		eachScalar(argument, func(text string) {
			for _, m := range substitution.FindAllStringSubmatch(text, -1) {
				secret = secret || t.refersToSecret(m[1])
			}
		})
		return secret
	case "Fn::FindInMap":
		return t.once("(mappings)", func() bool { return t.holdsSecret(t.mappings) })
	}
	return function == "Fn::Transform"
}

// refersToSecret takes a parameter's name, a logical id, or Resource.Attribute.
func (t *template) refersToSecret(reference string) bool {
	return t.once(reference, func() bool {
		name, attribute, _ := strings.Cut(reference, ".")
		if parameter, ok := t.parameters[name]; ok {
			members, understood := parameter.(map[string]any)
			return !understood || strings.EqualFold(scalarText(members["NoEcho"]), "true") || t.holdsSecret(members) ||
				slices.Contains(t.stack.secretInputs, name) || t.inheritsSecret("Parameters", name)
		}
		resource, ok := t.resources[name]
		if !ok {
			return false
		}
		// A nested stack or a custom resource can return any of its inputs.
		if kind := scalarText(asMap(resource)["Type"]); isCustom(kind) || attribute != "" && strings.HasPrefix(kind, "AWS::CloudFormation::") {
			return t.resourceIsSecret(name)
		}
		return t.namedBySecret(name) || attribute != "" && t.secretAt(name, strings.Split(attribute, "."))
	})
}

func isCustom(kind string) bool {
	return strings.HasPrefix(kind, "Custom::") || kind == "AWS::CloudFormation::CustomResource"
}

// once also ends a cycle of references, on the side of withholding.
func (t *template) once(question string, answer func() bool) bool {
	if _, known := t.verdicts[question]; !known {
		t.verdicts[question] = true
		t.verdicts[question] = answer()
	}
	return t.verdicts[question]
}

// namedBySecret reports whether a resource's id may contain a secret.
func (t *template) namedBySecret(logicalID string) bool {
	members, ok := t.properties(logicalID).(map[string]any)
	if !ok || !plainKeys(members) {
		return t.resourceIsSecret(logicalID)
	}
	for key, member := range members {
		if namingProperty.MatchString(key) && t.holdsSecret(member) {
			return true
		}
	}
	return false
}

// inheritsSecret reports whether the parent gives any of its nested stacks a
// secret at this path. The parameter that takes it need not be NoEcho itself.
func (t *template) inheritsSecret(keys ...string) bool {
	return t.stack.parent != "" && t.once("(parent) "+strings.Join(keys, "/"), func() bool {
		parent := t.parent()
		if parent == nil {
			return true
		}
		for id, resource := range parent.resources {
			if kind := asMap(resource)["Type"]; (kind == nestedStackType || kind == nil) && parent.declaresSecret(id, keys) {
				return true
			}
		}
		return false
	})
}

// secretValues yields the values in a resource's property document that stand
// where the template has a secret, and are not written out in it.
func (t *template) secretValues(logicalID string, keys []string, node any, yield func(string)) {
	if members, ok := node.(map[string]any); ok {
		for key, member := range members {
			t.secretValues(logicalID, append(slices.Clip(keys), key), member, yield)
		}
	} else if t.declaresSecret(logicalID, keys) {
		eachScalar(node, func(text string) {
			if !t.literals[text] {
				yield(text)
			}
		})
	}
}
