package cloudformation

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsname"
)

// Config returns the AWS configuration with which the engine reaches an account
// and region, for calls to other services there. Its credentials refresh.
//
// An account that the engine does not scan is an error. That may be the case for
// an instance of a StackSet.
func (e *Engine) Config(ctx context.Context, account, region string) (aws.Config, error) {
	if err := cmp.Or(e.opts.validate(), checkRegion(region)); err != nil {
		return aws.Config{}, err
	}
	a, err := e.account(ctx, account)
	if err != nil {
		return aws.Config{}, err
	}
	cfg := a.cfg.Copy()
	cfg.Region = region
	if a.id == "" && !e.estate.Load().hasTargetIn(account) {
		if id, err := e.identify(ctx, e.newAccount("", cfg)); err != nil || id != account {
			return aws.Config{}, cmp.Or(err, errOtherAccount(account))
		}
	}
	return cfg, nil
}

// account returns the way into an account as the last discovery found it.
func (e *Engine) account(ctx context.Context, id string) (*account, *drift.Error) {
	known := e.estate.Load()
	if known.entries == nil {
		before := known
		known = &estate{entries: e.enter(ctx)}
		if !slices.ContainsFunc(known.entries, func(en entry) bool { return en.err != nil }) {
			e.estate.CompareAndSwap(before, known)
		}
	}
	for _, en := range known.entries {
		if en.err == nil && cmp.Or(en.id, id) == id {
			return en.account, nil
		}
	}
	for _, en := range known.entries {
		if en.err != nil && (en.err.Scope == id || !awsname.IsAccount(en.err.Scope)) {
			failure := *en.err
			return nil, &failure
		}
	}
	return nil, errOtherAccount(id)
}

func errOtherAccount(id string) *drift.Error {
	return failf(drift.ErrConfiguration, "the account %q is not among those that are scanned", id).
		WithHint("Add a profile or a role for it.")
}
