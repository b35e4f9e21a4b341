//go:build linux

package soak

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"
)

// settles gives what has been told to end some time to do so.
func settles(check func() error) error {
	for deadline := time.Now().Add(15 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// startedBy reports whether a process lingers in the session that a scan leads.
// A zombie counts only if it is the scan's to reap.
func startedBy(scan, pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // it may have just ended
	var state string
	var parent, group, session int
	_, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group, &session)
	return err == nil && session == scan && pid != scan && (state != "Z" || parent == scan)
}

// leftovers names the processes and temporary files that remain of a scan.
func leftovers(scan int, tempDir string) error {
	processes, err := os.ReadDir("/proc")
	for _, entry := range processes {
		if pid, _ := strconv.Atoi(entry.Name()); pid > 0 && startedBy(scan, pid) {
			name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
			err = errors.Join(err, fmt.Errorf("leftover process %d: %s", pid, name))
		}
	}
	files, listErr := os.ReadDir(tempDir)
	for _, file := range files {
		err = errors.Join(err, fmt.Errorf("leftover file %s", file.Name()))
	}
	return errors.Join(err, listErr)
}

// filesIn returns the text of each file below dir by its path, unpacked if need be.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if packed, notPacked := gzip.NewReader(bytes.NewReader(data)); notPacked == nil {
			if data, err = io.ReadAll(packed); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		files[path] = string(data)
		return err
	}))
	return files
}

// halfWritten matches the names that files have until they are complete.
var halfWritten = regexp.MustCompile(`\.(partial|tmp)$|/staging/|/\.[^/]*\d$`)

// A canary is "canary-", then "never" if nothing may show it or "withheld" if
// ShowValues may, then where it was planted. Y2FuYXJ5 is its start in base64.
var (
	anyCanary   = regexp.MustCompile(`(?i)canary\W{1,4}(?:never|withheld)|Y2FuYXJ5`)
	neverCanary = regexp.MustCompile(`(?i)canary\W{1,4}never|Y2FuYXJ5LW5l`)
)

func searchFor(t *testing.T, canary *regexp.Regexp, places map[string]string) {
	t.Helper()
	for place, text := range places {
		if at := canary.FindStringIndex(place + text); at != nil {
			text = place + text
			t.Errorf("a secret is in %s: %q", place, text[max(0, at[0]-150):min(len(text), at[1]+50)])
		}
	}
}

// checkFiles holds the files below dir to be whole, and free of canaries.
func checkFiles(t *testing.T, dir string, canary *regexp.Regexp) map[string]string {
	t.Helper()
	files := filesIn(t, dir)
	searchFor(t, canary, files)
	for path := range files {
		if halfWritten.MatchString(path) {
			t.Errorf("leftover file %s", path)
		}
	}
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
