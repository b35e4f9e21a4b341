package drift_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

// finding reads "TYPE PATH...", or "TYPE" for a deletion.
func finding(text string) drift.Resource {
	words := strings.Fields(text)
	r := drift.Resource{Address: "a", Type: words[0], Status: drift.Deleted}
	for _, path := range words[1:] {
		r.Status, r.Differences = drift.Modified, append(r.Differences, added(path, 1))
	}
	return r
}

func TestSeverityTable(t *testing.T) {
	t.Parallel()
	for want, findings := range map[drift.Severity][]string{
		drift.High: {
			"aws_iam_role managed_policy_arns tags.A", "AWS::IAM::Role /Policies/0", "aws_iam_role",
			"aws_vpc_security_group_ingress_rule", "AWS::EC2::SecurityGroup /SecurityGroupIngress/1", "aws_route_table route",
			"aws_kms_key enable_key_rotation", "aws_s3_bucket policy", "AWS::SQS::QueuePolicy /PolicyDocument/Statement/0",
			"aws_db_instance publicly_accessible", "AWS::RDS::DBInstance /PubliclyAccessible", "aws_ssm_parameter value",
			"AWS::S3::Bucket /VersioningConfiguration/Status", "aws_s3_bucket_public_access_block block_public_acls",
			"aws_cloudtrail enable_logging", "aws_dynamodb_table", "AWS::S3::Bucket", "google_compute_firewall target_tags",
		},
		drift.Medium: {
			"aws_instance instance_type", "aws_instance", "aws_dynamodb_table read_capacity", "aws_route53_record ttl",
			"aws_autoscaling_policy cooldown", "AWS::SQS::Queue /RedrivePolicy/maxReceiveCount",
			"aws_lambda_function environment[0].variables.description", "aws_s3_bucket lifecycle_rule[0].tags.A",
		},
		drift.Low: {
			"aws_iam_role description tags.Owner tags_all.Owner", `aws_kms_key tags["policy"]`, "AWS::IAM::Role /Tags/0 /Description",
			"AWS::EC2::SecurityGroup /SecurityGroupIngress/0/Description", "aws_instance root_block_device[0].tags.A",
		},
	} {
		for _, text := range findings {
			equal(t, text, reported(t, false, finding(text)).Severity, want)
		}
	}
}

func TestARuleWithANewDescriptionIsLow(t *testing.T) {
	t.Parallel()
	old := drift.Difference{Path: "ingress", Kind: drift.Remove, Expected: drift.ValueOf(tree(t, `{"port": 22, "description": "a"}`))}
	for now, want := range map[string]drift.Severity{`{"port": 22, "description": "b"}`: drift.Low, `{"port": 23, "description": "b"}`: drift.High} {
		equal(t, now, reported(t, false, modified("a", old, added("ingress", tree(t, now)))).Severity, want)
	}
}

func TestSeverityRulesAndFailOn(t *testing.T) {
	t.Parallel()
	s := drift.Scanner{Rules: drift.Rules{Severity: []drift.SeverityRule{
		{Match: drift.Match{Target: "other"}, Severity: drift.Low},
		{Match: drift.Match{Type: "aws_instance"}, Severity: drift.High},
		{Match: drift.Match{Path: "tags.Access"}, Severity: drift.High},
		{Match: drift.Match{Type: "aws_ssm_*", Path: "value"}, Severity: drift.Low},
	}}}
	for text, want := range map[string]drift.Severity{
		"aws_instance ami": drift.High, "aws_instance": drift.High, "aws_instance tags.A": drift.Low, "aws_instance tags.Access": drift.High,
		"aws_ssm_parameter value": drift.Low, "aws_ssm_parameter value type": drift.High, "aws_vpc cidr_block": drift.Medium,
	} {
		rep := scan(t, s, estate(part("t", denied(), finding(text))))
		equal(t, text, rep.Results[0].Resources[0].Severity, want)
		for _, name := range []string{"low", "Medium", "HIGH", "none"} {
			failOn, err := drift.ParseFailOn(name)
			equal(t, name, err, nil)
			code := drift.ExitFailed
			if name != "none" && want.Rank() >= failOn.Rank() {
				code |= drift.ExitDrifted
			}
			equal(t, text+" "+name, rep.ExitCode(&drift.ExitOptions{FailOn: failOn}), code)
		}
	}
}
