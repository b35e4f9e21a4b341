package cloudformation

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsfailure"
)

var hints = map[drift.ErrorKind]string{
	drift.ErrCredentials: "Set AWS_PROFILE or access keys, or sign in again; `aws sts get-caller-identity` shows what is wrong. An opt-in region must be enabled.",
	drift.ErrPermission:  "Allow that action for the scanning identity. Drift detection reads each resource with the caller's own permissions.",
	drift.ErrThrottled:   "Scan fewer stacks at once, or when the account is less busy.",
	drift.ErrNetwork:     "Check the region's name, the network and any AWS_ENDPOINT_URL.",
	drift.ErrNotFound:    "Check the stack's name, the account and the region.",
	drift.ErrBusy:        "Scan again when it has finished.",
}

func failf(kind drift.ErrorKind, format string, args ...any) *drift.Error {
	return drift.Errorf(kind, format, args...).WithHint(hints[kind])
}

// The drift calls model no errors, so their refusals are known only by text.
var (
	alreadyRunning = regexp.MustCompile(`^Drift detection is already in progress`)
	wrongState     = regexp.MustCompile(`while it is in \[?([A-Z_]+)\]? state`)
	noSuchStack    = regexp.MustCompile(`^Stack .* does not exist`)
	malformedName  = regexp.MustCompile(`(?s)validation errors? detected: .* at 'stackName'`)
	notDelegated   = regexp.MustCompile(`(?i)not a delegated administrator|must be the \w+ (account )?or delegated admin`)
	deniedAction   = regexp.MustCompile(`not authorized to perform:? ([a-z0-9-]{1,40}:[A-Z][A-Za-z0-9]{1,80})\b`)
)

// refusal returns the submatches of a ValidationError's message, or nil.
func refusal(err error, pattern *regexp.Regexp) []string {
	if api, ok := errors.AsType[smithy.APIError](err); ok && api.ErrorCode() == "ValidationError" {
		return pattern.FindStringSubmatch(api.ErrorMessage())
	}
	return nil
}

func hasCode(err error, codes ...string) bool {
	api, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, api.ErrorCode())
}

// explain turns the error of a call into one that is fit for a report. AWS's
// messages can quote values and request headers, so only their codes are kept,
// in the cause too. Nothing is Transient, because the SDK has already retried.
func (r *region) explain(ctx context.Context, err error) *drift.Error {
	return r.credentials.explain(ctx, r.region, err)
}

func (c *credentials) explain(ctx context.Context, region string, err error) *drift.Error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return drift.AsError(ctx.Err())
	}
	if missing, ok := errors.AsType[*credentialsError](err); ok {
		return failf(drift.ErrCredentials, "%v", missing)
	}
	service, action := "AWS", "the call"
	if op, ok := errors.AsType[*smithy.OperationError](err); ok {
		service, action, err = op.Service(), op.Operation(), op.Err
	}
	secrets := c.secrets()
	if unanswered, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		e := failf(drift.ErrNetwork, "%s did not reach %s in %s: %s", action, service, region, secrets.Scrub(unanswered.Err.Error()))
		e.Cause = errUnreachable
		return e
	}
	status := awsfailure.HTTPStatus(err)
	api, ok := errors.AsType[smithy.APIError](err)
	if !ok && status != 0 {
		return failf(drift.ErrNetwork, "%s got a reply that is not from %s (HTTP %d)", action, service, status)
	}
	if !ok {
		return failf(drift.ErrConfiguration, "%s could not be made: %s", action, secrets.Scrub(err.Error()))
	}

	var e *drift.Error
	switch code := secrets.Scrub(api.ErrorCode()); {
	case awsfailure.IsBadCredentials(code):
		e = failf(drift.ErrCredentials, "AWS rejected the credentials in %s as expired or invalid (%s)", region, code)
	case awsfailure.IsDenied(code):
		denied := strings.ToLower(service) + ":" + action
		if m := deniedAction.FindStringSubmatch(api.ErrorMessage()); m != nil {
			denied = m[1]
		}
		e = failf(drift.ErrPermission, "access to %s is denied in %s", denied, region)
	case awsfailure.IsThrottle(err):
		e = failf(drift.ErrThrottled, "%s was throttled on every attempt", action)
	case refusal(err, noSuchStack) != nil:
		e = failf(drift.ErrNotFound, "the stack does not exist in %s", region)
	case code == "StackSetNotFoundException":
		e = failf(drift.ErrNotFound, "the StackSet does not exist in %s", region)
	case code == "AWSOrganizationsNotInUseException":
		e = failf(drift.ErrConfiguration, "the account is not part of an organization")
	case code == "ParentNotFoundException":
		e = failf(drift.ErrConfiguration, "the organization has no such unit")
	case refusal(err, notDelegated) != nil:
		return errNotDelegated()
	case refusal(err, malformedName) != nil:
		e = errMalformedName()
	case status > http.StatusInternalServerError:
		e = failf(drift.ErrNetwork, "%s failed: %s is unavailable (HTTP %d)", action, service, status)
	default:
		e = failf(drift.ErrRead, "%s failed with %s (HTTP %d)", action, code, status).
			WithHint("AWS's message may quote a secret and is left out. CloudTrail has it, as does the same call from the AWS CLI.")
	}
	e.Cause = &smithy.GenericAPIError{Code: secrets.Scrub(api.ErrorCode()), Message: e.Message, Fault: api.ErrorFault()}
	return e
}

func errMalformedName() *drift.Error {
	return failf(drift.ErrConfiguration, "this is neither a stack's name nor its ARN").
		WithHint("A name starts with a letter and has only letters, digits and hyphens.")
}

var errOrdinaryAccount = errors.New("not a delegated administrator")

func errNotDelegated() *drift.Error {
	e := failf(drift.ErrPermission, "AWS does not take the scanning identity for a delegated administrator of StackSets")
	e.Cause = errOrdinaryAccount
	return e.WithHint("Scan from an account that is registered as one, and allow organizations:ListDelegatedAdministrators there.")
}

// errUnreachable is the cause of a call that got no answer at all.
var errUnreachable = errors.New("no answer")

// hopeless reports whether further calls to the region would fail the same way.
// An error from a server is not: it may concern one stack only.
func hopeless(e *drift.Error) bool {
	return e != nil && (e.Kind == drift.ErrCredentials || e.Kind == drift.ErrCanceled || errors.Is(e, errUnreachable))
}
