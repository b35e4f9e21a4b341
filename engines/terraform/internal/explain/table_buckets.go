package explain

import (
	"slices"
	"strings"
)

// bucketSetting is a setting of a bucket that has a resource of its own.
func bucketSetting(attribute, resource string, isDefault func(*object, any) bool) *pair {
	return &pair{
		parents: "aws_s3_bucket", attribute: attribute, shape: setting, baseline: byCode, isDefault: isDefault,
		owners: []owner{mirrors("aws_s3_bucket_"+resource, "bucket")},
	}
}

var bucketPairs = []*pair{
	simple("aws_s3_bucket", "policy", resourcePolicy("s3"), byCode, holds("aws_s3_bucket_policy", "bucket", "policy")),
	{
		parents: "aws_s3_bucket", attribute: "grant", shape: grants, baseline: byCode, setBy: "acl", isDefault: isDefaultGrant,
		owners: []owner{converts("aws_s3_bucket_acl", "bucket", grantsOfACL)},
	},
	{
		parents: "aws_s3_bucket", attribute: "versioning", shape: setting, baseline: byCode,
		owners: []owner{converts("aws_s3_bucket_versioning", "bucket", func(a attrs) []any {
			return []any{[]any{attrs{
				"enabled":    first(a, "versioning_configuration.status") == "Enabled",
				"mfa_delete": first(a, "versioning_configuration.mfa_delete") == "Enabled",
			}}}
		})},
		// Object lock turns versioning on.
		isDefault: func(bucket *object, value any) bool {
			return first(value, "mfa_delete") != "true" && (first(value, "enabled") == "true") == (bucket.now["object_lock_enabled"] == true)
		},
	},
	bucketSetting("server_side_encryption_configuration", "server_side_encryption_configuration", onlyHolds("AES256")),
	bucketSetting("object_lock_configuration", "object_lock_configuration", onlyHolds("Enabled")),
	bucketSetting("request_payer", "request_payment_configuration", onlyHolds("BucketOwner")),
	bucketSetting("acceleration_status", "accelerate_configuration", onlyHolds("Suspended")),
	bucketSetting("cors_rule", "cors_configuration", nil),
	bucketSetting("lifecycle_rule", "lifecycle_configuration", nil),
	bucketSetting("logging", "logging", nil),
	bucketSetting("replication_configuration", "replication_configuration", nil),
	bucketSetting("website", "website_configuration", nil),
}

// onlyHolds recognises a setting that has no other string or number than this.
func onlyHolds(leaf string) func(*object, any) bool {
	return func(_ *object, value any) bool { return slices.Equal(leaves(value), []string{leaf}) }
}

// CloudFront grants itself a bucket that it is told to write logs to.
const cloudFrontLogs = "c4c1ede66af53448b93c283ce9448c4ba468c9432aa01d700d3878632f77d2d0"

// isDefaultGrant recognises the owner's grant. A bucket does not name its owner,
// so that is the one account with full control, if there is only one.
func isDefaultGrant(bucket *object, grant any) bool {
	controllers := slices.DeleteFunc(at(bucket.now, "grant"), func(g any) bool {
		id := first(g, "id")
		return id == "" || id == cloudFrontLogs || !slices.Contains(texts(g, "permissions"), "FULL_CONTROL")
	})
	id := first(grant, "id")
	return first(grant, "permissions") == "FULL_CONTROL" &&
		(id == cloudFrontLogs || len(controllers) == 1 && first(controllers[0], "id") == id)
}

// cannedACLs holds the group, and the permissions, that each canned ACL adds to the owner's.
var cannedACLs = map[string]string{
	"private":            "",
	"public-read":        "global/AllUsers READ",
	"public-read-write":  "global/AllUsers READ WRITE",
	"authenticated-read": "global/AuthenticatedUsers READ",
	"log-delivery-write": "s3/LogDelivery WRITE READ_ACP",
}

// grantsOfACL goes by a canned ACL where there is one: an apply copies whatever
// grants it finds into the policy beside it.
func grantsOfACL(a attrs) []any {
	var all []any
	if canned, ok := cannedACLs[text(a["acl"])]; ok {
		group, permissions, _ := strings.Cut(canned, " ")
		for permission := range strings.FieldsSeq(permissions) {
			all = append(all, attrs{"uri": "http://acs.amazonaws.com/groups/" + group, "permissions": permission})
		}
		return append(all, attrs{"id": first(a, "access_control_policy.owner.id"), "permissions": "FULL_CONTROL"})
	}
	for _, grant := range at(a, "access_control_policy.grant") {
		all = append(all, attrs{"id": first(grant, "grantee.id"), "uri": first(grant, "grantee.uri"), "permissions": first(grant, "permission")})
	}
	return all
}
