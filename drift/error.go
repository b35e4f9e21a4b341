package drift

import (
	"context"
	"errors"
	"fmt"
)

// ErrorKind classifies a failure. A kind is itself an error, so that
// errors.Is(err, drift.ErrCredentials) works.
type ErrorKind string

// The kinds of failure.
const (
	ErrCredentials   ErrorKind = "credentials"   // missing, wrong or expired
	ErrPermission    ErrorKind = "permission"    // the identity may not read something
	ErrThrottled     ErrorKind = "throttled"     // the cloud asked us to slow down
	ErrNetwork       ErrorKind = "network"       // a connection, gateway or download failed
	ErrConfiguration ErrorKind = "configuration" // the code or the options are wrong
	ErrNoState       ErrorKind = "no_state"      // there is no state, or it manages nothing
	ErrNotFound      ErrorKind = "not_found"     // no such workspace or stack; nothing to scan
	ErrUnsupported   ErrorKind = "unsupported"   // the engine cannot scan this target safely
	ErrBusy          ErrorKind = "busy"          // a deployment or another detection is running
	ErrRead          ErrorKind = "read"          // resources could not be read, for another cause
	ErrTimeout       ErrorKind = "timeout"       // a time limit passed
	ErrCanceled      ErrorKind = "canceled"      // the caller stopped the scan
	ErrInternal      ErrorKind = "internal"      // a crash, or a fault of no known kind
)

func (k ErrorKind) Error() string { return string(k) }

// An Error says what failed and what to do about it.
type Error struct {
	Kind ErrorKind `json:"kind"`
	// Message and Hint go into reports, so they must hold no secret.
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Transient asks the Scanner to try again. Leave it false for a failure
	// that a lower layer, such as an SDK, has already retried.
	Transient bool `json:"-"`
	// Scope names what Engine.Targets could not list, such as a region or a
	// folder. It becomes the id of the failed target in the report.
	Scope string `json:"-"`
	// Cause is for errors.Is and errors.As. It is never printed.
	Cause error `json:"-"`
}

// Errorf returns an Error with a formatted message. As in fmt.Errorf, the verb
// %w names a cause.
func Errorf(kind ErrorKind, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	e := &Error{Kind: kind, Message: err.Error(), Cause: errors.Unwrap(err)}
	if several, ok := err.(multiError); ok {
		e.Cause = errors.Join(several.Unwrap()...)
	}
	return e
}

// WithHint sets the hint and returns e.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

func (e *Error) Error() string { return e.Message }

// GoString keeps the cause, which may quote a secret, out of %#v.
func (e *Error) GoString() string {
	return fmt.Sprintf("&drift.Error{Kind:%q, Message:%q, Hint:%q}", e.Kind, e.Message, e.Hint)
}

// Format prints the message under any verb, so that none reaches the cause.
func (e *Error) Format(f fmt.State, verb rune) {
	text := e.Message
	if verb == 'v' && f.Flag('#') {
		text, verb = e.GoString(), 's'
	}
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), text)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.Cause
}

// Is reports whether target is the error's kind. A nil *Error has none, so
// errors.Is(result.Error, kind) is safe on a result that did not fail.
func (e *Error) Is(target error) bool { return e != nil && target == e.Kind }

// AsError returns the *Error in err's tree, or else makes one: of the kind
// that err wraps, ErrCanceled or ErrTimeout for a context's error, and
// otherwise ErrInternal. It returns nil for nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	e := &Error{Kind: ErrInternal, Message: err.Error(), Cause: err}
	switch {
	case errors.As(err, &e.Kind):
	case errors.Is(err, context.DeadlineExceeded):
		e.Kind, e.Message = ErrTimeout, "the time limit passed before the scan finished"
	case errors.Is(err, context.Canceled):
		e.Kind, e.Message = ErrCanceled, "the scan was cancelled"
	}
	return e
}

type multiError interface{ Unwrap() []error }

// splitErrors undoes errors.Join, also below a wrapper. A message with several
// %w and no *Error in it is one failure, not a list.
func splitErrors(err error) []*Error {
	_, holdsError := errors.AsType[*Error](err)
	switch err := err.(type) { //nolint:errorlint // this walks the tree itself
	case *Error:
	case multiError:
		if parts := err.Unwrap(); holdsError || isJoin(err.(error), parts) {
			var all []*Error
			for _, part := range parts {
				all = append(all, splitErrors(part)...)
			}
			return all
		}
	case interface{ Unwrap() error }:
		if holdsError {
			return splitErrors(err.Unwrap())
		}
	}
	if e := AsError(err); e != nil {
		return []*Error{e}
	}
	return nil
}

func isJoin(err error, parts []error) bool {
	joined := errors.Join(parts...)
	return joined != nil && joined.Error() == err.Error()
}
