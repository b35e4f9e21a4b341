package remedy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awscli"
	"github.com/driftscan/driftscan/internal/claim"
	"github.com/driftscan/driftscan/internal/shellquote"
)

// A removal takes one element off a resource's attribute.
type removal struct {
	noun string
	// arguments returns those of the aws command. id is the resource's.
	arguments func(id, attribute string, element any) []string
}

// removals is by type and attribute. A default group or table goes by the plain type.
var removals = map[string]removal{
	"aws_security_group.ingress": {"rule", revokeRule},
	"aws_security_group.egress":  {"rule", revokeRule},
	"aws_network_acl.ingress":    {"entry", deleteEntry},
	"aws_network_acl.egress":     {"entry", deleteEntry},
	"aws_route_table.route":      {"route", deleteRoute},
	"aws_iam_role.managed_policy_arns": {"attachment", func(role, _ string, arn any) []string {
		return awscli.DetachPolicy(claim.Role, role, text(arn))
	}},
	"aws_iam_role.inline_policy": {"inline policy", func(role, _ string, policy any) []string {
		return awscli.DeleteInlinePolicy(claim.Role, role, field(policy, "name"))
	}},
	"aws_s3_bucket.policy": {"policy", func(bucket, _ string, _ any) []string {
		return []string{"s3api", "delete-bucket-policy", "--bucket=" + bucket}
	}},
	"aws_secretsmanager_secret.policy": {"policy", func(secret, _ string, _ any) []string {
		return []string{"secretsmanager", "delete-resource-policy", "--secret-id=" + secret}
	}},
}

// awsStep returns the AWS CLI's way to revert a difference, if there is one.
func (w *writer) awsStep(d drift.Difference) (drift.Step, bool) {
	actual, _ := d.Actual.Raw()
	expected, _ := d.Expected.Raw()
	step := func(text string, arguments ...string) (drift.Step, bool) {
		scope := claim.ScopeOf(field(w.Attributes, "arn"))
		if region := cmp.Or(field(w.Attributes, "region"), scope.Region); region != "" {
			arguments = append(arguments, "--region", region)
		}
		if scope.Account != "" {
			text += ", in account " + scope.Account
		}
		return drift.Step{Text: text + ".", Command: shellquote.Join(append([]string{"aws"}, arguments...)...), For: []int{d.Number}}, true
	}
	switch name := strings.Replace(w.Type, "_default_", "_", 1) + "." + d.Path; {
	case name == "aws_instance.instance_state" && expected == "running" && actual == "stopped":
		return step("Start the instance", "ec2", "start-instances", "--instance-ids", w.ID)
	case name == "aws_iam_policy.attachment_count" && integer(text(actual)) > integer(text(expected)):
		return step("List who has the policy, and detach it from those that no code names", "iam", "list-entities-for-policy", "--policy-arn="+w.ID)
	// Only an element whose identifiers are no secret has a key.
	case d.Kind == drift.Add && d.Key != "" && removals[name].noun != "":
		r := removals[name]
		arguments := r.arguments(w.ID, d.Path, actual)
		isEdited := slices.ContainsFunc(w.Differences, func(other drift.Difference) bool {
			if other.Kind != drift.Remove || other.Path != d.Path {
				return false
			}
			was, _ := other.Expected.Raw()
			return slices.Equal(r.arguments(w.ID, d.Path, was), arguments)
		})
		if !isEdited {
			return step(fmt.Sprintf("Unless a root or stack that was not scanned manages the %s at %s, remove it", r.noun, d.Path), arguments...)
		}
	}
	return drift.Step{}, false
}

func revokeRule(group, direction string, rule any) []string {
	peer := cmp.Or(field(rule, "cidr_blocks"), field(rule, "ipv6_cidr_blocks"), field(rule, "prefix_list_ids"))
	if source := field(rule, "security_groups"); source != "" { // one in another account is account/id
		peer = source[strings.Index(source, "/")+1:]
	}
	r := claim.Rule{
		Egress: direction == "egress", Protocol: field(rule, "protocol"),
		From: integer(field(rule, "from_port")), To: integer(field(rule, "to_port")),
	}.Canonical()
	r.Peer = cmp.Or(peer, group)
	return awscli.RevokeRule(group, r)
}

func deleteEntry(acl, direction string, entry any) []string {
	return []string{"ec2", "delete-network-acl-entry", "--network-acl-id", acl, "--rule-number", field(entry, "rule_no"), "--" + direction}
}

func deleteRoute(table, _ string, route any) []string {
	option, destination := "--destination-cidr-block", field(route, "cidr_block")
	if block := field(route, "ipv6_cidr_block"); block != "" {
		option, destination = "--destination-ipv6-cidr-block", block
	} else if list := field(route, "destination_prefix_list_id"); list != "" {
		option, destination = "--destination-prefix-list-id", list
	}
	return []string{"ec2", "delete-route", "--route-table-id", table, option, destination}
}

func field(block any, name string) string {
	members, _ := block.(map[string]any)
	return text(members[name])
}

// text returns a string or a number, or the first in a list.
func text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	case []any:
		if len(value) > 0 {
			return text(value[0])
		}
	}
	return ""
}

func integer(number string) int64 {
	n, _ := json.Number(number).Int64() // an absent number is zero
	return n
}
