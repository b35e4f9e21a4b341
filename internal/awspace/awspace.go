// Package awspace has a Pacer space out the calls of an AWS client.
package awspace

import (
	"cmp"
	"context"

	"github.com/aws/smithy-go/middleware"

	"github.com/driftscan/driftscan/internal/awsfailure"
	"github.com/driftscan/driftscan/internal/pace"
)

// Middleware holds back each attempt until its turn, and tells p whether AWS throttled it.
func Middleware(p *pace.Pacer) middleware.FinalizeMiddleware {
	return middleware.FinalizeMiddlewareFunc("driftscan.Pace", func(
		ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (out middleware.FinalizeOutput, metadata middleware.Metadata, err error) {
		ended := p.Do(ctx, func() bool {
			out, metadata, err = next.HandleFinalize(ctx, in)
			return awsfailure.IsThrottle(err)
		})
		return out, metadata, cmp.Or(ended, err)
	})
}
