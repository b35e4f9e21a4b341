package drift

import (
	"regexp"
	"strings"
)

// This file is the allow-list. Names are compared word by word, in lower case
// and without a plural s, so user_data, UserData and USER-DATA are one name.

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[singular(word)] = true
	}
	return set
}

var (
	// A name that contains one of these, with or without separators, holds a credential.
	credentialParts = strings.Fields(`password passwd passphrase passcode secret token credential
		apikey accesskey privatekey licensekey signingkey sharedkey masterkey accountkey authkey
		encryptionkey clientkey sshkey keymaterial connectionstring externalid authorization platformprincipal`)

	// So does one with one of these words, which are too short to look for inside others.
	credentialWords = wordSet(`pass pwd pw pin psk otp auth dsn salt seed cookie`)

	// A name with one of these words holds whatever people put there.
	payloadWords = wordSet(`value content body data userdata payload plaintext script command
		args arguments header variable var input output result parameter`)

	// These hold variables when they are the whole of an attribute's name. As a
	// tag's key they name a stage.
	environmentNames = wordSet(`environment env appsettings`)

	// A name that ends in one of these only speaks about a secret:
	// minimum_password_length, secret_arn, content_type.
	aboutWords = wordSet(`arn name type length age days count size enabled disabled required
		prevention validity version mode status encoding algorithm`)

	// Names that sound secret and are not. The first is the IMDSv2 switch.
	harmlessNames = wordSet(`httptokens kmsmasterkeyid managemasteruserpassword awsmultifactorauthpresent
		disablepasswordauthentication automountserviceaccounttoken policydata dataactions notdataactions`)

	// The members that name the value of a pair, such as an environment variable.
	pairKeys = map[string][]string{"value": {"key", "name"}, "Value": {"Key", "Name"}}

	// A name that ends in one of these holds tags: a map, or a list of pairs.
	tagWords = wordSet(`tags labels tagsall`)

	// Under a name that ends in one of these, any text is shown.
	textWords = wordSet(`name description`)

	// Under a name that ends in one of these, a single short word is shown.
	enumWords = wordSet(`status state protocol type acl mode effect action algorithm runtime version
		region zone class tier engine tenancy architecture direction visibility mutability scheme
		format level permission ownership method strategy behavior family platform policy role
		group user bucket port id arn identifier endpoint httptokens enabled delete access handler
		accesscontrol tag kind verb sourceportrange destinationportrange
		sourceaddressprefix sourceaddressprefixes destinationaddressprefix destinationaddressprefixes`)

	// Under a name that ends in one of these, who may do what is shown, also
	// outside a policy document: s3:Get*, user:ann@example.com, pods/exec.
	grantWords = wordSet(`action principal member resource`)

	// The parts of a policy statement whose text is shown. Of a condition, only
	// the operators and keys are.
	policyFields = wordSet(`sid effect action notaction principal notprincipal resource notresource`)

	enumShape  = regexp.MustCompile(`^[\w.*/+-]{1,80}$`)
	grantShape = regexp.MustCompile(`^(?:[\w-]+:)?[\w.*/@+-]{1,200}$`)

	// The grantees of an S3 ACL that make a bucket public.
	s3GroupShape = regexp.MustCompile(`^http://acs\.amazonaws\.com/groups/\w+/\w+$`)

	// Cloud ids are known by their prefixes, since a password can look like one.
	cloudIDShape = regexp.MustCompile(`^(?:arn:aws[a-z-]*:[a-z0-9*-]+:\S*` +
		`|(?:i|ami|vol|snap|sg|sgr|vpc|vpce|vpce-svc|subnet|igw|eigw|nat|rtb|rtbassoc|acl|aclassoc|eni|eni-attach` +
		`|eipalloc|eipassoc|pcx|pl|dopt|lt|fl|fs|fsap|fsmt|tgw|tgw-attach|tgw-rtb|vgw|cgw|vpn|key)-[0-9a-f]{4,17}` +
		`|/subscriptions/[0-9a-f-]{36}(?:/\S*)?|projects/[a-z][a-z0-9-]+/\S+)$`)
)
