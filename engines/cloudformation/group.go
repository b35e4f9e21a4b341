package cloudformation

import "sync"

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
