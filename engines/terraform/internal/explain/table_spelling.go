package explain

import "regexp"

// These know, by an attribute's name and for any provider, which spellings mean the same.
var (
	// documentName: JSON, in which layout and the order of keys do not matter.
	documentName = regexp.MustCompile(`(?:^|_)(?:policy|policies|policy_data|json|document|definitions?|pattern|dashboard_body|template_body|configuration_values|routing_rules|container_properties)$`)
	// hostName: DNS ignores case and the final dot.
	hostName     = regexp.MustCompile(`(?:^|_)(?:dns_name|domain_name|fqdn|hostname|name_servers?)$`)
	caselessName = regexp.MustCompile(`(?:^|_)(?:maintenance_window|rule_action|mac_address)$`)
	networkName  = regexp.MustCompile(`cidr|(?:^|_)(?:ip|ips|ipv6|address|addresses|prefix|prefixes|ranges?)$`)
	timeName     = regexp.MustCompile(`(?:^|_)(?:date|time|timestamp|at|until|expiration)$`)
	// referenceName: AWS takes a name or an id, and may answer with the ARN.
	referenceName = regexp.MustCompile(`(?:^|[_.])(?:key_id|key|key_arn|function_name|cluster|task_definition|role|instance_profile|secret_id|event_bus_name|replicate_source_db)$`)
	// unorderedName: lists whose order says nothing, and which an API may shuffle.
	unorderedName = regexp.MustCompile(`(?:^|_)(?:ids|arns|cidrs|cidr_blocks|availability_zones|security_groups|subnets|members|actions)$|^name_servers$`)
	// groupWithAccount is how the provider writes a security group, unless it knows that the account is its own.
	groupWithAccount = regexp.MustCompile(`^\d{12}/(sg-[0-9a-f]+)$`)
	// googleAPI is the part of a self link that a relative name lacks.
	googleAPI = regexp.MustCompile(`^https://(?:www|compute)\.googleapis\.com/compute/(?:v1|beta)/`)

	// zeroFilling matches the types of providers built on the older plugin SDK. In a
	// nested block, its apply keeps a field null that its next read makes 0 or false.
	zeroFilling = regexp.MustCompile(`^(?:aws|azurerm|google)_`)

	// In freeMaps people choose the keys, and every byte of a value counts.
	freeMaps = setOf("tags tags_all labels annotations variables environment_variables app_settings parameters data metadata triggers")
	// ruleTypes have ports, which only some protocols use.
	ruleTypes = setOf("aws_network_acl_rule aws_security_group_rule aws_vpc_security_group_ingress_rule aws_vpc_security_group_egress_rule")
)

// These serve the general rule.
const (
	// parentNames holds the attributes by which a resource may be named.
	parentNames = "id arn name self_link"
	// A plain name means the same only where the placeNames agree.
	placeNames = "project resource_group_name namespace region zone"
)

// vagueWords say nothing about what an attribute or a type is for.
var vagueWords = setOf("id ids arn arns name names type config configuration")
