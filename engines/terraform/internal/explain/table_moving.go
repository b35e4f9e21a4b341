package explain

import (
	"regexp"
	"strings"
)

func setOf(members string) map[string]bool {
	set := map[string]bool{}
	for member := range strings.FieldsSeq(members) {
		set[member] = true
	}
	return set
}

// qualified returns "type.path" for each of the paths of each type.
func qualified(byTypes map[string]string) map[string]bool {
	set := map[string]bool{}
	for types, paths := range byTypes {
		for typ := range strings.FieldsSeq(types) {
			for path := range strings.FieldsSeq(paths) {
				set[typ+"."+path] = true
			}
		}
	}
	return set
}

// movingName matches the top-level attributes, of any provider, that record when
// something last happened or which revision it gave. They count only where the
// code does not set them. The time of creation is not one: if that moves, the
// resource was replaced.
var movingName = regexp.MustCompile(`^(?:` +
	`(?:\w+_)?last_(?:modified|modification|updated?|changed?|accessed|analyzed|launched|published|verified|used|seen|run|activity|sync|synced|login)` +
	`(?:_(?:at|on|by|user|date|time|date_time|timestamp))?` +
	`|(?:\w+_)?(?:updated|modified)_(?:at|on|date|time|timestamp)|modified_by|update_(?:time|timestamp|token)|date_(?:updated|last_run|next_run)` +
	`|(?:next|previous)_(?:invocation|run|rotation)_(?:time|date)|(?:latest|earliest)_restor(?:able|e)_(?:time|date)` +
	`|etag|label_fingerprint|lock_token|resource_version)$`)

// meaningful holds the exceptions: here the attribute is the only sign of new content.
var meaningful = qualified(map[string]string{
	"aws_s3_object aws_s3_bucket_object aws_s3_object_copy": "etag",
})

// selfMoving holds the counters, sizes and readings that no name gives away.
// A top-level one counts only where the code does not set it.
var selfMoving = qualified(map[string]string{
	"aws_acm_certificate":           "not_after not_before pending_renewal renewal_eligibility renewal_summary",
	"aws_autoscaling_group":         "predicted_capacity warm_pool_size",
	"aws_backup_vault":              "recovery_points",
	"aws_cloudfront_distribution":   "in_progress_validation_batches",
	"aws_cloudfront_function":       "live_stage_etag",
	"aws_codeartifact_domain":       "asset_size_bytes repository_count",
	"aws_cognito_user_pool":         "estimated_number_of_users",
	"aws_controltower_landing_zone": "latest_available_version",
	// A version that the code asks for is in engine_version.
	"aws_db_instance aws_rds_cluster aws_rds_cluster_instance aws_elasticache_cluster aws_elasticache_replication_group": "engine_version_actual",
	"aws_db_instance aws_rds_cluster":                  "master_user_secret.secret_status",
	"aws_detective_member":                             "volume_usage_in_bytes",
	"aws_ec2_managed_prefix_list":                      "version",
	"aws_efs_file_system":                              "size_in_bytes",
	"aws_eks_cluster":                                  "platform_version",
	"aws_emr_instance_group":                           "running_instance_count",
	"aws_evidently_project":                            "active_experiment_count active_launch_count experiment_count feature_count launch_count",
	"aws_evidently_segment":                            "experiment_count launch_count",
	"aws_glue_ml_transform":                            "label_count",
	"aws_lambda_event_source_mapping":                  "last_processing_result state_transition_reason",
	"aws_mwaa_environment":                             "last_updated",
	"aws_networkfirewall_tls_inspection_configuration": "number_of_associations",
	"aws_redshift_cluster":                             "cluster_revision_number",
	"aws_route53domains_domain aws_route53domains_registered_domain": "expiration_date",
	"aws_route53recoverycontrolconfig_control_panel":                 "routing_control_count",
	"aws_sagemaker_labeling_job":                                     "label_counters",
	"aws_secretsmanager_secret":                                      "replica.last_accessed_date replica.status replica.status_message",
	"aws_ses_configuration_set":                                      "last_fresh_start",
	"aws_sns_topic":                                                  "beginning_archive_time",
	"aws_ssm_activation":                                             "expired registration_count",
	"aws_timestreamwrite_database":                                   "table_count",
	"aws_vpc_ipam":                                                   "scope_count",
	"aws_vpc_ipam_scope":                                             "pool_count",
	"aws_vpn_connection":                                             "vgw_telemetry routes.state",
})

// foreignMoving matches, as "type.path", the revisions that other providers keep.
var foreignMoving = regexp.MustCompile(`^(?:kubernetes_\w+\.metadata\.(?:resource_version|generation)|google_compute_\w+\.(?:metadata_|tags_)?fingerprint)$`)

// filledIn holds, as JSON, what AWS puts in a field that a block leaves out.
// The state learns of it only at the first refresh.
var filledIn = map[string]string{
	"aws_backup_plan.rule.schedule":                             `"cron(0 5 ? * * *)"`,
	"aws_cognito_user_pool.schema.string_attribute_constraints": `{}`,
	"aws_cognito_user_pool.schema.number_attribute_constraints": `{}`,
}

// leaders gives, for an attribute that the code does not set, those whose change
// carries it along. The leader's change is judged in its place.
var leaders = followers([]struct{ types, leaders, followers string }{
	{instances, "public_ip", "public_dns associate_public_ip_address"},
	{instances, "instance_state", "public_ip"},
	{instances, "vpc_security_group_ids", "security_groups"},
	{"aws_eip", "instance network_interface", "association_id private_ip private_dns"},
	{vpcs, "main_route_table_id", "default_route_table_id"},
	{vpcs, "ipv6_cidr_block", "ipv6_association_id ipv6_cidr_block_network_border_group ipv6_ipam_pool_id assign_generated_ipv6_cidr_block"},
	{"aws_nat_gateway", "secondary_allocation_ids", "secondary_private_ip_addresses secondary_private_ip_address_count"},
	{"aws_vpc_endpoint", "subnet_ids", "network_interface_ids subnet_configuration dns_entry"},
	{"aws_vpc_endpoint", "private_dns_enabled", "dns_entry"},
	{"aws_s3_bucket", "website", "website_domain website_endpoint"},
	{"aws_s3_bucket", "object_lock_configuration", "object_lock_enabled"},
	{"aws_lambda_function", "version", "qualified_arn qualified_invoke_arn"},
	{"aws_lambda_function", "code_sha256", "source_code_size"},
	{"aws_elasticache_replication_group", "member_clusters", "num_cache_clusters replicas_per_node_group"},
})

func followers(rows []struct{ types, leaders, followers string }) map[string][]string {
	byFollower := map[string][]string{}
	for _, row := range rows {
		for follower := range qualified(map[string]string{row.types: row.followers}) {
			byFollower[follower] = append(byFollower[follower], words(row.leaders)...)
		}
	}
	return byFollower
}

// A status may pass from starting to ready, and in and out of routine work.
var (
	statusName     = regexp.MustCompile(`(?:^|_)(?:status|state)$`)
	startingStates = setOf("creating pending provisioning initializing inprogress deploying updating modifying pendingvalidation associating attaching")
	routineStates  = setOf("backingup storageoptimization snapshotting maintenance")
	readyStates    = setOf("available active running ready deployed issued insync inservice associated attached succeeded completed")
)

// A scaling is a number that the cloud moves between two bounds.
type scaling struct {
	parent, attribute string
	// least and most hold the bounds: on the parent, or with a dimension, on its scaling target.
	least, most string
	dimension   string
	resourceID  func(attrs) string
	// scalers move the number also where the code sets it.
	scalers []relation
}

const scalingTarget = "aws_appautoscaling_target"

func scaledByTarget(parent, attribute, dimension string, resourceID func(attrs) string) scaling {
	return scaling{parent: parent, attribute: attribute, least: "min_capacity", most: "max_capacity", dimension: dimension, resourceID: resourceID}
}

func tableID(table attrs) string { return "table/" + text(table["name"]) }

var scalings = []scaling{
	{parent: scalingGroup, attribute: "desired_capacity", least: "min_size", most: "max_size", scalers: []relation{
		{typ: "aws_autoscaling_policy", ref: "autoscaling_group_name"},
		{typ: "aws_autoscaling_schedule", ref: "autoscaling_group_name"},
		{typ: "aws_ecs_capacity_provider", ref: "auto_scaling_group_provider.auto_scaling_group_arn"},
	}},
	{parent: "aws_db_instance", attribute: "allocated_storage", least: "allocated_storage", most: "max_allocated_storage"},
	scaledByTarget("aws_dynamodb_table", "read_capacity", "dynamodb:table:ReadCapacityUnits", tableID),
	scaledByTarget("aws_dynamodb_table", "write_capacity", "dynamodb:table:WriteCapacityUnits", tableID),
	scaledByTarget("aws_ecs_service", "desired_count", "ecs:service:DesiredCount", func(service attrs) string {
		cluster := text(service["cluster"])
		return "service/" + cluster[strings.LastIndex(cluster, "/")+1:] + "/" + text(service["name"])
	}),
}

// controllerMark matches the descriptions that EKS and the AWS Load Balancer
// Controller give the security group rules that they add.
var controllerMark = regexp.MustCompile(`^(?:elbv2\.k8s\.aws/targetGroupBinding=shared|Allows EFA traffic, which is not matched by CIDR rules\.)$`)
