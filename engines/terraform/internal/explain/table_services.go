package explain

var servicePairs = []*pair{
	{
		parents: "aws_sns_topic", attribute: "policy", shape: resourcePolicy("sns"), baseline: byCode,
		owners: []owner{holds("aws_sns_topic_policy", "arn", "policy")}, isDefault: isPolicy(topicPolicies()...),
	},
	simple("aws_sqs_queue", "policy", resourcePolicy("sqs"), byCode, holds("aws_sqs_queue_policy", "queue_url", "policy")),
	simple("aws_sqs_queue", "redrive_policy", setting, byCode, mirrors("aws_sqs_queue_redrive_policy", "queue_url")),
	simple("aws_sqs_queue", "redrive_allow_policy", setting, byCode, mirrors("aws_sqs_queue_redrive_allow_policy", "queue_url")),
	{
		// API Gateway expands the policy's ARNs, and each resource keeps the form that it was given.
		parents: "aws_api_gateway_rest_api", attribute: "policy", shape: resourcePolicy("apigateway"), baseline: byCode, setBy: "body",
		owners: []owner{mirrors("aws_api_gateway_rest_api_policy", "rest_api_id")},
	},
	simple("aws_opensearch_domain", "access_policies", resourcePolicy("es"), byCode,
		holds("aws_opensearch_domain_policy", "domain_name", "access_policies").naming("domain_name")),
	simple("aws_elasticsearch_domain", "access_policies", resourcePolicy("es"), byCode,
		holds("aws_elasticsearch_domain_policy", "domain_name", "access_policies").naming("domain_name")),

	simple("aws_dynamodb_table", "replica", blocks("region_name"), byState,
		makes("aws_dynamodb_table_replica", "global_table_arn", "region_name=region").naming("arn")),
	simple("aws_efs_file_system", "number_of_mount_targets", count, byState, holds("aws_efs_mount_target", "file_system_id", "id")),
	simple("aws_elasticache_user_group", "user_ids", names, byState,
		holds("aws_elasticache_user_group_association", "user_group_id", "user_id")),
	simple("aws_elasticache_replication_group", "global_replication_group_id", oneName, byReferrers,
		holds("aws_elasticache_global_replication_group", "primary_replication_group_id", "id")),
	simple("aws_elasticache_replication_group", "member_clusters", names, byState,
		holds("aws_elasticache_cluster", "replication_group_id", "cluster_id")),

	simple("aws_rds_cluster", "iam_roles", names, byCode, holds("aws_rds_cluster_role_association", "db_cluster_identifier", "role_arn")),
	clusterMembers("rds"), clusterMembers("docdb"), clusterMembers("neptune"),
	globalMembers("rds"), globalMembers("docdb"), globalMembers("neptune"),
	simple("aws_db_instance", "replicas", names, byReferrers,
		holds("aws_db_instance", "replicate_source_db", "identifier arn").naming("identifier arn")),
	simple("aws_db_instance", "status", oneName, byState, holds("aws_rds_instance_state", "identifier", "state").naming("identifier")),
	simple("aws_redshift_cluster", "iam_roles", names, byCode, holds("aws_redshift_cluster_iam_roles", "cluster_identifier", "iam_role_arns")),
	simple("aws_redshift_cluster", "default_iam_role_arn", oneName, byState,
		holds("aws_redshift_cluster_iam_roles", "cluster_identifier", "default_iam_role_arn")),
}

func clusterMembers(service string) *pair {
	return simple("aws_"+service+"_cluster", "cluster_members", names, byReferrers,
		holds("aws_"+service+"_cluster_instance", "cluster_identifier", "identifier"))
}

func globalMembers(service string) *pair {
	return simple("aws_"+service+"_global_cluster", "global_cluster_members", blocks("db_cluster_arn"), byReferrers,
		makes("aws_"+service+"_cluster", "global_cluster_identifier", "db_cluster_arn=arn").echoing())
}

const ec2Tag = "aws_ec2_tag"

// tagOwners holds the types that put one tag, a key and a value, on another resource.
var tagOwners = []relation{
	{typ: ec2Tag, ref: "resource_id"},
	{typ: "aws_ecs_tag", ref: "resource_arn"},
	{typ: "aws_dynamodb_tag", ref: "resource_arn"},
	{typ: "aws_transfer_tag", ref: "resource_arn"},
	{typ: "aws_organizations_tag", ref: "resource_id"},
	{typ: "aws_secretsmanager_tag", ref: "secret_id"},
}
