package explain

const (
	securityGroups = "aws_security_group aws_default_security_group"
	networkACLs    = "aws_network_acl aws_default_network_acl"
	routeTables    = "aws_route_table aws_default_route_table"
	vpcs           = "aws_vpc aws_default_vpc"

	legacyRuleFields = "protocol from_port to_port description cidr_blocks ipv6_cidr_blocks prefix_list_ids self " +
		"security_groups=source_security_group_id"
	ruleFields = "protocol=ip_protocol from_port to_port description cidr_blocks=cidr_ipv4 ipv6_cidr_blocks=cidr_ipv6 " +
		"prefix_list_ids=prefix_list_id security_groups=referenced_security_group_id"
	aclFields   = "rule_no=rule_number action=rule_action protocol from_port to_port icmp_type icmp_code cidr_block ipv6_cidr_block"
	routeFields = "cidr_block=destination_cidr_block ipv6_cidr_block=destination_ipv6_cidr_block destination_prefix_list_id " +
		"carrier_gateway_id core_network_arn egress_only_gateway_id gateway_id local_gateway_id nat_gateway_id " +
		"network_interface_id transit_gateway_id vpc_endpoint_id vpc_peering_connection_id"
)

// Terraform revokes the rules that AWS gives a new group, so no rule is a default.
func groupRulesPair(direction string) *pair {
	return &pair{parents: securityGroups, attribute: direction, shape: groupRules, baseline: byCode, owners: []owner{
		makes("aws_security_group_rule", "security_group_id", legacyRuleFields).only("type=" + direction),
		makes("aws_vpc_security_group_"+direction+"_rule", "security_group_id", ruleFields),
	}}
}

func aclEntriesPair(direction, egress string) *pair {
	return &pair{
		parents: networkACLs, attribute: direction, shape: aclEntries, baseline: byCode,
		owners: []owner{makes("aws_network_acl_rule", "network_acl_id", aclFields).only("egress=" + egress)},
		// The last entries, which deny the rest, cannot be changed.
		isDefault: func(_ *object, entry any) bool { return integer(first(entry, "rule_no")) >= 32767 },
	}
}

var networkPairs = []*pair{
	groupRulesPair("ingress"), groupRulesPair("egress"),
	aclEntriesPair("ingress", "false"), aclEntriesPair("egress", "true"),
	simple("aws_network_acl", "subnet_ids", names, byCode, holds("aws_network_acl_association", "network_acl_id", "subnet_id")),
	{
		// A subnet falls back to the default ACL of its VPC.
		parents: "aws_default_network_acl", attribute: "subnet_ids", shape: names, movesTo: index{"aws_network_acl", "subnet_ids"},
		owners: []owner{
			holds("aws_network_acl_association", "network_acl_id", "subnet_id"),
			holds("aws_subnet", "vpc_id", "id").naming("vpc_id"),
		},
	},
	{
		parents: routeTables, attribute: "route", shape: routes, baseline: byCode,
		owners: []owner{makes("aws_route", "route_table_id", routeFields)},
		isDefault: func(_ *object, route any) bool {
			return first(route, "gateway_id") == "local"
		},
	},
	simple(routeTables, "propagating_vgws", names, byCode, holds("aws_vpn_gateway_route_propagation", "route_table_id", "vpn_gateway_id")),

	simple(vpcs, "dhcp_options_id", oneName, byState, holds("aws_vpc_dhcp_options_association", "vpc_id", "dhcp_options_id")),
	simple(vpcs, "main_route_table_id", oneName, byState, holds("aws_main_route_table_association", "vpc_id", "route_table_id")),
	simple(vpcs, "ipv6_cidr_block", oneName, byState, holds("aws_vpc_ipv6_cidr_block_association", "vpc_id", "ipv6_cidr_block")),
	simple("aws_internet_gateway", "vpc_id", oneName, byCode, holds("aws_internet_gateway_attachment", "internet_gateway_id", "vpc_id")),
	simple("aws_vpn_gateway", "vpc_id", oneName, byCode, holds("aws_vpn_gateway_attachment", "vpn_gateway_id", "vpc_id")),
	simple("aws_vpn_connection", "routes", blocks("destination_cidr_block"), byCode,
		makes("aws_vpn_connection_route", "vpn_connection_id", "destination_cidr_block")),
	simple("aws_ec2_managed_prefix_list", "entry", blocks("cidr"), byCode,
		makes("aws_ec2_managed_prefix_list_entry", "prefix_list_id", "cidr description")),
	simple("aws_nat_gateway", "secondary_allocation_ids", names, byReferrers,
		holds("aws_nat_gateway_eip_association", "nat_gateway_id", "allocation_id")),

	simple("aws_vpc_peering_connection", "accept_status", oneName, byState,
		holds("aws_vpc_peering_connection_accepter", "vpc_peering_connection_id", "accept_status")),
	peeringOptions("accepter"), peeringOptions("requester"),
	simple("aws_ec2_transit_gateway", "association_default_route_table_id", oneName, byState,
		holds("aws_ec2_transit_gateway_default_route_table_association", "transit_gateway_id", "transit_gateway_route_table_id")),
	simple("aws_ec2_transit_gateway", "propagation_default_route_table_id", oneName, byState,
		holds("aws_ec2_transit_gateway_default_route_table_propagation", "transit_gateway_id", "transit_gateway_route_table_id")),

	{
		parents: "aws_vpc_endpoint", attribute: "policy", shape: resourcePolicy("vpce"), baseline: byCode,
		owners: []owner{holds("aws_vpc_endpoint_policy", "vpc_endpoint_id", "policy")}, isDefault: isPolicy(endpointPolicy),
	},
	simple("aws_vpc_endpoint", "route_table_ids", names, byCode,
		holds("aws_vpc_endpoint_route_table_association", "vpc_endpoint_id", "route_table_id")),
	simple("aws_vpc_endpoint", "subnet_ids", names, byReferrers, holds("aws_vpc_endpoint_subnet_association", "vpc_endpoint_id", "subnet_id")),
	simple("aws_vpc_endpoint", "security_group_ids", names, byReferrers,
		holds("aws_vpc_endpoint_security_group_association", "vpc_endpoint_id", "security_group_id")),
	simple("aws_vpc_endpoint", "private_dns_enabled", oneName, byState,
		holds("aws_vpc_endpoint_private_dns", "vpc_endpoint_id", "private_dns_enabled")),
	simple("aws_vpc_endpoint_service", "allowed_principals", names, byCode,
		holds("aws_vpc_endpoint_service_allowed_principal", "vpc_endpoint_service_id", "principal_arn")),

	simple("aws_route53_zone", "vpc", blocks("vpc_id"), byState, makes("aws_route53_zone_association", "zone_id", "vpc_id vpc_region")),
	simple("aws_wafv2_web_acl", "rule", blocks("name"), byState,
		makes("aws_wafv2_web_acl_rule", "web_acl_arn", "name priority").naming("arn"),
		makes("aws_wafv2_web_acl_rule_group_association", "web_acl_arn", "name=rule_name priority").naming("arn")),
	simple("aws_verifiedaccess_instance", "verified_access_trust_providers", blocks("verified_access_trust_provider_id"), byCode,
		makes("aws_verifiedaccess_instance_trust_provider_attachment", "verifiedaccess_instance_id",
			"verified_access_trust_provider_id=verifiedaccess_trust_provider_id")),
}

func peeringOptions(side string) *pair {
	const ref = "vpc_peering_connection_id"
	return simple("aws_vpc_peering_connection aws_vpc_peering_connection_accepter", side, setting, byState,
		mirrors("aws_vpc_peering_connection_options", ref))
}
