package host

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
)

func TestProvidersThatHangAsTheyStartTakeTurns(t *testing.T) {
	group, err := proc.NewGroup("")
	if err != nil {
		t.Fatal(err)
	}
	defer group.Close()
	program := filepath.Join(group.Dir, "provider")
	if err := os.WriteFile(program, []byte("#!/bin/sh\n: >started$$\nexec /bin/sleep 60\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	var starts sync.WaitGroup
	defer starts.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	limits, began := NewLimits(nil, 1), time.Now()
	for range 2 {
		starts.Go(func() {
			if _, err := limits.start(ctx, plugin.Launch{Group: group, Executable: program, Dir: group.Dir, Env: map[string]string{}}); ctx.Err() == nil {
				t.Errorf("a start ended before it was cancelled: %v", err)
				cancel()
			}
		})
	}
	for started := []string(nil); len(started) < 2 && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		started, _ = filepath.Glob(filepath.Join(group.Dir, "started*"))
	}
	if waited := time.Since(began); waited < longestTurn || ctx.Err() != nil {
		t.Errorf("the second provider waited %v for its turn", waited)
	}
}
