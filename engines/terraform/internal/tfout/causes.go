package tfout

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/drift"
)

// A cause is one kind of failure, known by a cue in a diagnostic. A cue matches
// fixed words only, so that it is safe to quote from the detail.
type cause struct {
	cue       *regexp.Regexp
	kind      drift.ErrorKind
	transient bool
	hint      string
}

func cues(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) }

const status = `(?:status(?: ?code)?|http(?: error)?|error|response code)[ :=]+`

// The first cause that fits wins.
var causes = []cause{
	{cues(`no value for required variable`), drift.ErrConfiguration, false,
		"Give it a value in a var file or in TF_VAR_<name>."},
	{cues(`(?:doesn't|does not) match any of the checksums|checksum list has no|authentication signature`), drift.ErrConfiguration, false,
		"The provider does not match .terraform.lock.hcl. If the lock file is right, check the mirror and the plugin cache."},
	{cues(`does not match configured version constraint|no available releases match|was not found in any of the search locations|does not have a provider named`),
		drift.ErrConfiguration, false, "Check the provider's source and version against the lock file and the mirror."},
	// These are Terraform's own, and quote names from the code, which may look like any cue.
	{cues(`^(?:unsupported (?:argument|attribute|block type)|invalid (?:index|reference|count argument|for_each argument|function argument)|` +
		`missing required argument|reference to undeclared)`), drift.ErrConfiguration, false,
		"Run terraform plan in the root to see the whole error."},
	{cues(`decryption failed|(?:is|was) encrypted|unencrypted payload|unsupported state file format|state file could not be parsed`), drift.ErrConfiguration, false,
		"The state is damaged, or encrypted with a key that the scan was not given."},
	{cues(`plugin did not respond|plugin crashed|the program crashed|request cancelled`), drift.ErrInternal, false,
		"Terraform or a provider crashed. Run terraform plan -refresh-only in the root to see why."},
	{cues(`throttl(?:ing|ed)(?:Exception)?\b|RequestLimitExceeded|rate ?limit ?exceeded|rate exceeded|too ?many ?requests|SlowDown|` + status + `429\b`),
		drift.ErrThrottled, true, "Lower the parallelism, or scan fewer roots at once."},
	{cues(`no valid credential sources|ExpiredToken|InvalidClientTokenId|InvalidAccessKeyId|SignatureDoesNotMatch|UnrecognizedClient|AuthFailure|` +
		`failed to refresh cached credentials|failed to get shared config profile|could not find default credentials|invalid_grant|` +
		`token (?:is|has) expired|az login|authentication failed|` + status + `401\b`),
		drift.ErrCredentials, false, "Check the credentials that the provider and the backend get from the environment."},
	{cues(`access ?denied|UnauthorizedOperation|not authorized to perform|AuthorizationFailed|AuthorizationError|permission denied|forbidden|` + status + `403\b`),
		drift.ErrPermission, false, "Give the scanning identity read access to the state and to every managed resource."},
	{cues(`gateway time-?out|bad gateway|service ?unavailable|internal server error|` + status + `50[0234]\b|TLS handshake (?:timeout|error)|tls: |x509: |` +
		`connection (?:reset|refused|timed out)|i/o timeout|no such host|could not resolve host|unexpected EOF|Client\.Timeout|` +
		`context deadline exceeded|network is unreachable|failed to request discovery document|giving up after`),
		drift.ErrNetwork, true, "Check the network and the service, and scan again."},
	{cues(`failed to (?:install provider|download module)`), drift.ErrNetwork, true,
		"Run terraform init in the root to see the whole error."},
}

func causeOf(d Diagnostic) (cause, string) {
	for _, c := range causes {
		if cue := c.cue.FindString(d.Summary + "\n" + d.Detail); cue != "" {
			return c, cue
		}
	}
	if d.Address != "" {
		return cause{kind: drift.ErrRead, hint: "Run terraform plan -refresh-only in the root to see the provider's whole error."}, ""
	}
	return cause{kind: drift.ErrConfiguration, hint: "Run the same command in the root to see the whole error."}, ""
}

// Kind returns the kind of failure that d reports.
func (d Diagnostic) Kind() drift.ErrorKind {
	c, _ := causeOf(d)
	return c.kind
}

// Failure returns the error of a command that failed with these diagnostics.
func Failure(command string, diags []Diagnostic, scrub func(string) string) *drift.Error {
	errs := Errors(diags)
	if len(errs) == 0 {
		return drift.Errorf(drift.ErrInternal, "%s failed without saying why", command)
	}
	first := slices.MinFunc(errs, func(a, b Diagnostic) int { return rank(a) - rank(b) })
	message := command + ": "
	if first.Address != "" {
		message += scrub(first.Address) + ": "
	}
	message += first.Describe(scrub)
	if len(errs) > 1 {
		message += fmt.Sprintf(", and %d more", len(errs)-1)
	}
	c, _ := causeOf(first)
	return &drift.Error{Kind: c.kind, Message: message, Hint: c.hint, Transient: c.transient}
}

// rank orders errors by how much they say. A transient one comes first, since
// another attempt may then read more.
func rank(d Diagnostic) int {
	switch c, cue := causeOf(d); {
	case c.transient:
		return 0
	case cue != "":
		return 1
	case d.Address != "":
		return 2
	}
	return 3
}
