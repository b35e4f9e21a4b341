package explain

import (
	"strings"

	"github.com/driftscan/driftscan/internal/claim"
)

var identityPairs = []*pair{
	simple("aws_iam_role", "managed_policy_arns", attachedPolicies(claim.Role), byCode,
		holds("aws_iam_role_policy_attachment", "role", "policy_arn"),
		holds("aws_iam_policy_attachment", "roles", "policy_arn"),
		holds("aws_iam_role_policy_attachments_exclusive", "role_name", "policy_arns")),
	simple("aws_iam_role", "inline_policy", inlinePolicies, byCode, makes("aws_iam_role_policy", "role", "name policy")),
	simple("aws_iam_group_membership", "users", names, byState,
		holds("aws_iam_user_group_membership", "groups", "user").naming("group")),
	policyAttachment(claim.Role), policyAttachment(claim.User), policyAttachment(claim.Group),

	// A policy that is attached to a stranger shows in nothing else.
	simple("aws_iam_policy", "attachment_count", count, byState,
		attachments(claim.Role, "aws_iam_role_policy_attachment", "policy_arn", "role"),
		attachments(claim.User, "aws_iam_user_policy_attachment", "policy_arn", "user"),
		attachments(claim.Group, "aws_iam_group_policy_attachment", "policy_arn", "group"),
		attachments(claim.Role, "aws_iam_policy_attachment", "policy_arn", "roles"),
		attachments(claim.User, "aws_iam_policy_attachment", "policy_arn", "users"),
		attachments(claim.Group, "aws_iam_policy_attachment", "policy_arn", "groups"),
		attachments(claim.Role, "aws_iam_role_policy_attachments_exclusive", "policy_arns", "role_name"),
		attachments(claim.User, "aws_iam_user_policy_attachments_exclusive", "policy_arns", "user_name"),
		attachments(claim.Group, "aws_iam_group_policy_attachments_exclusive", "policy_arns", "group_name"),
		attachments(claim.Role, "aws_iam_role", "managed_policy_arns", "name").echoingUnlessSet()),

	{
		parents: "aws_kms_key aws_kms_external_key aws_kms_replica_key aws_kms_replica_external_key", attribute: "policy",
		shape: resourcePolicy("kms"), baseline: byCode, isDefault: isPolicy(keyPolicy),
		owners: []owner{holds("aws_kms_key_policy", "key_id", "policy")},
	},
	simple("aws_secretsmanager_secret", "policy", resourcePolicy("secretsmanager"), byCode,
		holds("aws_secretsmanager_secret_policy", "secret_arn", "policy")),
	simple("aws_secretsmanager_secret_version", "version_stages", setting, byState,
		mirrors("aws_secretsmanager_secret_rotation", "secret_id").naming("secret_id arn").echoing()),
	simple("aws_cognito_user_pool", "domain", oneName, byReferrers, holds("aws_cognito_user_pool_domain", "user_pool_id", "domain")),
	simple("aws_cognito_user_pool", "custom_domain", oneName, byReferrers, holds("aws_cognito_user_pool_domain", "user_pool_id", "domain")),
}

func policyAttachment(kind claim.Identity) *pair {
	return simple("aws_iam_policy_attachment", string(kind)+"s", attachedIdentities(kind), byState,
		holds("aws_iam_"+string(kind)+"_policy_attachment", "policy_arn", string(kind)).naming("policy_arn"))
}

// attachments tells a role from a user of the same name.
func attachments(kind claim.Identity, typ, ref, identities string) owner {
	w := holds(typ, ref, identities)
	w.convert = func(a attrs) []any {
		var all []any
		for _, name := range texts(a, identities) {
			all = append(all, string(kind)+"/"+name)
		}
		return all
	}
	return w
}

// The policies that AWS gives a resource which was created without one.
const (
	keyPolicy      = `{"Statement": {"Effect": "Allow", "Principal": {"AWS": "ACCOUNT"}, "Action": "kms:*", "Resource": "*"}}`
	endpointPolicy = `{"Statement": {"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}}`
)

func topicPolicies() []string {
	var all []string
	for _, older := range []string{"", `, "SNS:Receive"`} {
		for _, condition := range []string{"AWS:SourceOwner", "AWS:SourceAccount"} {
			all = append(all, `{"Statement": {"Effect": "Allow", "Principal": "*", "Resource": "ARN", "Action": [
				"SNS:GetTopicAttributes", "SNS:SetTopicAttributes", "SNS:AddPermission", "SNS:RemovePermission", "SNS:DeleteTopic",
				"SNS:Subscribe", "SNS:ListSubscriptionsByTopic", "SNS:Publish"`+older+`],
				"Condition": {"StringEquals": {"`+condition+`": "ACCOUNT"}}}}`)
		}
	}
	return all
}

// isPolicy recognises policies, in which ARN and ACCOUNT stand for the parent's.
func isPolicy(templates ...string) func(*object, any) bool {
	return func(parent *object, policy any) bool {
		fill := strings.NewReplacer("ACCOUNT", parent.scope.Account, "ARN", text(parent.now["arn"]))
		found := meaning("", "policy", policy)
		for _, template := range templates {
			if found == meaning("", "policy", fill.Replace(template)) {
				return true
			}
		}
		return false
	}
}
