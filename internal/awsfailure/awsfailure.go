// Package awsfailure turns the AWS SDK's errors into ones that are fit for a report.
package awsfailure

import (
	"context"
	"errors"
	"net/http"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/driftscan/driftscan/drift"
)

var (
	plainCode      = regexp.MustCompile(`^[A-Za-z.]{1,64}$`)
	deniedCode     = regexp.MustCompile(`^(?:AccessDenied|Unauthorized|OptInRequired)`)
	credentialCode = regexp.MustCompile(`^(?:ExpiredToken|InvalidClientTokenId|UnrecognizedClient|AuthFailure|RequestExpired|MissingAuthenticationToken)|Signature`)
)

// IsBadCredentials reports whether an error code says that the credentials are expired or invalid.
func IsBadCredentials(code string) bool { return credentialCode.MatchString(code) }

// IsDenied reports whether an error code says that the caller lacks access.
func IsDenied(code string) bool { return deniedCode.MatchString(code) }

// IsThrottle reports whether AWS asked the caller to slow down.
func IsThrottle(err error) bool {
	return err != nil && (retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool() ||
		HTTPStatus(err) == http.StatusTooManyRequests)
}

// HTTPStatus returns the status of the reply that err is about, or 0 if there was none.
func HTTPStatus(err error) int {
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && reply.Response != nil && reply.Response.Response != nil {
		return reply.HTTPStatusCode()
	}
	return 0
}

// Explain describes the failure of an IAM action. Messages from AWS and from
// credential providers can quote secrets, so only a code is kept.
func Explain(err error, action string) *drift.Error {
	if own, ok := errors.AsType[*drift.Error](err); ok {
		return own
	}
	api, answered := errors.AsType[smithy.APIError](err)
	_, unsent := errors.AsType[*smithyhttp.RequestSendError](err)
	_, garbled := errors.AsType[*smithyhttp.ResponseError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return drift.Errorf(drift.ErrCanceled, "%s was cancelled", action)
	case errors.Is(err, context.DeadlineExceeded):
		return drift.Errorf(drift.ErrTimeout, "%s ran out of time", action)
	case !answered && (unsent || garbled), answered && !plainCode.MatchString(api.ErrorCode()):
		return drift.Errorf(drift.ErrNetwork, "%s got no usable answer", action)
	case !answered, IsBadCredentials(api.ErrorCode()):
		return drift.Errorf(drift.ErrCredentials, "%s failed: the AWS credentials are missing, invalid or expired", action)
	case IsDenied(api.ErrorCode()):
		return drift.Errorf(drift.ErrPermission, "access to %s is denied", action)
	case IsThrottle(err):
		return drift.Errorf(drift.ErrThrottled, "%s was throttled on every attempt", action)
	}
	return drift.Errorf(drift.ErrRead, "%s failed with %s", action, api.ErrorCode())
}
