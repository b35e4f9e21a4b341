package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// watchMemory samples the resident memory of a process and its descendants. The
// result stops it and returns the peak, which is 0 without Linux's /proc. Pages
// that several processes share are counted for each.
func watchMemory(pid int) (peak func() int64) {
	done, result := make(chan struct{}), make(chan int64)
	go func() {
		var most int64
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-tick:
				most = max(most, resident(fmt.Sprint(pid)))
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

// resident counts nothing for a process that has just ended.
func resident(pid string) int64 {
	var size, pages int64
	statm, _ := os.ReadFile(filepath.Join("/proc", pid, "statm"))
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	total := pages * int64(os.Getpagesize())
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task", "*", "children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += resident(child)
		}
	}
	return total
}
