package explain

import (
	"encoding/json"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/internal/attrpath"
	"github.com/driftscan/driftscan/internal/claim"
	"github.com/driftscan/driftscan/internal/jsontree"
)

const whyRespelt = "it means the same, or differs only in what changes by itself"

// meaning returns text that is equal for two values, under a dotted path of a
// type, that differ only in spelling and in what moves by itself.
func meaning(typ, path string, node any) string {
	at := typ + "." + path
	if diff.IsEmpty(node) || selfMoving[at] || foreignMoving.MatchString(at) {
		return "_"
	}
	m := spelling(typ, path, node)
	if usual := filledIn[at]; usual != "" && m == usual {
		return "_"
	}
	return m
}

func spelling(typ, path string, node any) string {
	name := path[strings.LastIndex(path, ".")+1:]
	if inFreeMap(path) {
		exact, _ := json.Marshal(node) // it came from JSON
		return string(exact)
	}
	if isZero(node) && strings.Contains(path, ".") && zeroFilling.MatchString(typ) {
		return "_"
	}
	var parts []string
	switch node := node.(type) {
	case string:
		return strconv.Quote(respelt(name, node))
	case []any:
		for _, element := range node {
			parts = append(parts, meaning(typ, path, element))
		}
		if len(parts) == 1 && parts[0] == "_" && filledIn[typ+"."+path] != "" {
			return "_"
		}
		if unorderedName.MatchString(name) {
			slices.Sort(parts)
		}
		return "[" + strings.Join(parts, ",") + "]"
	case attrs:
		for key, member := range node {
			if m := meaning(typ, path+"."+key, member); m != "_" {
				parts = append(parts, strconv.Quote(key)+":"+m)
			}
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	}
	return text(node)
}

// respelt returns the spelling that equal strings under a name share.
func respelt(name, s string) string {
	switch {
	case documentName.MatchString(name):
		document, ok := jsontree.Object(s)
		if ok && document["Statement"] != nil {
			return policyMeaning(document, s)
		}
		var tree any
		if jsontree.Unmarshal([]byte(s), &tree) == nil {
			sorted, _ := json.Marshal(tree) // it came from JSON
			return string(sorted)
		}
	case name == "protocol" || name == "ip_protocol":
		return claim.Rule{Protocol: s}.Canonical().Protocol
	case strings.Contains(name, "security_group") && groupWithAccount.MatchString(s):
		return groupWithAccount.ReplaceAllString(s, "$1")
	case hostName.MatchString(name):
		return strings.ToLower(strings.TrimSuffix(s, "."))
	case caselessName.MatchString(name), strings.HasPrefix(s, "/subscriptions/"):
		return strings.ToLower(s)
	case networkName.MatchString(name):
		return network(s)
	case timeName.MatchString(name):
		if t, err := time.Parse(time.RFC3339Nano, s); err == nil {
			return t.UTC().Format(time.RFC3339Nano)
		}
	}
	return googleAPI.ReplaceAllString(s, "")
}

// network returns the usual spelling of an address or a CIDR block.
func network(s string) string {
	if prefix, err := netip.ParsePrefix(s); err == nil {
		return prefix.String()
	}
	if address, err := netip.ParseAddr(s); err == nil {
		return address.String()
	}
	return s
}

// dotted returns the path of a difference without its positions.
func dotted(path string) string {
	var keys []string
	for _, step := range attrpath.Split(path) {
		if !step.IsIndex {
			keys = append(keys, step.Key)
		}
	}
	return strings.Join(keys, ".")
}

func lastName(path string) string {
	path = dotted(path)
	return path[strings.LastIndex(path, ".")+1:]
}

// inFreeMap reports whether a path is in a map whose keys people choose, so
// that a name says nothing about a value.
func inFreeMap(path string) bool {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		if freeMaps[name] {
			return true
		}
	}
	return false
}

// isRespelt reports whether the two sides of a difference mean the same.
func (j *judgement) isRespelt(d drift.Difference) bool {
	before, after := sides(d)
	path := dotted(d.Path)
	if d.Kind != drift.NotEqual {
		return d.Kind == drift.Add && filledIn[j.Type+"."+path] != "" && meaning(j.Type, path, after) == "_"
	}
	return meaning(j.Type, path, before) == meaning(j.Type, path, after) || j.isIdlePort(path) ||
		referenceName.MatchString(path) && !inFreeMap(path) && (j.isARNOf(text(before), text(after)) || j.isARNOf(text(after), text(before)))
}

// isARNOf reports whether arn is the long form of a name in the object's own account and region.
func (j *judgement) isARNOf(arn, name string) bool {
	scope := claim.ScopeOf(arn)
	if scope.Account == "" || scope.Account != j.scope.Account || scope.Region != "" && scope.Region != j.scope.Region {
		return false
	}
	resource := strings.SplitN(arn, ":", 6)[5]
	return name != "" && (resource == name || resource[strings.IndexAny(resource, ":/")+1:] == name)
}

// isIdlePort reports whether an attribute is a port that the rule's protocol has no use for.
func (j *judgement) isIdlePort(name string) bool {
	protocol := ruleOf(j.After).Canonical().Protocol
	if !ruleTypes[j.Type] || protocol != ruleOf(j.Before).Canonical().Protocol {
		return false
	}
	isICMP := strings.HasPrefix(protocol, "icmp")
	switch name {
	case "from_port", "to_port": // a security group keeps the ICMP type and code there
		return protocol != "tcp" && protocol != "udp" && (!isICMP || j.Type == "aws_network_acl_rule")
	case "icmp_type", "icmp_code":
		return !isICMP
	}
	return false
}

// respeltElements finds the elements that were removed from a list and added
// again with the same meaning. It returns their places among the differences.
func respeltElements(typ string, differences []drift.Difference) map[int]bool {
	type content struct{ path, meaning string }
	removed, found := map[content][]int{}, map[int]bool{}
	for i, d := range differences {
		before, after := sides(d)
		switch {
		case d.Kind == drift.Remove:
			c := content{d.Path, meaning(typ, dotted(d.Path), before)}
			removed[c] = append(removed[c], i)
		case d.Kind == drift.Add && len(removed) > 0:
			if c := (content{d.Path, meaning(typ, dotted(d.Path), after)}); len(removed[c]) > 0 {
				found[i], found[removed[c][0]], removed[c] = true, true, removed[c][1:]
			}
		}
	}
	return found
}
