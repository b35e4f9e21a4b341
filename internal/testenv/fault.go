package testenv

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Names that a fault can have in place of an object's.
const (
	// Everything is every object that has no fault of its own.
	Everything = "*"
	// Configure is the configuring of the provider.
	Configure = "@configure"
)

type fault struct {
	Mode    string `json:"mode"`
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
	Path    string `json:"path"`
	Times   int    `json:"times"`
}

// Fail makes every read of an object fail.
func (c *Cloud) Fail(name, summary, detail string) { c.FailTimes(name, 0, summary, detail) }

// FailTimes makes the next n reads of an object fail.
func (c *Cloud) FailTimes(name string, n int, summary, detail string) {
	c.setFault(name, fault{Mode: "fail", Summary: summary, Detail: detail, Times: n})
}

// Warn makes reads of an object warn and keep the old values.
func (c *Cloud) Warn(name, summary, detail string) {
	c.setFault(name, fault{Mode: "warn", Summary: summary, Detail: detail})
}

// Crash makes the provider's process panic when it reads an object.
func (c *Cloud) Crash(name string) { c.setFault(name, fault{Mode: "crash"}) }

// Hang makes reads of an object ignore cancellation and SIGINT and never return.
func (c *Cloud) Hang(name string) { c.setFault(name, fault{Mode: "hang"}) }

// Hold makes reads of an object wait until release is called or they are cancelled.
func (c *Cloud) Hold(name string) (release func()) {
	gate := filepath.Join(c.t.TempDir(), "open")
	c.setFault(name, fault{Mode: "wait", Path: gate})
	return func() { replaceFile(c.t, gate, nil) }
}

// Heal removes an object's fault.
func (c *Cloud) Heal(name string) {
	c.t.Helper()
	must(c.t, os.RemoveAll(c.path("faults", name)))
}

// AwaitRead waits until a read of an object has begun since the last ClearCalls.
func (c *Cloud) AwaitRead(name string) {
	c.t.Helper()
	Eventually(c.t, "a read of "+name, func() bool { return slices.Contains(c.Reads(), name) })
}

// AwaitHang waits until a read of an object hangs, and returns the provider's pid.
func (c *Cloud) AwaitHang(name string) int {
	c.t.Helper()
	var pid int
	Eventually(c.t, "a hanging read of "+name, func() bool {
		data, err := os.ReadFile(c.path("hung", name))
		if err == nil {
			pid, err = strconv.Atoi(string(data))
		}
		return err == nil
	})
	return pid
}

func (c *Cloud) setFault(name string, f fault) {
	c.t.Helper()
	c.Heal(name)
	must(c.t, os.RemoveAll(c.path("hung", name)))
	data, err := json.Marshal(f)
	must(c.t, err)
	replaceFile(c.t, filepath.Join(c.path("faults", name), "fault.json"), data)
}
