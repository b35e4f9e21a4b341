package cloudformation

import "time"

// SetReplyTimeout must be called before the engine is used.
func (e *Engine) SetReplyTimeout(d time.Duration) { e.replyTimeout = d }

// Rate returns the calls a second that the engine now allows itself in a region.
func (e *Engine) Rate(region string) float64 { return float64(e.region(region).pace.limiter.Limit()) }
