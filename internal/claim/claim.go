// Package claim spells the keys by which one target says that it manages an
// element of a resource in another. Every engine must spell them the same.
//
// A key holds identifiers only, and is "" if one of them is unknown: without the
// account, a role in staging would excuse a change to its namesake in production.
package claim

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/lists"
)

// A Scope is where a resource lives.
type Scope struct{ Account, Region string }

// ScopeOf returns the account and region of an ARN, as far as it names them.
func ScopeOf(arn string) Scope {
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 || parts[0] != "arn" {
		return Scope{}
	}
	return Scope{Account: parts[4], Region: parts[3]}
}

// Global returns the scope of the account's resources that have no region.
func (s Scope) Global() Scope { return Scope{Account: s.Account, Region: "global"} }

// Key returns the key of an element of a parent's attribute.
func (s Scope) Key(parent, attribute string, element ...string) string {
	parts := append([]string{s.Account, s.Region, parent, attribute}, element...)
	if slices.Contains(parts, "") {
		return ""
	}
	return strings.Join(parts, "|")
}

// Known returns the keys that are not "", sorted and each once.
func Known(keys []string) []string {
	return slices.DeleteFunc(lists.Distinct(keys), func(key string) bool { return key == "" })
}

// A Rule is a security group rule with a single peer.
type Rule struct {
	Egress   bool
	Protocol string
	From, To int64
	// Peer is a CIDR block, or the id of a security group or a prefix list.
	Peer string
}

var protocolNames = map[string]string{"all": "-1", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}

// Canonical returns the rule in the one spelling that equal rules share.
func (r Rule) Canonical() Rule {
	r.Protocol = strings.ToLower(r.Protocol)
	if name, ok := protocolNames[r.Protocol]; ok {
		r.Protocol = name
	}
	if !slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, r.Protocol) {
		r.From, r.To = 0, 0 // AWS ignores the ports of any other protocol
	}
	r.Peer = network(r.Peer)
	return r
}

// network masks a CIDR block, as AWS does, and returns other text as it is.
func network(text string) string {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.Masked().String()
	}
	return text
}

// SecurityGroupRule returns the key of a rule of the group with an id.
func (s Scope) SecurityGroupRule(groupID string, r Rule) string {
	r = r.Canonical()
	direction := "ingress"
	if r.Egress {
		direction = "egress"
	}
	return s.Key(groupID, direction, r.Protocol, strconv.FormatInt(r.From, 10), strconv.FormatInt(r.To, 10), r.Peer)
}

// Route returns the key of a route, to a CIDR block or a prefix list, through the target with an id.
func (s Scope) Route(tableID, destination, target string) string {
	return s.Key(tableID, "route", network(destination), target)
}

// An Identity is a kind of IAM principal.
type Identity string

// The kinds of identity.
const (
	Role  Identity = "role"
	User  Identity = "user"
	Group Identity = "group"
)

func (s Scope) identityKey(kind Identity, name, attribute, element string) string {
	if name == "" {
		return ""
	}
	return s.Global().Key(string(kind)+"/"+name, attribute, element)
}

// AttachedPolicy returns the key of a managed policy's attachment to an identity.
func (s Scope) AttachedPolicy(kind Identity, name, policyARN string) string {
	return s.identityKey(kind, name, "attached-policy", policyARN)
}

// InlinePolicy returns the key of an identity's inline policy. The policy's own
// manager reports a change to its text.
func (s Scope) InlinePolicy(kind Identity, name, policyName string) string {
	return s.identityKey(kind, name, "inline-policy", policyName)
}

// ResourcePolicy returns the key of the one policy of a bucket, queue, topic or
// the like. service is as in its ARN, and name is its plain name.
func (s Scope) ResourcePolicy(service, name string) string {
	if name == "" {
		return ""
	}
	return s.Key(service+"/"+name, "policy")
}

// Attachments returns the key of n attachments of a managed policy, for a parent
// that knows only how many it has. A target claims the number that it manages.
func (s Scope) Attachments(policyARN string, n int) string {
	return s.Global().Key(policyARN, "attachment_count", strconv.Itoa(n))
}
