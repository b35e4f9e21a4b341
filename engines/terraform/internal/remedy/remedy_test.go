package remedy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

type code struct{ sets, ignores bool }

func (code) InCode() bool             { return true }
func (c code) Sets(string) bool       { return c.sets }
func (c code) Ignores(string) bool    { return c.ignores }
func (code) Provider() (string, bool) { return "aws", false }

var plain = Invocation{Binary: "tofu", Dir: "net", Workspace: "prod"}

const (
	prefix = "env TF_WORKSPACE=prod tofu -chdir=net "
	revoke = `aws ec2 revoke-security-group-egress --group-id ID --ip-permissions `
)

func added(path, element string) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.Add, Actual: drift.ValueOf(json.RawMessage(element)), Key: "key"}
}

func removed(path, element string) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.Remove, Expected: drift.ValueOf(json.RawMessage(element))}
}

func remedyOf(v Invocation, typ string, c code, differences ...drift.Difference) drift.Remedy {
	r := drift.Resource{Address: typ + ".a", Type: typ, ID: "ID", Status: drift.Modified, Differences: differences}
	v.Write(&r, Facts{Target: r.Address, Code: c, Attributes: map[string]any{"region": "eu-west-1"}})
	return r.Remedy
}

func lastCommand(steps []drift.Step) string {
	for _, step := range slices.Backward(steps) {
		if step.Command != "" {
			return strings.TrimSuffix(step.Command, " --region eu-west-1")
		}
	}
	return ""
}

func TestRevert(t *testing.T) {
	type list = []drift.Difference
	rule := added("egress", `{"protocol": "tcp", "from_port": 1, "to_port": 2, "security_groups": ["123456789012/sg-1"]}`)
	bySource := revoke + `'[{"IpProtocol":"tcp","FromPort":1,"ToPort":2,"UserIdGroupPairs":[{"GroupId":"sg-1"}]}]'`
	secret := rule
	secret.Key = ""
	for name, c := range map[string]struct {
		typ         string
		code        code
		differences list
		want        string
	}{
		"beside separate rules": {"aws_security_group", code{}, list{rule}, bySource},
		"among inline rules":    {"aws_security_group", code{sets: true}, list{rule}, prefix + "apply -target=aws_security_group.a"},
		"under ignore_changes":  {"aws_security_group", code{sets: true, ignores: true}, list{rule}, bySource},
		"without a key":         {"aws_security_group", code{}, list{secret}, ""},
		"a sibling's rule":      {"aws_security_group", code{}, list{removed("egress", `{}`)}, prefix + "apply"},
		"IPv6": {
			"aws_default_security_group", code{}, list{added("egress", `{"protocol": "-1", "ipv6_cidr_blocks": ["::/0"]}`)},
			revoke + `'[{"IpProtocol":"-1","Ipv6Ranges":[{"CidrIpv6":"::/0"}]}]'`,
		},
		"a route to a prefix list": {
			"aws_route_table", code{}, list{added("route", `{"destination_prefix_list_id": "pl-1"}`)},
			"aws ec2 delete-route --route-table-id ID --destination-prefix-list-id pl-1",
		},
		"an edited policy": {
			"aws_iam_role", code{sets: true, ignores: true},
			list{added("inline_policy", `{"name": "a", "policy": "new"}`), removed("inline_policy", `{"name": "a", "policy": "old"}`)}, "",
		},
		"a secret's policy":    {"aws_secretsmanager_secret", code{}, list{added("policy", `"{}"`)}, "aws secretsmanager delete-resource-policy --secret-id=ID"},
		"a part of the policy": {"aws_s3_bucket", code{}, list{added("policy.Statement", `{}`)}, ""},
		"a stopped instance": {
			"aws_instance", code{}, list{{Path: "instance_state", Expected: drift.ValueOf("running"), Actual: drift.ValueOf("stopped")}},
			"aws ec2 start-instances --instance-ids ID",
		},
	} {
		if got := lastCommand(remedyOf(plain, c.typ, c.code, c.differences...).Revert); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestARefreshDoesNotAcceptAStrayElement(t *testing.T) {
	steps := fmt.Sprint(remedyOf(plain, "aws_route_table", code{}, added("route", `{}`)).Accept)
	if !strings.Contains(steps, "such as aws_route,") || strings.Contains(steps, "-refresh-only") {
		t.Error(steps)
	}
}

func TestOnlyTofuUntaintsWithVariables(t *testing.T) {
	for isTofu, want := range map[bool]string{true: "untaint -var-file=key.tfvars x.a", false: "untaint x.a"} {
		v := plain
		v.VarFiles, v.IsTofu = []string{"key.tfvars"}, isTofu
		if got := v.untaint("x.a"); got != prefix+want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNoInitLeavesOutABackendSetting(t *testing.T) {
	v := plain
	v.Ref, v.Env, v.BackendSettings = "main", []string{"AWS_PROFILE"}, []string{"key"}
	steps := remedyOf(v, "aws_vpc", code{}, added("tags.a", `"b"`)).Revert
	for i, words := range []string{"Check out main", "Set AWS_PROFILE", "including key"} {
		if !strings.Contains(steps[i].Text, words) || steps[i].Command != "" {
			t.Errorf("step %d is %v, want %q and no command", i, steps[i], words)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	tag := added("tags.a", `"b"`)
	for b.Loop() {
		remedyOf(plain, "aws_vpc", code{}, tag)
	}
}

func TestAValueThatThePlanLeavesOpenIsNotSaidToStay(t *testing.T) {
	r := drift.Resource{Status: drift.Modified, Differences: []drift.Difference{added("version", "2")}}
	plain.Write(&r, Facts{Code: code{}, Changes: func(string) bool { return false }, Open: []string{"version"}})
	if steps := fmt.Sprint(r.Remedy.Revert); !strings.Contains(steps, "If the plan leaves version") {
		t.Error(steps)
	}
}
