package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// watchMemory samples the resident memory of a process and its descendants. The
// result stops it and returns the peak, which is 0 without Linux's /proc. The
// pages of a program's file are shared, and count once.
func watchMemory(pid int) (peak func() int64) {
	done, result := make(chan struct{}), make(chan int64)
	go func() {
		var most int64
		for tick := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-tick:
				mapped := map[string]int64{}
				pages := private(fmt.Sprint(pid), mapped)
				for _, shared := range mapped {
					pages += shared
				}
				most = max(most, pages*int64(os.Getpagesize()))
			case <-done:
				result <- most
				return
			}
		}
	}()
	return func() int64 {
		close(done)
		return <-result
	}
}

// private returns the pages that a process and its descendants have to themselves,
// and notes in mapped the most file pages of each program. A process that has just
// ended has none.
func private(pid string, mapped map[string]int64) int64 {
	var size, resident, shared int64
	statm, _ := os.ReadFile(filepath.Join("/proc", pid, "statm"))
	_, _ = fmt.Sscan(string(statm), &size, &resident, &shared)
	program, _ := os.Readlink(filepath.Join("/proc", pid, "exe"))
	mapped[program] = max(mapped[program], shared)
	total := resident - shared
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task", "*", "children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += private(child, mapped)
		}
	}
	return total
}
