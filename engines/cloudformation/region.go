package cloudformation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/driftscan/driftscan/drift"
)

const (
	maxAttempts = 10
	// An endpoint that does not answer at all is given up sooner.
	maxConnectAttempts = 4
	// The SDK sets no limit of its own on the wait for a reply.
	defaultReplyTimeout = time.Minute
)

// A region is the way to CloudFormation in one account and region, which is
// also the scope of AWS's rate limit.
type region struct {
	name        string
	api         *cfn.Client
	pace        *pacer
	credentials *credentials
}

func (e *Engine) region(name string) *region {
	e.mu.Lock()
	defer e.mu.Unlock()
	if r := e.regions[name]; r != nil {
		return r
	}
	r := &region{name: name, pace: newPacer(e.opts.RequestsPerSecond), credentials: e.credentials}
	r.api = cfn.NewFromConfig(e.cfg, func(o *cfn.Options) {
		o.Region, o.Credentials, o.Retryer = name, r.credentials, newRetryer(&e.opts)
		if o.ClientLogMode == 0 {
			o.Logger = logging.Nop{} // by default the SDK warns on stderr of faults that it then retries
		}
		o.APIOptions = append(slices.Clip(o.APIOptions), func(stack *middleware.Stack) error {
			// Inside the retry loop, so that they apply to every attempt.
			return errors.Join(
				stack.Finalize.Insert(r.pace, "Signing", middleware.Before),
				stack.Finalize.Add(replyTimeout(e.replyTimeout), middleware.After))
		})
	})
	e.regions[name] = r
	return r
}

func newRetryer(opts *Options) aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = maxAttempts
		// The default token bucket would fail calls on the client once a large
		// scan had been throttled a hundred times.
		o.RateLimiter = ratelimit.None
		o.Retryables = append(o.Retryables, retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
			if isThrottle(err) || errors.Is(err, io.ErrUnexpectedEOF) { // the second is a reply cut short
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

// credentials remembers what a provider handed out, in order to scrub it.
type credentials struct {
	source aws.CredentialsProvider

	mu   sync.Mutex
	seen []string
}

func (c *credentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	if c.source == nil {
		return aws.Credentials{}, &credentialsError{}
	}
	got, err := c.source.Retrieve(ctx)
	if err != nil {
		failure := &credentialsError{}
		if refusal, ok := errors.AsType[smithy.APIError](err); ok {
			failure.code = refusal.ErrorCode()
		}
		return aws.Credentials{}, failure
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, part := range []string{got.AccessKeyID, got.SecretAccessKey, got.SessionToken} {
		if !slices.Contains(c.seen, part) {
			c.seen = append(c.seen, part)
		}
	}
	return got, nil
}

func (c *credentials) secrets() *drift.Secrets {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &drift.Secrets{}
	s.Add(c.seen...)
	return s
}

// A credentialsError stands in for a provider's error, which can quote the
// output of a credential process, and which the retryer would try again.
type credentialsError struct{ code string }

func (e *credentialsError) Error() string {
	if e.code != "" {
		return "AWS credentials could not be obtained (" + e.code + ")"
	}
	return "no usable AWS credentials were found: they are missing, or their session has expired"
}
