package cloudformation

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"

	"github.com/driftscan/driftscan/drift"
)

// maxRemembered is enough for the last ten sessions. Older ones have long expired.
const maxRemembered = 30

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
	c.seen = c.seen[max(0, len(c.seen)-maxRemembered):]
	return got, nil
}

func (*credentials) ID() string { return "driftscan.Refresh" }

// HandleInitialize is SDK middleware. It repeats a call once, with a new session,
// if AWS holds the cached one to have expired: the two clocks need not agree.
func (c *credentials) HandleInitialize(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleInitialize(ctx, in)
	if cache, ok := c.source.(*aws.CredentialsCache); ok && hasCode(err, "ExpiredToken", "ExpiredTokenException") {
		if held, _ := cache.Retrieve(ctx); held.CanExpire {
			cache.Invalidate()
			return next.HandleInitialize(ctx, in)
		}
	}
	return out, metadata, err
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
