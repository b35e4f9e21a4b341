package host

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
)

// A pool holds the processes of one provider in one root. Calls that need no
// configuration share a spare. The first connection to be configured takes the
// spare for itself, and it ends with that connection.
type pool struct {
	ctx    context.Context
	cancel context.CancelFunc
	launch plugin.Launch
	limits *Limits
	// mustAsk is set if a process works only once it was asked for its schema.
	mustAsk bool
	running sync.WaitGroup

	mu    sync.Mutex
	spare *worker
}

// A connection is one instance of the provider in Terraform.
type connection struct {
	// validation is the latest request to validate the provider's configuration.
	validation atomic.Pointer[call]

	// These are guarded by the pool's mutex.
	own   *worker
	ended bool
}

// A worker is a process that may still be starting.
type worker struct {
	started chan struct{}
	process *plugin.Process
	err     error
	asked   sync.Once
	// borrowed counts the calls of other connections, while it is the spare.
	borrowed sync.WaitGroup
	stop     context.CancelFunc
}

func newPool(ctx context.Context, launch plugin.Launch, limits *Limits) *pool {
	// The providers must outlast a cancellation, for Terraform to stop them in order.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	return &pool{ctx: ctx, cancel: cancel, launch: launch, limits: limits}
}

// warm starts the spare ahead of its use, in turn with those of other roots.
func (p *pool) warm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ensureSpare(p.limits.start)
}

func (p *pool) ensureSpare(start func(context.Context, plugin.Launch) (*plugin.Process, error)) *worker {
	if p.spare != nil {
		return p.spare
	}
	ctx, stop := context.WithCancel(p.ctx)
	w := &worker{started: make(chan struct{}), stop: stop}
	p.spare = w
	p.running.Go(func() {
		w.process, w.err = start(ctx, p.launch)
		if w.err == nil {
			defer w.process.Close()
		}
		close(w.started)
		<-ctx.Done()
	})
	return w
}

// acquire returns the process for a connection's call. With own, it is the
// connection's alone from now on.
func (p *pool) acquire(ctx context.Context, c *connection, own bool) (_ *plugin.Process, release func(), _ error) {
	p.mu.Lock()
	if c.ended {
		p.mu.Unlock()
		return nil, nil, errors.New("the connection has ended")
	}
	w, release := c.own, func() {}
	if w == nil {
		if w = p.ensureSpare(plugin.Start); own {
			c.own, p.spare = w, nil
		} else {
			w.borrowed.Add(1)
			release = w.borrowed.Done
		}
	}
	p.mu.Unlock()

	if own {
		w.borrowed.Wait()
	}
	var err error
	select {
	case <-w.started:
		err = w.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	if p.mustAsk {
		// If this fails, so does the call that follows.
		w.asked.Do(func() { _, _ = w.process.Call(ctx, plugin.SchemaMethod(w.process.Protocol), nil) })
	}
	return w.process, release, nil
}

func (p *pool) isConfigured(c *connection) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return c.own != nil
}

// drop kills the process of a connection that has ended.
func (p *pool) drop(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.ended = true; c.own != nil {
		c.own.stop()
	}
}

// close kills every process and waits for them.
func (p *pool) close() {
	p.cancel()
	p.running.Wait()
}
