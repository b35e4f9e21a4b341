// Package awsfailure turns the AWS SDK's errors into ones that are fit for a report.
package awsfailure

import (
	"context"
	"errors"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/driftscan/driftscan/drift"
)

var (
	plainCode      = regexp.MustCompile(`^[A-Za-z.]{1,64}$`)
	deniedCode     = regexp.MustCompile(`^(?:AccessDenied|Unauthorized|OptInRequired)`)
	credentialCode = regexp.MustCompile(`^(?:ExpiredToken|InvalidClientTokenId|UnrecognizedClient|AuthFailure)|Signature`)
)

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
	case !answered, credentialCode.MatchString(api.ErrorCode()):
		return drift.Errorf(drift.ErrCredentials, "%s failed: the AWS credentials are missing, invalid or expired", action)
	case deniedCode.MatchString(api.ErrorCode()):
		return drift.Errorf(drift.ErrPermission, "access to %s is denied", action)
	case retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool():
		return drift.Errorf(drift.ErrThrottled, "%s was throttled on every attempt", action)
	}
	return drift.Errorf(drift.ErrRead, "%s failed with %s", action, api.ErrorCode())
}
