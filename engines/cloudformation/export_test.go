package cloudformation

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
)

// KeepEndpoint is what the engine does to the STS client of a profile.
func (e *Engine) KeepEndpoint(role *stscreds.AssumeRoleOptions) { e.keepEndpoint(role) }

// SetReplyTimeout must be called before the engine is used.
func (e *Engine) SetReplyTimeout(d time.Duration) { e.replyTimeout = d }

// Rate returns the calls a second that the engine now allows itself in a region.
func (e *Engine) Rate(region string) float64 { return e.region(e.base, region).pace.Rate() }

// Pacers returns the number of places for which the engine keeps a rate.
func (e *Engine) Pacers() int { return len(e.pacers) }
