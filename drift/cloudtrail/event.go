package cloudtrail

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"

	"github.com/driftscan/driftscan/drift"
)

// A record is all that is decoded of an event. Its request and its response,
// which can hold secrets, have no field here.
type record struct {
	ErrorCode, ErrorMessage string
	SourceIPAddress         string
	// These two have been seen both as booleans and as strings.
	ReadOnly, SessionCredentialFromConsole flag

	UserIdentity struct {
		Type, ARN, InvokedBy, AccountID string
		OnBehalfOf                      struct{ UserID string }
		SessionContext                  struct {
			SourceIdentity string
			SessionIssuer  struct{ ARN string }
		}
	}
}

type flag struct{ known, set bool }

func (f *flag) UnmarshalJSON(data []byte) error {
	*f = flagOf(strings.Trim(string(data), `"`))
	return nil
}

func flagOf(text string) flag {
	return flag{known: text == "true" || text == "false", set: text == "true"}
}

var (
	// readVerb judges an event that does not say whether it is a read.
	readVerb = regexp.MustCompile(`^(?:Describe|Get|List|Head|Lookup|BatchGet|Search|AssumeRole|Decrypt|Encrypt|GenerateDataKey)`)
	// apiVersion is how Lambda and CloudFront end the names of their events.
	apiVersion = regexp.MustCompile(`20\d\d_?\d\d_?\d\d(?:v\d+)?$`)
)

// read returns an event, and whether it is a write that succeeded.
func (d deployers) read(raw types.Event) (drift.AuditEvent, bool) {
	var r record
	// Without its record, an event is still a candidate, known by its summary.
	_ = json.Unmarshal([]byte(aws.ToString(raw.CloudTrailEvent)), &r)
	name := aws.ToString(raw.EventName)
	isRead := cmp.Or(flagOf(aws.ToString(raw.ReadOnly)), r.ReadOnly, flag{set: readVerb.MatchString(name)}).set
	if isRead || r.ErrorCode != "" || r.ErrorMessage != "" {
		return drift.AuditEvent{}, false
	}
	who, scrub := r.UserIdentity, new(drift.Secrets).Scrub
	return drift.AuditEvent{
		ID:             scrub(aws.ToString(raw.EventId)),
		Time:           aws.ToTime(raw.EventTime).UTC(),
		Name:           scrub(apiVersion.ReplaceAllString(name, "")),
		Identity:       scrub(cmp.Or(who.ARN, who.OnBehalfOf.UserID, aws.ToString(raw.Username), who.InvokedBy, who.AccountID, who.Type, "unknown")),
		SourceIdentity: scrub(who.SessionContext.SourceIdentity),
		SourceAddress:  scrub(r.SourceIPAddress),
		Console:        r.SessionCredentialFromConsole.set,
		Deploy:         who.InvokedBy == "cloudformation.amazonaws.com" || d.has(cmp.Or(who.SessionContext.SessionIssuer.ARN, who.ARN)),
	}, true
}

// deployers match the ARNs of roles and users, or their names.
type deployers []*regexp.Regexp

func compileDeployers(globs []string) (d deployers) {
	for _, glob := range globs {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(glob), "?"))
		d = append(d, regexp.MustCompile("^"+strings.ReplaceAll(quoted, `\*`, ".*")+"$"))
	}
	return d
}

// has never judges by the name of a session, which the caller chooses.
func (d deployers) has(arn string) bool {
	return strings.Contains(arn, ":iam::") && slices.ContainsFunc(d, func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(arn) || pattern.MatchString(path.Base(arn))
	})
}
