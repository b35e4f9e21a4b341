package cloudtrail

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsname"
)

// A place has an event history, and a rate limit, of its own.
type place struct{ account, region string }

// A query is what to ask about one resource.
type query struct {
	place
	resource *drift.Resource
	lookups  []lookup
}

// A lookup asks for the events that list a name. If source is set, only those
// of that service count: a name can be shared, and an event also lists the
// resources that it merely refers to.
type lookup struct{ name, source string }

// maxName is the longest value that LookupEvents takes.
const maxName = 2000

// eventSources holds the services whose events are known to come from one source.
var eventSources = func() map[string]string {
	table := map[string]string{"cloudwatch": "monitoring.amazonaws.com"}
	for _, service := range strings.Fields(`acm apigateway autoscaling cloudformation cloudfront cloudtrail dynamodb ec2 ecr ecs eks
		elasticache elasticfilesystem elasticloadbalancing events iam kinesis kms lambda logs rds route53 s3 secretsmanager sns sqs ssm states`) {
		table[service] = service + ".amazonaws.com"
	}
	return table
}()

// queryFor returns the query for a resource, or why there can be none.
func queryFor(res *drift.Resource) (q query, obstacle string) {
	service := awsname.Service(res)
	q = query{place: placeOf(res, service), resource: res}
	for _, name := range namesOf(res) {
		l := lookup{name, eventSources[service]}
		if name != "" && len(name) <= maxName && !drift.IsWithheld(name) && !slices.Contains(q.lookups, l) {
			q.lookups = append(q.lookups, l)
		}
	}
	switch {
	case drift.IsWithheld(res.ID):
		return q, "the resource's id is withheld"
	case len(q.lookups) == 0:
		return q, "the resource has no id"
	case !awsname.IsAccount(q.account):
		return q, "the resource's account is not known"
	case !awsname.IsRegion(q.region):
		return q, "the resource's region is not known"
	}
	return q, ""
}

func placeOf(res *drift.Resource, service string) place {
	own, _ := arn.Parse(res.ARN)
	at := place{res.Account, cmp.Or(own.Region, res.Region)}
	if at.account == "" {
		at.account = own.AccountID
	}
	switch service {
	case "iam", "cloudfront", "route53", "organizations", "shield", "waf":
		at.region = awsname.Home(cmp.Or(own.Partition, awsname.Partition(at.region)))
	case "globalaccelerator", "networkmanager":
		at.region = "us-west-2"
	}
	return at
}

var (
	// These types have ids of Terraform's making, which begin with their parent's.
	routeID    = regexp.MustCompile(`^r-(rtb-(?:[0-9a-f]{17}|[0-9a-f]{8}))`)
	firstPart  = regexp.MustCompile(`^([^:/,]+)`)
	parentInID = map[string]*regexp.Regexp{
		"aws_route": routeID, "aws_route53_record": regexp.MustCompile(`^([A-Z0-9]+)_`),
		"aws_iam_role_policy": firstPart, "aws_iam_user_policy": firstPart, "aws_iam_group_policy": firstPart,
		"aws_iam_role_policy_attachment": attachedTo, "aws_iam_user_policy_attachment": attachedTo,
		"aws_iam_group_policy_attachment": attachedTo, "aws_s3_bucket_acl": firstPart, "aws_ec2_tag": firstPart,
	}
	attachedTo = regexp.MustCompile(`^([^/]+?)(?:/arn:|-\d{18}[0-9a-f]{8}$)`)
	// madeUp matches the ids that mean nothing to AWS.
	madeUp = regexp.MustCompile(`^sgrule-\d+$`)
)

// namesOf returns the names that CloudTrail may list a resource under. No one
// form serves every service.
func namesOf(res *drift.Resource) []string {
	if pattern := parentInID[res.Type]; pattern != nil {
		if m := pattern.FindStringSubmatch(res.ID); m != nil {
			return []string{m[1]}
		}
	}
	var names []string
	if !madeUp.MatchString(res.ID) {
		names = append(names, res.ID)
	}
	if own, err := arn.Parse(res.ARN); err == nil && (own.Service != "ec2" || !awsname.IsEC2ID(res.ID)) {
		names = append(names, res.ARN)
		if arn.IsARN(res.ID) || strings.Contains(res.ID, "://") {
			names = append(names, own.Resource[strings.LastIndexAny(own.Resource, ":/")+1:])
		}
	}
	// A rule or a route is changed by a call on its parent, which its claims name.
	for _, key := range res.Claims {
		if parts := strings.Split(key, "|"); len(parts) > 3 && awsname.IsEC2ID(parts[2]) {
			names = append(names, parts[2])
		}
	}
	return names
}
