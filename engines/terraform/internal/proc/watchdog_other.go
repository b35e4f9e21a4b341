//go:build !unix

package proc

import (
	"os/exec"
	"strconv"
)

// Without process groups, a cancelled command is killed with its descendants,
// and nothing cleans up after the death of this process.
type watchdog struct{}

func (*watchdog) start(_, _ string) error { return nil }

func (*watchdog) adopt(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}

func (*watchdog) killAll() {}
