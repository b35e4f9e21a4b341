package cloudformation

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/claim"
)

// A claimer returns the keys of what a resource with this physical id manages
// on a parent. A key that is not fully known is "".
type claimer func(s claim.Scope, id string, p properties) []string

var claimers = map[string]claimer{
	"AWS::EC2::SecurityGroupIngress": ruleClaims(false),
	"AWS::EC2::SecurityGroupEgress":  ruleClaims(true),
	"AWS::EC2::Route":                routeClaims,

	"AWS::IAM::Policy":        inlineClaims,
	"AWS::IAM::RolePolicy":    inlineClaims,
	"AWS::IAM::UserPolicy":    inlineClaims,
	"AWS::IAM::GroupPolicy":   inlineClaims,
	"AWS::IAM::ManagedPolicy": managedPolicyClaims,
	"AWS::IAM::Role":          identityClaims(claim.Role),
	"AWS::IAM::User":          identityClaims(claim.User),
	"AWS::IAM::Group":         identityClaims(claim.Group),

	"AWS::S3::BucketPolicy":               policyClaims("s3", "Bucket"),
	"AWS::SQS::QueuePolicy":               policyClaims("sqs", "Queues"),
	"AWS::SQS::QueueInlinePolicy":         policyClaims("sqs", "Queue"),
	"AWS::SNS::TopicPolicy":               policyClaims("sns", "Topics"),
	"AWS::SNS::TopicInlinePolicy":         policyClaims("sns", "TopicArn"),
	"AWS::SecretsManager::ResourcePolicy": policyClaims("secretsmanager", "SecretId"),
}

func (s stack) scope() claim.Scope { return claim.Scope{Account: s.account, Region: s.region} }

// claim gives each record the keys of what it manages on parents.
func (c *check) claim(records []*record) {
	holders := map[string][]*record{} // by the ARN of a managed policy
	for _, r := range records {
		claims := claimers[r.Type]
		if claims == nil || c.template == nil || !r.deployed || r.Status == drift.Deleted {
			continue
		}
		declared := c.declared(r, c.template)
		r.Claims = claims(c.scope(), r.shownID(), declared)
		for _, policy := range distinct(declared.texts("ManagedPolicyArns")) {
			if claim.ScopeOf(policy).Account == c.account {
				holders[policy] = append(holders[policy], r)
			}
		}
	}
	// Terraform knows of a policy's attachments only their number.
	for policy, all := range holders {
		all[0].Claims = append(all[0].Claims, c.scope().Attachments(policy, len(all)))
	}
	for _, r := range records {
		r.Claims = claim.Known(r.Claims)
	}
}

func ruleClaims(egress bool) claimer {
	return func(s claim.Scope, _ string, p properties) []string {
		return []string{s.SecurityGroupRule(p.text("GroupId"), ruleOf(p, egress))}
	}
}

// ruleOf leaves the peer empty, and with it the key, if the ports are not known.
func ruleOf(p properties, egress bool) claim.Rule {
	rule := claim.Rule{Egress: egress, Protocol: p.text("IpProtocol"), From: -1, To: -1, Peer: p.first(
		"CidrIp", "CidrIpv6", "SourceSecurityGroupId", "DestinationSecurityGroupId", "SourcePrefixListId", "DestinationPrefixListId")}
	for name, port := range map[string]*int64{"FromPort": &rule.From, "ToPort": &rule.To} {
		if n, err := strconv.ParseInt(p.text(name), 10, 32); err == nil {
			*port = n
		} else if p[name] != nil {
			rule.Peer = ""
		}
	}
	return rule.Canonical()
}

func routeClaims(s claim.Scope, _ string, p properties) []string {
	return []string{s.Route(p.text("RouteTableId"),
		p.first("DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId"),
		p.first("GatewayId", "NatGatewayId", "TransitGatewayId", "VpcPeeringConnectionId", "NetworkInterfaceId", "VpcEndpointId",
			"EgressOnlyInternetGatewayId", "CarrierGatewayId", "LocalGatewayId", "CoreNetworkArn", "InstanceId"))}
}

// identities maps the word in the names of IAM's types and properties to a kind.
var identities = map[string]claim.Identity{"Role": claim.Role, "User": claim.User, "Group": claim.Group}

// eachIdentity returns a key for each role, user and group that a policy names.
func eachIdentity(p properties, key func(kind claim.Identity, name string) string) (keys []string) {
	for word, kind := range identities {
		for _, name := range append(p.texts(word+"s"), p.text(word+"Name")) {
			keys = append(keys, key(kind, name))
		}
	}
	return keys
}

func inlineClaims(s claim.Scope, _ string, p properties) []string {
	return eachIdentity(p, func(kind claim.Identity, name string) string { return s.InlinePolicy(kind, name, p.text("PolicyName")) })
}

func managedPolicyClaims(s claim.Scope, id string, p properties) []string {
	return eachIdentity(p, func(kind claim.Identity, name string) string { return s.AttachedPolicy(kind, name, id) })
}

// An identity's attachments also show on each managed policy.
func identityClaims(kind claim.Identity) claimer {
	return func(s claim.Scope, id string, p properties) (keys []string) {
		for _, policy := range p.texts("ManagedPolicyArns") {
			keys = append(keys, s.AttachedPolicy(kind, id, policy))
		}
		return keys
	}
}

var (
	queueURL  = regexp.MustCompile(`^https?://(?:sqs\.([a-z0-9-]+)\.amazonaws\.com[a-z.]*|[^/]+)/(\d{12})/([^/]+)$`)
	parentARN = regexp.MustCompile(`^arn:[^:]+:[^:]+:([^:]*):([^:]*):(?:secret:)?([^:]+)$`)
)

// policyClaims takes the property that names the parents, by name, ARN or URL.
func policyClaims(service, property string) claimer {
	return func(own claim.Scope, _ string, p properties) (keys []string) {
		for _, name := range p.texts(property) {
			s := own
			for _, form := range []*regexp.Regexp{queueURL, parentARN} {
				if m := form.FindStringSubmatch(name); m != nil {
					s, name = claim.Scope{Region: cmp.Or(m[1], s.Region), Account: cmp.Or(m[2], s.Account)}, m[3]
				}
			}
			keys = append(keys, s.ResourcePolicy(service, name))
		}
		return keys
	}
}
