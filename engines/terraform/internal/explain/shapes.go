package explain

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/internal/claim"
	"github.com/driftscan/driftscan/internal/lists"
)

// A shape says what an attribute is made of.
type shape struct {
	form form
	// split returns the elements in one value. parent is the parent's id.
	split func(parent, attribute string, value any) []element
}

type form int

const (
	asSet     form = iota // a list of elements
	asSetting             // one value
	asCount               // the number of elements
)

// An element is the least that one resource can own.
type element struct {
	// id is equal for elements that do the same, and rest for those that are
	// also described in the same way.
	id, rest string
	value    any
	// key returns what other targets call the element. It may be nil.
	key func(claim.Scope) string
	// index is the place, in the attribute, of the value that it came from.
	index int
}

func (s shape) elements(parent, attribute string, values []any) []element {
	var all []element
	for i, value := range values {
		for _, e := range s.split(parent, attribute, value) {
			e.index = i
			all = append(all, e)
		}
	}
	return all
}

// identified returns an element that is known everywhere by its id.
func identified(parent, attribute, id string, value any) element {
	return element{id: id, value: value, key: func(s claim.Scope) string { return s.Key(parent, attribute, id) }}
}

func splitName(parent, attribute string, value any) []element {
	return []element{identified(parent, attribute, text(value), value)}
}

var (
	// names is a set of ids, ARNs or names.
	names = shape{asSet, splitName}
	// oneName is a single id, ARN or name.
	oneName = shape{asSetting, splitName}
	// count is the number of distinct names that the owners hold.
	count = shape{asCount, splitName}
	// setting is a block or a document that is owned as a whole.
	setting = shape{asSetting, func(parent, attribute string, value any) []element {
		key := func(s claim.Scope) string { return s.Key(parent, attribute) }
		return []element{{id: meaning("", attribute, value), value: value, key: key}}
	}}
)

// blocks is a set of blocks that some of their fields identify.
func blocks(fields string) shape {
	identifying := words(fields)
	return shape{asSet, func(parent, attribute string, value any) []element {
		block, _ := value.(attrs)
		var parts []string
		for _, field := range identifying {
			parts = append(parts, network(text(block[field])))
		}
		e := identified(parent, attribute, strings.Join(parts, "|"), value)
		e.rest = diff.Key(without(block, identifying...))
		return []element{e}
	}}
}

// resourcePolicy is the one policy of a resource of a service.
func resourcePolicy(service string) shape {
	return shape{asSetting, func(parent, _ string, value any) []element {
		name := parent[strings.LastIndexAny(parent, ":/")+1:]
		if service == "secretsmanager" { // its names have slashes
			name = parent[strings.LastIndex(parent, ":")+1:]
		}
		key := func(s claim.Scope) string { return s.ResourcePolicy(service, name) }
		return []element{{id: meaning("", "policy", value), value: value, key: key}}
	}}
}

var peerLists = words("cidr_blocks ipv6_cidr_blocks prefix_list_ids security_groups")

// groupRules splits what AWS has merged into one rule for each peer.
var groupRules = shape{asSet, func(group, attribute string, value any) []element {
	block, _ := value.(attrs)
	common := without(block, append([]string{"self"}, peerLists...)...)
	rest := diff.Key(without(common, "protocol", "from_port", "to_port"))
	var rules []element
	add := func(field string, shown any, peer string) {
		rule := ruleOf(block)
		rule.Egress, rule.Peer = attribute == "egress", peer
		single := maps.Clone(common)
		single[field] = shown
		key := func(s claim.Scope) string { return s.SecurityGroupRule(group, rule) }
		rules = append(rules, element{id: fmt.Sprint(rule.Canonical()), rest: rest, value: single, key: key})
	}
	for _, field := range peerLists {
		for _, peer := range list(block[field]) {
			name := text(peer)
			if field == "security_groups" { // one in another account is account/id
				name = name[strings.Index(name, "/")+1:]
			}
			add(field, []any{peer}, name)
		}
	}
	if block["self"] == true {
		add("self", true, group)
	}
	return rules
}}

func ruleOf(block attrs) claim.Rule {
	return claim.Rule{
		Protocol: cmp.Or(text(block["protocol"]), text(block["ip_protocol"])),
		From:     integer(block["from_port"]), To: integer(block["to_port"]),
	}
}

var aclEntries = shape{asSet, func(acl, attribute string, value any) []element {
	block, _ := value.(attrs)
	rule := ruleOf(block)
	rule.Peer = cmp.Or(text(block["cidr_block"]), text(block["ipv6_cidr_block"]))
	rule = rule.Canonical()
	id := fmt.Sprintf("%s|%s|%s|%d|%d|%s", text(block["rule_no"]), strings.ToLower(text(block["action"])),
		rule.Protocol, rule.From, rule.To, rule.Peer)
	entry := identified(acl, attribute, id, without(block))
	if strings.HasPrefix(rule.Protocol, "icmp") { // an ACL has one entry with a number, so these need not identify it
		entry.rest = fmt.Sprint(integer(block["icmp_type"]), integer(block["icmp_code"]))
	}
	return []element{entry}
}}

var routeDestinations = words("cidr_block ipv6_cidr_block destination_prefix_list_id")

// routes knows a route by where it leads from and to: every other field is a target.
var routes = shape{asSet, func(table, _ string, value any) []element {
	block, _ := value.(attrs)
	destination := network(strings.Join(texts(block, strings.Join(routeDestinations, " ")), ","))
	targets := without(block, routeDestinations...)
	if targets["network_interface_id"] != nil {
		delete(targets, "instance_id") // AWS adds the instance that has the interface
	}
	target := strings.Join(lists.Distinct(leaves(targets)), ",")
	key := func(s claim.Scope) string { return s.Route(table, destination, target) }
	return []element{{id: destination + "|" + target, value: without(block), key: key}}
}}

func attachedPolicies(kind claim.Identity) shape {
	return shape{asSet, func(name, _ string, value any) []element {
		key := func(s claim.Scope) string { return s.AttachedPolicy(kind, name, text(value)) }
		return []element{{id: text(value), value: value, key: key}}
	}}
}

// attachedIdentities is attachedPolicies, seen from the policy.
func attachedIdentities(kind claim.Identity) shape {
	return shape{asSet, func(policy, _ string, value any) []element {
		key := func(s claim.Scope) string { return s.AttachedPolicy(kind, text(value), policy) }
		return []element{{id: text(value), value: value, key: key}}
	}}
}

var inlinePolicies = shape{asSet, func(role, _ string, value any) []element {
	block, _ := value.(attrs)
	if len(without(block)) == 0 { // how the code asks for no policies
		return nil
	}
	name := text(block["name"])
	key := func(s claim.Scope) string { return s.InlinePolicy(claim.Role, role, name) }
	return []element{{id: name + "|" + meaning("", "policy", block["policy"]), value: value, key: key}}
}}

// grants splits a bucket's ACL into one grant for each permission.
var grants = shape{asSet, func(bucket, attribute string, value any) []element {
	block, _ := value.(attrs)
	var all []element
	for _, permission := range list(block["permissions"]) {
		single := without(block)
		single["permissions"] = []any{permission}
		all = append(all, identified(bucket, attribute, text(block["id"])+text(block["uri"])+"|"+text(permission), single))
	}
	return all
}}
