package cloudformation

import (
	"sync"
	"sync/atomic"
)

// A group is a WaitGroup whose Wait repeats the panic of one of its goroutines.
// The Scanner can recover only on the goroutine that it started.
type group struct {
	running  sync.WaitGroup
	once     sync.Once
	panicked any
}

func (g *group) Go(f func()) {
	g.running.Go(func() {
		defer func() {
			if p := recover(); p != nil {
				g.once.Do(func() { g.panicked = p })
			}
		}()
		f()
	})
}

func (g *group) Wait() {
	if g.running.Wait(); g.panicked != nil {
		panic(g.panicked)
	}
}

// inParallel returns f of each item, in order, with at most limit calls running.
func inParallel[In, Out any](limit int, items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	var taken atomic.Int64
	var workers group
	for range min(limit, len(items)) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(items)); i = taken.Add(1) - 1 {
				results[i] = f(items[i])
			}
		})
	}
	workers.Wait()
	return results
}
