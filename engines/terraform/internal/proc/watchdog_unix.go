//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// A watchdog leads the process group, which keeps the group's id from being
// reused. It waits for the end of a pipe that only this process holds.
type watchdog struct{ cmd *exec.Cmd }

// SIGHUP stops Terraform from writing while the folder is removed, and spares the shell.
const watchdogScript = `trap '' HUP INT TERM; read -r _; kill -s HUP 0; rm -rf -- "$@"; kill -s KILL 0`

func (w *watchdog) start(dir, sockets string) error {
	w.cmd = exec.Command("/bin/sh", "-c", watchdogScript, "driftscan-watchdog", dir, sockets)
	w.cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := w.cmd.StdinPipe(); err != nil { // cmd keeps it open until Wait
		return err
	}
	return w.cmd.Start()
}

func (w *watchdog) adopt(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: w.cmd.Process.Pid}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
}

func (w *watchdog) killAll() {
	_ = syscall.Kill(-w.cmd.Process.Pid, syscall.SIGKILL) // fails only if all are gone
	_ = w.cmd.Wait()                                      // reports the kill
}
