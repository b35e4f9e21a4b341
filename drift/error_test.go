package drift_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

func TestErrorsIs(t *testing.T) {
	tests := []struct {
		name        string
		err, target error
		want        bool
	}{
		{"its kind", denied(), drift.ErrPermission, true},
		{"another kind", denied(), drift.ErrCredentials, false},
		{"wrapped", fmt.Errorf("prod: %w", denied()), drift.ErrPermission, true},
		{"joined", errors.Join(io.EOF, denied()), drift.ErrPermission, true},
		{"its cause", drift.Errorf(drift.ErrRead, "reading: %w", io.EOF), io.EOF, true},
		{"one of two causes", drift.Errorf(drift.ErrRead, "%w, %w", fs.ErrClosed, io.EOF), io.EOF, true},
		{"a context's error", drift.AsError(context.Canceled), context.Canceled, true},
		{"a result that did not fail", drift.Result{}.Error, drift.ErrPermission, false},
	}
	for _, tt := range tests {
		equal(t, tt.name, errors.Is(tt.err, tt.target), tt.want)
	}
}

func TestErrorsAs(t *testing.T) {
	cause := &fs.PathError{Op: "open", Path: "state", Err: fs.ErrNotExist}
	inner := drift.Errorf(drift.ErrNoState, "prod: %w", cause)
	err := fmt.Errorf("scan: %w", inner)
	if got, _ := errors.AsType[*drift.Error](err); got != inner {
		t.Errorf("as *drift.Error: got %v", got)
	}
	if got, _ := errors.AsType[*fs.PathError](err); got != cause {
		t.Errorf("as its cause: got %v", got)
	}
}

func TestAsError(t *testing.T) {
	tests := []struct {
		err     error
		kind    drift.ErrorKind
		message string
	}{
		{fmt.Errorf("prod: %w", denied()), drift.ErrPermission, "access denied"},
		{fmt.Errorf("prod: %w", drift.ErrBusy), drift.ErrBusy, "prod: busy"},
		{fmt.Errorf("plan: %w", context.Canceled), drift.ErrCanceled, "the scan was cancelled"},
		{context.DeadlineExceeded, drift.ErrTimeout, "the time limit passed before the scan finished"},
		{io.EOF, drift.ErrInternal, "EOF"},
	}
	for _, tt := range tests {
		got := drift.AsError(tt.err)
		equal(t, "kind", got.Kind, tt.kind)
		equal(t, "message", got.Error(), tt.message)
	}
	if got := drift.AsError(nil); got != nil {
		t.Errorf("AsError(nil) = %v", got)
	}
}

func TestErrorNeverPrintsItsCause(t *testing.T) {
	err := &drift.Error{Kind: drift.ErrRead, Message: "the read failed", Cause: errors.New(secret)}
	noLeak(t, err, secret)
	noLeak(t, part("t", err), secret)
}
