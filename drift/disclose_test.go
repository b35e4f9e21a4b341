package drift_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

// shown returns what a report shows of a value that was added at path.
func shown(t tester, showValues bool, path string, value any) drift.Value {
	t.Helper()
	return reported(t, showValues, modified("r", added(path, value))).Differences[0].Actual
}

// eachRow calls f with the path and the JSON value on each line of a table.
func eachRow(t *testing.T, table string, f func(t *testing.T, path string, value any)) {
	for line := range strings.Lines(table) {
		if path, value, _ := strings.Cut(strings.TrimSpace(line), " "); path != "" && path != "#" {
			t.Run(path, func(t *testing.T) { f(t, path, tree(t, value)) })
		}
	}
}

const readable = `
# Terraform, AWS
ingress {"from_port": 22, "to_port": 22, "protocol": "tcp", "cidr_blocks": ["0.0.0.0/0"], "ipv6_cidr_blocks": ["::/0"], "security_groups": ["sg-0a1b2c3d"], "self": false, "description": "for debugging"}
route {"cidr_block": "0.0.0.0/0", "gateway_id": "igw-0a1b2c3d", "nat_gateway_id": ""}
acl "public-read"
grant {"type": "Group", "permissions": ["READ"], "uri": "http://acs.amazonaws.com/groups/global/AllUsers"}
instance_type "m5.24xlarge"
metadata_options[0].http_tokens "optional"
managed_policy_arns ["arn:aws:iam::aws:policy/AdministratorAccess"]
kms_master_key_id "alias/aws/sqs"
minimum_password_length 6
action "lambda:*"
principal "*"
tags {"Owner": "Ann Lee", "Environment": "prod", "kubernetes.io/role": "elb"}
tags_all.Environment "prod"
tag {"key": "Owner", "value": "Ann Lee", "propagate_at_launch": true}
# Azure
security_rule {"name": "ssh", "access": "Allow", "direction": "Inbound", "protocol": "Tcp", "priority": 100, "source_port_range": "*", "destination_port_range": "22", "destination_port_ranges": ["3389", "8000-9000"], "source_address_prefix": "Internet", "destination_address_prefixes": ["VirtualNetwork"]}
permissions {"actions": ["Microsoft.Compute/*"], "data_actions": ["Microsoft.Storage/*"]}
role_definition_name "Owner"
scope "/subscriptions/00000000-0000-0000-0000-000000000000"
disable_password_authentication false
# Google Cloud
allow {"protocol": "tcp", "ports": ["22", "1000-2000"]}
source_ranges ["0.0.0.0/0"]
target_tags ["http-server"]
members ["allUsers", "user:eve@example.com"]
role "roles/owner"
settings[0].ip_configuration[0].authorized_networks {"name": "all", "value": "0.0.0.0/0"}
# Kubernetes
rule {"api_groups": ["", "*"], "resources": ["secrets", "pods/exec"], "verbs": ["get", "*"]}
subject {"kind": "Group", "name": "system:unauthenticated"}
spec[0].type "LoadBalancer"
metadata[0].labels {"app.kubernetes.io/name": "web"}
# CloudFormation
/SecurityGroupIngress/1 {"CidrIp": "0.0.0.0/0", "FromPort": 22, "ToPort": 22, "IpProtocol": "tcp"}
/AccessControl "PublicRead"
/VersioningConfiguration/Status "Suspended"
/Tags/2 {"Key": "Environment", "Value": "prod"}
/Policies/0/PolicyDocument/Statement/0/Action "secretsmanager:GetSecretValue"
/AssumeRolePolicyDocument/Statement/1 {"Effect": "Allow", "Principal": {"AWS": "*"}, "Action": "sts:AssumeRole", "Condition": {"Bool": {"aws:MultiFactorAuthPresent": "false"}}}
`

func TestReadable(t *testing.T) {
	eachRow(t, readable, func(t *testing.T, path string, value any) {
		got, _ := shown(t, false, path, value).Shown()
		equal(t, "shown", got, value)
	})
}

// Every secret here contains 7391.
const precautionary = `
# Terraform, AWS
password "s7391"
master_password 7391
value "arn:aws:ssm:eu-west-1:1:7391"
user_data "echo 7391"
environment[0].variables {"DB_NAME": "s7391", "PORT": 7391}
environment[0].variables.ADMIN_ID "s7391"
default_arguments {"--db-user": "s7391"}
container_definitions "[{\"environment\": [{\"name\": \"A\", \"value\": \"s7391\"}]}]"
origin[0].custom_header {"name": "X-Origin", "value": "s7391"}
endpoint "https://example.com/hook/s7391"
statement {"byte_match_statement": [{"search_string": "s7391"}]}
tags {"db_password": "s7391", "ApiKey": "s7391", "stripe_key": "s7391", "value": "s7391"}
tags {"key": "a", "value": "s7391", "Owner": "b"}
tags["ci/token"] "s7391"
tag {"key": "db-password", "value": "s7391", "propagate_at_launch": true}
platform_principal "s7391"
some_new_attribute "s7391"
# Azure
app_settings {"SQL_USER": "s7391", "WEBSITE_NAME": "s7391"}
primary_key "s7391"
connection_string {"name": "s7391", "value": "s7391"}
os_profile[0].custom_data "s7391"
# Google Cloud
metadata {"startup-script": "s7391", "ssh-keys": "s7391", "anything": "s7391"}
template[0].containers[0].env {"name": "A", "value": "s7391"}
# Kubernetes
data {"name": "s7391", "port": 7391}
spec[0].container[0].args ["--pin", "7391"]
metadata[0].annotations {"kubectl.kubernetes.io/last-applied-configuration": "s7391"}
set {"name": "auth.key", "value": "s7391"}
# CloudFormation
/MasterUserPassword 7391
/Environment/Variables/TABLE_NAME "s7391"
/ContainerDefinitions/0/Environment/0/Value "s7391"
/Code/ZipFile "s7391"
/Tags/0/Value "s7391"
/Tags [{"Key": "Owner", "Value": "ann"}, {"Key": "DBPassword", "Value": "s7391"}]
/PolicyDocument/Statement/0/Condition {"StringEquals": {"sts:ExternalId": 7391, "aws:Referer": "s7391", "aws:PrincipalTag/name": "s7391"}}
`

func TestWithheldUnlessAskedFor(t *testing.T) {
	eachRow(t, precautionary, func(t *testing.T, path string, value any) {
		if got := shown(t, false, path, value).String(); strings.Contains(got, "7391") {
			t.Errorf("shown by default: %s", got)
		}
		got, _ := shown(t, true, path, value).Shown()
		equal(t, "with ShowValues", got, value)
	})
}

func TestNeverShown(t *testing.T) {
	const url = "postgres://app:hunter2@db/app"
	tests := []struct {
		path  string
		value any
		want  string
	}{
		{"port", drift.Sensitive(22), drift.Withheld},
		{"db", map[string]any{"port": 22, "name": drift.Sensitive("x")}, `{"port":22}`},
		{"names", []any{"moved here", drift.Sensitive("x")}, drift.Withheld},
		{"rule", []map[string]any{{"name": "moved here"}, {"name": drift.Sensitive("x")}}, drift.Withheld},
		{"description", "use " + url, drift.Withheld},
		{"tags", map[string]any{"Owner": "ann", "Link": url}, `{"Owner":"ann"}`},
		{"tags", map[string]any{url: "x"}, drift.Withheld},
		{"tags[" + strconv.Quote(url) + "]", "x", drift.Withheld},
	}
	for _, tt := range tests {
		for _, showValues := range []bool{false, true} {
			r := reported(t, showValues, modified("r", added(tt.path, tt.value)))
			equal(t, tt.path, r.Differences[0].Actual.String(), tt.want)
			noLeak(t, r, "hunter2")
		}
	}
}

func TestWhatReplacesASecretIsWithheld(t *testing.T) {
	noLeak(t, reported(t, true, modified("r",
		changed("name", drift.Sensitive("old"), secret),
		changed("names", []any{drift.Sensitive("old")}, []any{"new", secret}))), secret)
}

func TestPolicyInAString(t *testing.T) {
	d := reported(t, false, modified("r", added("policy", `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow",
		"Principal": "*", "Action": ["s3:*"], "Resource": "*", "Condition": {"StringLike": {"aws:Referer": "`+secret+`"}}}]}`))).Differences[0]
	equal(t, "shown", d.Actual.String(),
		`{"Statement":[{"Action":["s3:*"],"Condition":{"StringLike":{}},"Effect":"Allow","Principal":"*","Resource":"*"}],"Version":"2012-10-17"}`)
	equal(t, "withheld", d.Withheld(), []string{`policy.Statement[0].Condition.StringLike["aws:Referer"]`})

	const bindings = `{"bindings":[{"members":["allUsers"],"role":"roles/owner"}]}`
	equal(t, "Google Cloud", shown(t, false, "policy_data", bindings).String(), bindings)
	equal(t, "under a secret name", shown(t, false, "secret_string", bindings).String(), drift.Withheld)
}
