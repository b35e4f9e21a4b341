// Package awscli spells the arguments of the aws commands that the remedies of
// more than one engine print. An equals sign keeps a name that starts with a
// hyphen from being read as an option.
package awscli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/claim"
)

// DetachPolicy takes a managed policy off a role, user or group.
func DetachPolicy(kind claim.Identity, name, policyARN string) []string {
	return iam("detach", kind, name, "--policy-arn="+policyARN)
}

// DeleteInlinePolicy deletes an inline policy of a role, user or group.
func DeleteInlinePolicy(kind claim.Identity, name, policyName string) []string {
	return iam("delete", kind, name, "--policy-name="+policyName)
}

func iam(verb string, kind claim.Identity, name, policy string) []string {
	return []string{"iam", fmt.Sprintf("%s-%s-policy", verb, kind), fmt.Sprintf("--%s-name=%s", kind, name), policy}
}

// RevokeRule removes a rule from a security group.
func RevokeRule(groupID string, rule claim.Rule) []string {
	list, member := "IpRanges", "CidrIp"
	switch {
	case strings.HasPrefix(rule.Peer, "sg-"):
		list, member = "UserIdGroupPairs", "GroupId"
	case strings.HasPrefix(rule.Peer, "pl-"):
		list, member = "PrefixListIds", "PrefixListId"
	case strings.Contains(rule.Peer, ":"):
		list, member = "Ipv6Ranges", "CidrIpv6"
	}
	ports := ""
	if slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, rule.Protocol) {
		ports = fmt.Sprintf(`"FromPort":%d,"ToPort":%d,`, rule.From, rule.To)
	}
	action := "revoke-security-group-ingress"
	if rule.Egress {
		action = "revoke-security-group-egress"
	}
	permissions := fmt.Sprintf(`[{"IpProtocol":%q,%s%q:[{%q:%q}]}]`, rule.Protocol, ports, list, member, rule.Peer)
	return []string{"ec2", action, "--group-id", groupID, "--ip-permissions", permissions}
}
