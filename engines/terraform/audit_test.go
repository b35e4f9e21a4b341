package terraform_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
)

func auditOf(t testing.TB, rules drift.Rules, files map[string]string) func() *drift.Audit {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	// With no PATH, any program that it tried to run would fail.
	engine, err := terraform.New([]string{dir}, &terraform.Options{Env: map[string]string{"PATH": ""}})
	if err != nil {
		t.Fatal(err)
	}
	return func() *drift.Audit {
		audit, err := (&drift.Scanner{Engines: []drift.Engine{engine}, Rules: rules}).Audit(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return audit
	}
}

func ignoring(resourceType, name, list string) string {
	return fmt.Sprintf("resource %q %q {\n  lifecycle {\n    ignore_changes = %s\n  }\n}\n", resourceType, name, list)
}

const s3Backend = "terraform {\n  backend \"s3\" {}\n}\n"

func TestAudit(t *testing.T) {
	t.Parallel()
	calls := s3Backend + "module \"app\" {\n  source = \"../modules/app\"\n}\nmodule \"vpc\" {\n  source = \"acme/vpc/aws\"\n}\n"
	rules := drift.Rules{
		Ignore: []drift.IgnoreRule{
			{Match: drift.Match{Type: "a"}, Reason: "old", Expires: time.Now().Add(-time.Hour)},
			{Match: drift.Match{Type: "b"}, Reason: "current", Expires: time.Now().Add(time.Hour)},
		},
		Severity: []drift.SeverityRule{{Match: drift.Match{Type: "aws_route53_*"}, Severity: drift.High}},
	}
	audit := auditOf(t, rules, map[string]string{
		"prod/main.tf": calls, "prod/.terraform.lock.hcl": "",
		"prod/.terraform/modules/modules.json": `{"Modules": [{"Key": "vpc", "Dir": ".terraform/modules/vpc"}]}`,
		"prod/.terraform/modules/vpc/main.tf":  ignoring("aws_instance", "nat", `[ami, ebs_block_device[0].iops]`),
		"test/main.tf":                         calls,
		"test/dns.tf.json":                     `{"resource": {"aws_route53_record": {"www": {"lifecycle": {"ignore_changes": ["records"]}}}}}`,
		"modules/app/main.tf": ignoring("aws_security_group", "tagged", `[tags["Last Seen"]]`) + ignoring("aws_instance", "web", "[vpc_security_group_ids] # the agent adds one") +
			ignoring("aws_sns_topic", "legacy", "all") + ignoring("aws_sns_topic", "none", "[]") + ignoring("aws_sns_topic", "overridden", "[]"),
		"modules/app/override.tf":  ignoring("aws_sns_topic", "overridden", `["display_name"]`),
		"modules/unused/main.tf":   ignoring("aws_sns_topic", "unused", "all"),
		"live/unit/terragrunt.hcl": "terraform {\n  source = \"../../modules//app\"\n}\n", "live/unit/.terraform.lock.hcl": "",
		"broken/main.tf": s3Backend + "resource {", "broken/.terraform.lock.hcl": "",
	})()

	var lines []string
	for _, s := range audit.BlindSpots {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(s.Kind, s.Severity, s.Address, s.All, s.Attributes, s.Explained, s.Source, s.Targets)), " "))
	}
	same(t, "blind spots", lines, []string{
		"ignore_changes high aws_sns_topic.legacy true [] false {modules/app/main.tf 13} [live/unit prod test]",
		"ignore_changes high aws_route53_record.www false [records] false {test/dns.tf.json 1} [test]",
		"ignore_changes high aws_instance.web false [vpc_security_group_ids] true {modules/app/main.tf 8} [live/unit prod test]",
		"ignore_changes medium aws_sns_topic.overridden false [display_name] false {modules/app/override.tf 3} [live/unit prod test]",
		"ignore_changes medium aws_instance.nat false [ami ebs_block_device[0].iops] false {prod/.terraform/modules/vpc/main.tf 3} [prod]",
		`ignore_changes low aws_security_group.tagged false [tags["Last Seen"]] false {modules/app/main.tf 3} [live/unit prod test]`,
		"no_lock_file false [] false { 0} [test]",
		"unread_module module.vpc false [] false {test/main.tf 7} [test]",
	})
	same(t, "targets", audit.Targets, 4)
	same(t, "expired rules", len(audit.ExpiredRules), 1)
	same(t, "the expired rule", audit.ExpiredRules[0].Reason, "old")
	same(t, "errors", len(audit.Errors), 1)
	mentions(t, audit.Errors[0], "broken: main.tf:4")
}

func TestAuditKnowsAnExplanation(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]bool{
		"lifecycle {\n # set by the scheduler\n ignore_changes = [a]\n}":                           true,
		"// set by the scheduler\n// https://example.com\n\nlifecycle {\n ignore_changes = [a]\n}": true,
		"lifecycle { /* set elsewhere */ ignore_changes = [a] }":                                   true,
		"lifecycle {\n ignore_changes = [\n  a, # wird später gesetzt\n ]\n}":                      true,
		"lifecycle {\r\n # set by the scheduler\r\n ignore_changes = [a]\r\n}":                     true,
		"lifecycle {\n ignore_changes = [a]\n}":                                                    false,
		"lifecycle {\n ignore_changes = [\n  a,\n  # b,\n ]\n}":                                    false,
		"lifecycle {\n # prevent_destroy = true\n ignore_changes = [a]\n}":                         false,
		"lifecycle {\n # tflint-ignore: some rule\n ignore_changes = [a]\n}":                       false,
		"b = 1 # about this argument\nlifecycle {\n ignore_changes = [a]\n}":                       false,
		"# about this argument\nb = 1\nlifecycle {\n ignore_changes = [a]\n}":                      false,
	} {
		audit := auditOf(t, drift.Rules{}, map[string]string{"main.tf": "\ufeffresource \"x\" \"y\" {\n" + body + "\n}\n"})()
		same(t, body, audit.BlindSpots[0].Explained, want)
	}
}

func BenchmarkAudit(b *testing.B) {
	for _, roots := range []int{100, 1000} {
		b.Run(fmt.Sprint(roots, " roots"), func(b *testing.B) {
			files := map[string]string{}
			for i := range 20 {
				files["module/main.tf"] += ignoring("aws_instance", fmt.Sprint("web", i), "[ami]")
			}
			for i := range roots {
				files[fmt.Sprint("root", i, "/main.tf")] = s3Backend + `module "m" { source = "../module" }`
			}
			for audit := auditOf(b, drift.Rules{}, files); b.Loop(); {
				audit()
			}
		})
	}
}
