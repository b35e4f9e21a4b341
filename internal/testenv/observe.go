package testenv

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// HashTree describes all that is below dir, one line for each entry: its name,
// its mode and the hash of its contents or its link's target. Equal trees give
// equal strings, and a diff of two names the files that differ.
func HashTree(t testing.TB, dir string) string {
	t.Helper()
	var out strings.Builder
	tree := os.DirFS(dir)
	must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content string
		switch {
		case info.Mode()&fs.ModeSymlink != 0:
			content, err = fs.ReadLink(tree, name)
		case info.Mode().IsRegular():
			var data []byte
			data, err = fs.ReadFile(tree, name)
			content = fmt.Sprintf("%x", sha256.Sum256(data))
		}
		fmt.Fprintf(&out, "%q %v %q\n", name, info.Mode(), content)
		return err
	}))
	return out.String()
}

// Alive reports whether a process is running. A zombie is not: in a container
// there may be nobody to reap it.
func Alive(t testing.TB, pid int) bool {
	t.Helper()
	var state []byte
	if runtime.GOOS == "linux" { // A small image has no ps.
		stat, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "stat"))
		state = stat[bytes.LastIndexByte(stat, ')')+1:]
	} else {
		var err error
		state, err = exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		if _, noSuchProcess := errors.AsType[*exec.ExitError](err); !noSuchProcess {
			must(t, err)
		}
	}
	state = bytes.TrimSpace(state)
	return len(state) > 0 && state[0] != 'Z' && state[0] != 'X'
}

// AwaitExit waits until a process is no longer alive.
func AwaitExit(t testing.TB, pid int) {
	t.Helper()
	Eventually(t, fmt.Sprintf("process %d to end", pid), func() bool { return !Alive(t, pid) })
}

// Eventually waits until done returns true. Its limit is only there to turn a
// hang into a failure that says what was awaited.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
