// Package awsname reads what the types, ids and ARNs of both engines say about an AWS resource.
package awsname

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

var (
	account = regexp.MustCompile(`^\d{12}$`)
	region  = regexp.MustCompile(`^[a-z]{2,4}(?:-[a-z]+)+-\d+$`)
	ec2ID   = regexp.MustCompile(`^[a-z]+(?:-[a-z]+)*-(?:[0-9a-f]{8}|[0-9a-f]{17})$`)
)

// IsAccount reports whether text is the id of an account.
func IsAccount(text string) bool { return account.MatchString(text) }

// IsRegion reports whether text is shaped like the name of a region.
func IsRegion(text string) bool { return region.MatchString(text) }

// IsEC2ID reports whether text is shaped like sg-0a1b2c3d.
func IsEC2ID(text string) bool { return ec2ID.MatchString(text) }

// IsAWS reports whether a type of either engine is one of AWS's.
func IsAWS(resourceType string) bool {
	return strings.HasPrefix(resourceType, "aws_") || strings.HasPrefix(resourceType, "awscc_") || strings.HasPrefix(resourceType, "AWS::")
}

// Service returns a record's service as ARNs spell it, or "" if that is not known.
func Service(r *drift.Resource) string {
	if parts := strings.SplitN(r.ARN, ":", 4); len(parts) == 4 {
		return parts[2]
	}
	name := strings.ToLower(strings.ReplaceAll(r.Type, "::", "_"))
	_, name, _ = strings.Cut(name, "_")
	// The longest run of leading words decides: cloudwatch_log is not cloudwatch.
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '_') {
		if service, ok := services[name[:end]]; ok {
			return service
		}
	}
	return ""
}

// Partition returns the partition that a region is in.
func Partition(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	}
	return "aws"
}

// Home returns the region that hosts a partition's global services.
func Home(partition string) string {
	return cmp.Or(map[string]string{"aws-cn": "cn-north-1", "aws-us-gov": "us-gov-west-1"}[partition], "us-east-1")
}

// services maps the first words of a type, in either engine, to its service.
var services = func() map[string]string {
	table := map[string]string{}
	for _, same := range strings.Fields(`acm apigateway athena autoscaling backup cloudformation cloudfront cloudtrail cloudwatch
		codebuild codepipeline config dynamodb ec2 ecr ecs eks elasticache elasticloadbalancing events firehose globalaccelerator
		glue iam kinesis kms lambda logs networkmanager organizations rds redshift route53 route53resolver s3 secretsmanager
		shield sns sqs ssm waf wafv2`) {
		table[same] = same
	}
	for service, words := range map[string]string{
		"ec2": `instance vpc subnet security_group route route_table main_route_table network_acl network_interface nat_gateway
			internet_gateway eip ebs volume launch_template key_pair flow_log vpn default_vpc default_subnet default_security_group
			default_route_table default_network_acl`,
		"apigateway": "api_gateway apigatewayv2", "acm": "certificatemanager", "cognito-idp": "cognito_user cognito_userpool",
		"elasticfilesystem": "efs", "elasticloadbalancing": "lb alb elb elasticloadbalancingv2", "events": "cloudwatch_event",
		"firehose": "kinesis_firehose kinesisfirehose", "logs": "cloudwatch_log", "rds": "db docdb neptune",
		"route53resolver": "route53_resolver", "states": "sfn stepfunctions",
	} {
		for word := range strings.FieldsSeq(words) {
			table[word] = service
		}
	}
	return table
}()
