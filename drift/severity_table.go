package drift

import (
	"regexp"
	"strings"
)

// This file is the severity table, for every engine. What it does not name is medium.

func anyGlob(globs string) *regexp.Regexp {
	var sources []string
	for glob := range strings.FieldsSeq(globs) {
		sources = append(sources, globSource(glob, regexp.QuoteMeta))
	}
	return anchored("(?:"+strings.Join(sources, "|")+")", "$")
}

var (
	// Low, on any type: the resource's own tags and description, and a rule's
	// description. Tags that select something, such as a firewall's target_tags or
	// a lifecycle filter, are not among them.
	cosmeticPath = regexp.MustCompile(`^(?:` +
		`(?:tags?|tags_all|volume_tags|(?:effective_|terraform_|resource_|user_)?labels|\w+_block_device\[\d+\]\.tags(?:_all)?)(?:$|[.\[])` +
		`|(?:\w+_description|comment|(?:\w+\[\d+\]\.)?description)$` +
		`|/(?:UserPool|HostedZone|HealthCheck|FileSystem|AccessPoint|BackupVault|BackupPlan)?Tags(?:$|/)` +
		`|/(?:\w*Description|Comment|\w+/\d+/Description)$)`)

	// High: any other change to one of these types, and its deletion.
	highTypes = anyGlob(
		// Identity and access.
		`aws_iam_* AWS::IAM::* aws_ssoadmin_* AWS::SSO::* aws_identitystore_* AWS::IdentityStore::*
		aws_organizations_* AWS::Organizations::* aws_rolesanywhere_* AWS::RolesAnywhere::* aws_ram_* AWS::RAM::*
		aws_eks_access_* AWS::EKS::AccessEntry aws_eks_pod_identity_association AWS::EKS::PodIdentityAssociation
		aws_lakeformation_permissions AWS::LakeFormation::*Permissions aws_*_authorizer AWS::*::Authorizer
		google_*_iam_* google_iam_* google_service_account* azurerm_role_* azuread_* kubernetes_*role*
		` + // Network rules.
			`aws_*security_group* AWS::*SecurityGroup* aws_*network_acl* AWS::EC2::*NetworkAcl*
		aws_route aws_*route_table* aws_ec2_*_route AWS::EC2::*Route AWS::EC2::*RouteTable* aws_vpc_peering_* AWS::EC2::VPCPeering*
		aws_ec2_managed_prefix_list* AWS::EC2::PrefixList aws_networkfirewall_* AWS::NetworkFirewall::* aws_waf* AWS::WAF*
		google_compute_*firewall* google_compute_route google_compute_security_policy
		azurerm_network_security_* azurerm_*firewall* azurerm_route azurerm_route_table kubernetes_network_policy*
		` + // Keys and secrets.
			`aws_kms_* AWS::KMS::* aws_secretsmanager_* AWS::SecretsManager::* aws_ssm_parameter AWS::SSM::Parameter
		aws_ebs_encryption_by_default aws_ebs_default_kms_key aws_s3_bucket_server_side_encryption_configuration
		google_kms_* google_secret_manager_* azurerm_key_vault* kubernetes_secret* vault_*
		` + // Resource policies and public access.
			`aws_*_resource_policy AWS::*::ResourcePolicy aws_*_bucket_policy AWS::*::BucketPolicy aws_sqs_queue_policy
		AWS::SQS::Queue*Policy aws_sns_topic_policy AWS::SNS::Topic*Policy aws_ecr*_repository_policy aws_ecr_registry_policy
		AWS::ECR::RegistryPolicy aws_*_access_point_policy aws_efs_file_system_policy aws_backup_vault_policy aws_*_domain_policy
		aws_vpc_endpoint_policy aws_api_gateway_rest_api_policy aws_cloudwatch_event_bus_policy AWS::Events::EventBusPolicy
		aws_*_permission AWS::Lambda::*Permission aws_lambda_function_url AWS::Lambda::Url
		aws_*public_access* AWS::EC2::*PublicAccess* aws_s3_bucket_acl aws_s3_bucket_ownership_controls google_storage_*_acl
		` + // Versioning, backups and audit trails.
			`aws_s3_bucket_versioning aws_s3_bucket_object_lock_configuration aws_s3_bucket_logging aws_backup_* AWS::Backup::*
		aws_cloudtrail* AWS::CloudTrail::* aws_config_* AWS::Config::* aws_flow_log AWS::EC2::FlowLog
		aws_guardduty_* AWS::GuardDuty::* aws_securityhub_* AWS::SecurityHub::* aws_accessanalyzer_* AWS::AccessAnalyzer::*
		google_logging_*_sink azurerm_monitor_diagnostic_setting`)

	// High: a change at or below one of these names, on any type. They are
	// compared without case and separators, so one word serves both engines.
	highAttributes = wordSet(`
		role rolearn iamroles iaminstanceprofile executionrolearn taskrolearn servicerole servicerolearn serviceaccount
		authorization authorizationtype authtype metadataoptions iamdatabaseauthenticationenabled enableiamdatabaseauthentication
		ingress egress securitygroups securitygroupids vpcsecuritygroups vpcsecuritygroupids webaclid sourcedestcheck
		authorizednetworks masterauthorizednetworksconfig networkrules networkacls
		kmskeyid kmskeyarn kmskeyname kmsmasterkeyid encrypted storageencrypted encryptionconfiguration encryptionconfig
		serversideencryption serversideencryptionconfiguration bucketencryption ssespecification sqsmanagedsseenabled
		password masterpassword masteruserpassword secrets
		policy policydocument accesspolicies resourcepolicy repositorypolicytext filesystempolicy accesspolicy
		acl grant accesscontrol ownershipcontrols publicaccessblockconfiguration publiclyaccessible mappubliciponlaunch
		associatepublicipaddress assignpublicip endpointpublicaccess publicaccesscidrs publicaccessprevention
		publicnetworkaccessenabled allownesteditemstobepublic containeraccesstype
		versioning versioningconfiguration versioningenabled objectlockconfiguration pointintimerecovery
		pointintimerecoveryspecification backupretentionperiod deletionprotection deletionprotectionenabled
		logging accesslogs enabledclusterlogtypes`)

	// High: the deletion of one of these.
	dataStores = anyGlob(`aws_s3_bucket aws_s3_directory_bucket AWS::S3::Bucket AWS::S3Express::DirectoryBucket
		aws_dynamodb_*table AWS::DynamoDB::* aws_db_instance aws_db_*snapshot aws_rds_*cluster aws_rds_cluster_instance
		AWS::*::DBInstance AWS::*::DBCluster AWS::RDS::GlobalCluster aws_docdb*_cluster aws_neptune_cluster
		aws_redshift_cluster AWS::Redshift::Cluster aws_redshiftserverless_namespace AWS::RedshiftServerless::Namespace
		aws_elasticache_cluster aws_elasticache_replication_group aws_elasticache_serverless_cache AWS::ElastiCache::CacheCluster
		AWS::ElastiCache::ReplicationGroup AWS::ElastiCache::ServerlessCache aws_memorydb_cluster AWS::MemoryDB::Cluster
		aws_opensearch_domain aws_elasticsearch_domain AWS::OpenSearchService::Domain AWS::Elasticsearch::Domain
		aws_ebs_volume aws_ebs_snapshot AWS::EC2::Volume aws_*_file_system AWS::*::FileSystem aws_glacier_vault
		aws_keyspaces_table AWS::Cassandra::Table aws_timestreamwrite_* AWS::Timestream::*
		aws_sqs_queue AWS::SQS::Queue aws_kinesis_stream AWS::Kinesis::Stream aws_msk_*cluster AWS::MSK::*Cluster
		aws_ecr_repository AWS::ECR::Repository aws_cloudwatch_log_group AWS::Logs::LogGroup
		aws_cognito_user_pool AWS::Cognito::UserPool AWS::CloudFormation::Stack aws_cloudformation_stack
		google_storage_bucket google_sql_database* google_bigquery_dataset google_bigquery_table google_spanner_*
		google_bigtable_* google_firestore_database google_compute_disk google_redis_instance
		azurerm_storage_account azurerm_storage_container azurerm_*sql*_database azurerm_*sql*_server azurerm_cosmosdb_*
		azurerm_managed_disk kubernetes_persistent_volume*`)
)
