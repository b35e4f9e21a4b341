package github

import (
	"context"
	"errors"
	"slices"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/notify/internal/transmit"
)

// GitHub's limits.
const (
	maxTitle      = 256
	maxBody       = 65536
	writesPerHour = 500
)

// A budget holds the times of the last hour's writes. The pacer's lock guards it.
type budget []time.Time

func (b *budget) take() bool {
	*b = slices.DeleteFunc(*b, func(at time.Time) bool { return time.Since(at) > time.Hour })
	if len(*b) >= writesPerHour {
		return false
	}
	*b = append(*b, time.Now())
	return true
}

// write makes a request that changes something. One that is not repeatable is
// tried again only after a rate limit: after a lost reply it may have worked.
func (s *Sink) write(ctx context.Context, repeatable bool, request func() (*gh.Response, error)) error {
	return s.pacer.Do(ctx, s.interval, func() *transmit.Failure {
		if !s.budget.take() {
			return &transmit.Failure{Kind: drift.ErrThrottled, Message: "GitHub allows no more writes in this hour"}
		}
		f := failureOf(request())
		if f != nil && !repeatable && f.Kind != drift.ErrThrottled {
			f.Again = false
		}
		return f
	})
}

func failureOf(resp *gh.Response, err error) *transmit.Failure {
	switch {
	case err == nil:
		return nil
	case resp == nil || resp.Response == nil:
		return transmit.Unanswered(err)
	case resp.StatusCode/100 == 2:
		return &transmit.Failure{Kind: drift.ErrNetwork, Message: "the reply is not one of GitHub's API", Again: true}
	}
	f := transmit.Refused(resp.Response)
	if primary, ok := errors.AsType[*gh.RateLimitError](err); ok {
		f.Kind, f.After = drift.ErrThrottled, max(f.After, time.Until(primary.Rate.Reset.Time))
	} else if _, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		f.Kind = drift.ErrThrottled
	}
	if f.Kind == drift.ErrThrottled {
		f.Again, f.Message = true, f.Message+" (a rate limit)"
		if f.After <= 0 {
			f.After = time.Minute // GitHub's advice when it names no time
		}
	}
	return f
}
