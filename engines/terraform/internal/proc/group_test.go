//go:build unix

package proc_test

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestCloseEndsWhatIgnoresAnInterrupt(t *testing.T) {
	group, err := proc.NewGroup(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	output, err := group.Command(t.Context(), "/bin/sh", "-c", `trap '' HUP INT TERM; sleep 120 >"$0/file" 2>&1 & printf $!`, group.Dir).Output()
	pid, numberErr := strconv.Atoi(string(output))
	if err := errors.Join(err, numberErr, group.Close()); err != nil {
		t.Fatal(err)
	}
	testenv.AwaitExit(t, pid)
	if _, err := os.Stat(group.Dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is still there: %v", err)
	}
}
