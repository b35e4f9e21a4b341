//go:build unix

package proc_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestCloseEndsWhatIgnoresAnInterrupt(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("x", 100))
	if err := os.Mkdir(long, 0o700); err != nil {
		t.Fatal(err)
	}
	group, err := proc.NewGroup(long)
	if err != nil {
		t.Fatal(err)
	}
	output, err := group.Command(t.Context(), "/bin/sh", "-c", `trap '' HUP INT TERM; sleep 120 >"$0/file" 2>&1 & printf $!`, group.Dir).Output()
	pid, numberErr := strconv.Atoi(string(output))
	if err := errors.Join(err, numberErr, group.Close()); err != nil {
		t.Fatal(err)
	}
	testenv.AwaitExit(t, pid)
	for _, dir := range []string{group.Dir, group.Sockets} {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is still there: %v", dir, err)
		}
	}
}
