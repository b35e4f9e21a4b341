package cloudformation

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/driftscan/driftscan/internal/claim"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// An equivalence says that a service respells the value at a path. None is safe
// on other types or paths, where case, or an empty list, can mean something.
type equivalence struct {
	path *regexp.Regexp
	why  string
	// canonical returns the spelling that equal values share. Absent is nil.
	canonical func(value any, in *subject) any
}

// A subject is the resource that a value belongs to.
type subject struct {
	stack    stack
	declared map[string]any
}

func at(path string) *regexp.Regexp { return regexp.MustCompile("^" + path + "$") }

const (
	whyCase     = "the service changes the case"
	whyProtocol = "a protocol's number and its name mean the same"
	whyAccount  = "an account's id and its root ARN mean the same"
)

var equivalences = map[string][]equivalence{
	"AWS::AutoScaling::AutoScalingGroup": {
		{at(`/NotificationConfigurations?(/\d+)?/NotificationTypes`), "a list of one and its item mean the same", onlyItem},
	},
	"AWS::Batch::ComputeEnvironment": {{at(`/Type`), whyCase, onText(lowerCase)}},
	"AWS::CloudFront::PublicKey":     {{at(`/PublicKeyConfig/EncodedKey`), "only the line endings differ", onText(pemLines)}},
	"AWS::DMS::Endpoint": {
		{at(`/(EndpointIdentifier|S3Settings/CompressionType)`), whyCase, onText(lowerCase)},
		{at(`/KmsKeyId`), "a key's id and its ARN mean the same", onText(keyID)},
	},
	"AWS::EC2::SecurityGroup":        {{at(`/SecurityGroup(In|E)gress/\d+/IpProtocol`), whyProtocol, onText(protocolName)}},
	"AWS::EC2::SecurityGroupEgress":  {{at(`/IpProtocol`), whyProtocol, onText(protocolName)}},
	"AWS::EC2::SecurityGroupIngress": {{at(`/IpProtocol`), whyProtocol, onText(protocolName)}},
	"AWS::ECS::Service":              {{at(`/PlacementConstraints`), "an empty list and none mean the same", emptyAsAbsent}},
	"AWS::Logs::ResourcePolicy": {
		{at(`/PolicyDocument`), whyAccount, opened},
		{at(`/PolicyDocument/Statement(/\d+)?/Principal/AWS(/\d+)?`), whyAccount, onText(accountID)},
	},
	"AWS::RDS::DBInstance": {{at(`/DBName`), whyCase, onText(oracleName)}},
}

// onText applies f to strings and numbers, which the wire does not tell apart.
func onText(f func(string, *subject) string) func(any, *subject) any {
	return func(value any, in *subject) any {
		switch value.(type) {
		case string, json.Number:
			return f(scalarText(value), in)
		}
		return value
	}
}

func lowerCase(text string, _ *subject) string { return strings.ToLower(text) }

// Other engines keep the case of a database's name.
func oracleName(text string, in *subject) string {
	if strings.Contains(strings.ToLower(scalarText(in.declared["Engine"])), "oracle") {
		return strings.ToLower(text)
	}
	return text
}

func pemLines(text string, _ *subject) string {
	return strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

func protocolName(text string, _ *subject) string {
	return claim.Rule{Protocol: text}.Canonical().Protocol
}

func keyID(text string, in *subject) string {
	return strings.TrimPrefix(text, "arn:"+in.stack.partition+":kms:"+in.stack.region+":"+in.stack.account+":key/")
}

var rootARN = regexp.MustCompile(`^arn:aws[a-z-]*:iam::(\d{12}):root$`)

func accountID(text string, _ *subject) string { return rootARN.ReplaceAllString(text, "$1") }

func onlyItem(value any, _ *subject) any {
	if list, ok := value.([]any); ok && len(list) == 1 {
		return list[0]
	}
	return value
}

func emptyAsAbsent(value any, _ *subject) any {
	if list, ok := value.([]any); ok && len(list) == 0 {
		return nil
	}
	return value
}

// opened parses a document that is kept in a string.
func opened(value any, _ *subject) any {
	text, _ := value.(string)
	if document, ok := jsontree.Object(text); ok {
		return document
	}
	return value
}
