package explain

import "strings"

const (
	instances    = "aws_instance aws_spot_instance_request"
	targetGroups = "aws_lb_target_group aws_alb_target_group"
	scalingGroup = "aws_autoscaling_group"
	primary      = "primary_network_interface_id"
)

// typeAliases gives the usual name of a type that has two.
var typeAliases = map[string]string{
	"aws_alb": "aws_lb", "aws_alb_listener": "aws_lb_listener", "aws_alb_listener_rule": "aws_lb_listener_rule",
}

// detailNames gives what a volume calls a field of an instance's block device.
var detailNames = map[string]string{"volume_size": "size", "volume_type": "type"}

var computePairs = []*pair{
	{
		parents: instances, attribute: "ebs_block_device", shape: blocks("volume_id device_name"),
		owners:  []owner{makes("aws_volume_attachment", "instance_id", "volume_id device_name")},
		details: index{"aws_ebs_volume", "volume_id"},
	},
	simple(instances, "public_ip", oneName, byState,
		holds("aws_eip_association", "instance_id", "public_ip"),
		holds("aws_eip", "instance", "public_ip").echoing()),
	simple(instances, "instance_state", oneName, byState, holds("aws_ec2_instance_state", "instance_id", "state")),
	simple(instances, "vpc_security_group_ids", names, byState,
		holds("aws_network_interface_sg_attachment", "network_interface_id", "security_group_id").naming(primary),
		holds("aws_network_interface", "id", "security_groups").naming(primary).echoing()),

	{
		parents: "aws_eip", attribute: "instance", shape: oneName, baseline: byReferrers,
		owners: []owner{
			holds("aws_eip_association", "allocation_id", "instance_id"),
			holds("aws_eip_association", "public_ip", "instance_id").naming("public_ip"),
			holds("aws_network_interface", "id", "attachment.instance").naming("network_interface").echoing(),
		},
	},
	simple("aws_eip", "network_interface", oneName, byReferrers,
		holds("aws_eip_association", "allocation_id", "network_interface_id"),
		holds("aws_eip_association", "public_ip", "network_interface_id").naming("public_ip"),
		holds("aws_nat_gateway", "allocation_id secondary_allocation_ids", "network_interface_id"),
		// These keep the address for as long as they name it.
		mirrors("aws_nat_gateway", "allocation_id secondary_allocation_ids"),
		mirrors("aws_nat_gateway_eip_association", "allocation_id"),
		mirrors("aws_lb", "subnet_mapping.allocation_id"),
		mirrors("aws_transfer_server", "endpoint_details.address_allocation_ids")),

	simple("aws_network_interface", "attachment", blocks("instance"), byReferrers,
		makes("aws_network_interface_attachment", "network_interface_id", "instance=instance_id device_index attachment_id"),
		makes("aws_instance", primary+" network_interface.network_interface_id", "instance=id")),
	simple("aws_network_interface", "security_groups", names, byState,
		holds("aws_network_interface_sg_attachment", "network_interface_id", "security_group_id")),

	simple(scalingGroup, "target_group_arns", names, byReferrers,
		holds("aws_autoscaling_attachment", "autoscaling_group_name", "lb_target_group_arn"),
		holds("aws_autoscaling_traffic_source_attachment", "autoscaling_group_name", "traffic_source.identifier")),
	simple(scalingGroup, "load_balancers", names, byReferrers,
		holds("aws_autoscaling_attachment", "autoscaling_group_name", "elb"),
		holds("aws_autoscaling_traffic_source_attachment", "autoscaling_group_name", "traffic_source.identifier")),
	simple(scalingGroup, "traffic_source", blocks("identifier"), byReferrers,
		makes("aws_autoscaling_traffic_source_attachment", "autoscaling_group_name", "identifier=traffic_source.identifier"),
		makes(scalingGroup, "id", "identifier=target_group_arns").echoing(),
		makes(scalingGroup, "id", "identifier=load_balancers").echoing()),
	simple(scalingGroup, "tag", blocks("key"), byState,
		holds("aws_autoscaling_group_tag", "autoscaling_group_name", "tag").echoing(),
		converts("aws_ecs_capacity_provider", "auto_scaling_group_provider.auto_scaling_group_arn", func(attrs) []any {
			return []any{attrs{"key": "AmazonECSManaged"}}
		}).echoing()),

	simple("aws_elb", "instances", names, byReferrers, holds("aws_elb_attachment", "elb", "instance")),
	simple(targetGroups, "load_balancer_arns", names, byReferrers,
		holds("aws_lb_listener", "default_action.target_group_arn default_action.forward.target_group.arn", "load_balancer_arn"),
		converts("aws_lb_listener_rule", "action.target_group_arn action.forward.target_group.arn", balancerOfRule)),
}

// balancerOfRule cuts the load balancer's ARN out of that of the rule's listener.
func balancerOfRule(rule attrs) []any {
	arn := strings.Replace(text(rule["listener_arn"]), ":listener/", ":loadbalancer/", 1)
	return []any{arn[:max(strings.LastIndex(arn, "/"), 0)]}
}
