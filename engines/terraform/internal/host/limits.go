package host

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
	"github.com/driftscan/driftscan/internal/pace"
)

// longestTurn keeps a provider that hangs as it starts from holding up the others.
const longestTurn = time.Second

// Limits are shared by the hosts of all roots.
type Limits struct {
	// Reads paces the reads.
	Reads  *pace.Pacer
	starts *semaphore.Weighted
}

// NewLimits returns limits that pace the reads, and let so many providers start at once.
//
// A start needs a processor and a read needs the cloud. Roots that all start
// together also all read together, and leave the processors idle meanwhile.
func NewLimits(reads *pace.Pacer, starts int) *Limits {
	return &Limits{Reads: reads, starts: semaphore.NewWeighted(int64(starts))}
}

// start starts a provider in its turn.
func (l *Limits) start(ctx context.Context, launch plugin.Launch) (*plugin.Process, error) {
	if err := l.starts.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	endTurn := sync.OnceFunc(func() { l.starts.Release(1) })
	defer endTurn()
	defer time.AfterFunc(longestTurn, endTurn).Stop()
	return plugin.Start(ctx, launch)
}
