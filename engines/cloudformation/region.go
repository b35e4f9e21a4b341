package cloudformation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/cenkalti/backoff/v5"

	"github.com/driftscan/driftscan/internal/awsfailure"
	"github.com/driftscan/driftscan/internal/awspace"
	"github.com/driftscan/driftscan/internal/pace"
)

const (
	maxAttempts = 10
	// An endpoint that does not answer at all is given up sooner.
	maxConnectAttempts = 4
	// The SDK sets no limit of its own on the wait for a reply.
	defaultReplyTimeout = time.Minute
)

// AWS publishes no rate limit for these calls, so a pacer looks for it.
const startRate, maxRate, startBurst = 10, 2000, 10

// A place is an account and a region, which is the scope of AWS's rate limit.
type place struct{ account, region string }

// A region is the way to CloudFormation in one place.
type region struct {
	place
	api         *cfn.Client
	pace        *pace.Pacer
	credentials *credentials
}

func (e *Engine) region(a *account, name string) *region {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := &region{place: place{a.id, name}, credentials: a.credentials}
	if e.pacers[r.place] == nil {
		e.pacers[r.place] = pace.New(cmp.Or(e.opts.RequestsPerSecond, startRate), cmp.Or(e.opts.RequestsPerSecond, maxRate), startBurst)
	}
	r.pace = e.pacers[r.place]
	r.api = cfn.NewFromConfig(e.clientConfig(a, name), func(o *cfn.Options) {
		o.APIOptions = append(slices.Clip(o.APIOptions), func(stack *middleware.Stack) error {
			// In every attempt, and before the credentials are taken, which could expire in the queue.
			return stack.Finalize.Insert(awspace.Middleware(r.pace), "GetIdentity", middleware.Before)
		})
	})
	return r
}

// clientConfig is for the engine's own calls, to whichever service.
func (e *Engine) clientConfig(a *account, region string) aws.Config {
	cfg := a.cfg
	cfg.Region, cfg.Retryer = region, func() aws.Retryer { return newRetryer(&e.opts) }
	if cfg.ClientLogMode == 0 {
		cfg.Logger = logging.Nop{} // by default the SDK warns on stderr of faults that it then retries
	}
	cfg.APIOptions = append(slices.Clip(cfg.APIOptions), func(stack *middleware.Stack) error {
		return errors.Join(
			stack.Initialize.Add(a.credentials, middleware.After),
			stack.Finalize.Add(replyTimeout(e.replyTimeout), middleware.After))
	})
	return cfg
}

// pause waits before a poll, and reports whether that is to be the last.
func (r *region) pause(patience context.Context, waits *backoff.ExponentialBackOff) (last bool) {
	// While calls queue, an early poll takes the turn of a call that is needed.
	return pace.Sleep(patience, max(waits.NextBackOff(), min(2*r.pace.Backlog(), waits.MaxInterval))) != nil
}

func newRetryer(opts *Options) aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = maxAttempts
		// The default token bucket would fail calls on the client once a large
		// scan had been throttled a hundred times.
		o.RateLimiter = ratelimit.None
		o.Retryables = append(o.Retryables, retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
			if awsfailure.IsThrottle(err) || errors.Is(err, io.ErrUnexpectedEOF) { // the second is a reply cut short
				return aws.TrueTernary
			}
			return aws.UnknownTernary
		}))
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, err error) (time.Duration, error) {
			if _, unanswered := errors.AsType[*smithyhttp.RequestSendError](err); unanswered && attempt >= maxConnectAttempts {
				return 0, err
			}
			longest := min(opts.PollInterval/16<<min(attempt, maxAttempts), opts.MaxPollInterval/4)
			return longest/2 + rand.N(longest/2+1), nil
		})
	})
}

// A replyTimeout is SDK middleware that turns a silent connection into a failed
// one, which the retryer tries again.
type replyTimeout time.Duration

func (replyTimeout) ID() string { return "driftscan.ReplyTimeout" }

func (t replyTimeout) HandleFinalize(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	attempt, cancel := context.WithTimeout(ctx, time.Duration(t))
	defer cancel()
	out, metadata, err := next.HandleFinalize(attempt, in)
	if err != nil && attempt.Err() != nil && ctx.Err() == nil {
		err = &smithyhttp.RequestSendError{Err: fmt.Errorf("no reply within %v", time.Duration(t))}
	}
	return out, metadata, err
}
