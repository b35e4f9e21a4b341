//go:build linux

package soak

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/shellquote"
	"github.com/driftscan/driftscan/internal/testenv"
)

// A fault is set up before a scan, and tells the truth what it may cost.
type fault struct {
	name   string
	inject func(*world)
}

// The first addable faults need no timing, and so can go with any other.
const addable = 4

var faults = []fault{
	{"crash", crash}, {"throttling", throttle}, {"expiry", expire}, {"cut", cut},
	{"hang", hang}, {"kill", killTerraform}, {"disk", fillDisk}, {"apply", apply}, {"cancel", cancelScan},
}

const forever = math.MaxInt64

// spoilRead picks an object of the victim whose reads will never succeed.
func (w *world) spoilRead() (object string) {
	thing := pick(w, "parent", "child", "alone")
	w.truth.of(w.victim, "fake_thing."+thing).cannotBeRead()
	if thing == "parent" {
		w.truth.of(w.victim, "fake_thing.child").mayBeMissed()
	}
	return w.victim + "-" + thing
}

func crash(w *world) {
	w.checkout.Cloud.Crash(w.spoilRead())
	w.truth.of(w.victim).mayBeMissed()
}

func hang(w *world) {
	w.checkout.Cloud.Hang(w.spoilRead())
	w.job.TargetTimeout = 4 * time.Second
	w.truth.mayBeMissed() // on a busy machine, any target can run out of time
}

// throttle also throttles briefly, which must cost nothing.
func throttle(w *world) {
	const summary, detail = "Throttling: Rate exceeded for canary-never-variable", "The request was canary-never-detail."
	name, stack := w.randomStack()
	id := pick(w, queues[1:]...)
	read := cfntest.ReadFault{Style: pick(w, cfntest.UnknownRow, cfntest.UnknownRowFailed, cfntest.FailedJSON), Reason: "Rate exceeded canary-never-reason"}
	if w.oneIn(2) {
		w.checkout.Cloud.FailTimes(w.victim+"-resized", 1, summary, detail)
		w.aws.Fail(cfntest.Fault{Code: "Throttling", After: w.rand.IntN(15), Times: 1 + w.rand.IntN(5)})
		read.Times = 1
	} else {
		w.checkout.Cloud.Fail(w.spoilRead(), summary, detail)
		w.truth.of(stackPrefix+name, id).cannotBeRead()
	}
	stack.FailRead(id, read)
}

func expire(w *world) {
	const summary, detail = "ExpiredToken: canary-never-variable", "The token was canary-never-detail."
	switch {
	case w.victim == remoteRoot && w.oneIn(2):
		w.toBackend.outage.Store(&outage{w.rand.Int64N(5), forever, refuse(http.StatusUnauthorized)})
		w.truth.of(w.victim).mayBeMissed()
	case w.oneIn(3):
		w.checkout.Cloud.Fail(testenv.Configure, summary, detail)
		w.truth.of(localRoot).cannotBeRead()
		w.truth.of(remoteRoot).cannotBeRead()
	default:
		pick(w, w.checkout.Cloud.Fail, w.checkout.Cloud.Warn)(w.spoilRead(), summary, detail)
	}
	w.aws.Fail(cfntest.Fault{Code: "ExpiredToken", Message: "canary-never-message", After: w.rand.IntN(25)})
	w.truth.ofStacks().mayBeMissed()
}

// cut also cuts only a call or two to AWS, which must cost nothing.
func cut(w *world) {
	times := pick[int64](w, 1, 2, 12, forever)
	w.toAWS.outage.Store(&outage{w.rand.Int64N(25), times, pick[spoiler](w, cutRequest, cutReply)})
	if times > 2 {
		w.truth.ofStacks().mayBeMissed()
	}
	if w.victim == remoteRoot {
		w.toBackend.outage.Store(&outage{w.rand.Int64N(5), times, pick[spoiler](w, cutRequest, cutReply)})
		w.truth.of(w.victim).mayBeMissed()
	} else {
		w.checkout.Cloud.Fail(w.spoilRead(), "read: connection reset by peer", "It sent canary-never-detail.")
	}
}

// killTerraform signals one of the victim's commands soon after its start, or a plan in mid-read.
func killTerraform(w *world) {
	dir, command := w.t.TempDir(), pick(w, "init", "plan", "plan", "plan", "show")
	pidFile := filepath.Join(dir, "pid")
	script := fmt.Sprintf("#!/bin/sh\n[ \"${PWD##*/} $1\" = '%s %s' ] && echo $$ >%s\nexec %s \"$@\"\n",
		w.victim, command, shellquote.Join(pidFile), shellquote.Join(w.job.Binary))
	w.job.Binary = filepath.Join(dir, filepath.Base(w.job.Binary))
	syscall.ForkLock.RLock() // a fork that held the file open would make it "busy"
	err := os.WriteFile(w.job.Binary, []byte(script), 0o700)
	syscall.ForkLock.RUnlock()
	must(w.t, err)

	isDue, release := func() bool { return true }, func() {}
	if command == "plan" && !w.oneIn(3) {
		isDue, release = w.hold()
	}
	signal, delay := pick(w, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM), time.Duration(w.rand.IntN(100))*time.Millisecond
	w.truth.of(w.victim).mayBeMissed()
	w.meanwhile = func(p *scan) {
		defer release()
		var pid int
		if p.reaches(func() bool {
			text, _ := os.ReadFile(pidFile)
			pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
			return pid > 0 && isDue()
		}) {
			if time.Sleep(delay); startedBy(p.Process.Pid, pid) {
				_ = syscall.Kill(pid, signal) // it may have just ended
			}
		}
	}
}

// fillDisk limits the size of files, so that the first to fail may be any from
// the smallest of an init to the HTML report.
func fillDisk(w *world) {
	w.diskFull = true
	if w.oneIn(5) {
		w.job.Outputs = append(w.job.Outputs, pick(w, "html", "jsonl")+"=/dev/full")
		return
	}
	w.job.MaxFileSize = new(pick[uint64](w, 0, 100, 400, 1000, 2000, 4000, 8000))
	w.truth.of(localRoot).mayBeMissed()
	w.truth.of(remoteRoot).mayBeMissed()
}

// apply updates a root and a stack while they are read. Neither update is drift.
func apply(w *world) {
	isHeld, release := w.hold()
	name, stack := w.randomStack()
	status := pick(w, "UPDATE_COMPLETE", "UPDATE_IN_PROGRESS")
	w.truth.of(w.victim).mayBeMissed()
	w.truth.of(stackPrefix + name).mayBeMissed()
	w.truth.of(w.victim, "fake_thing.resized")[0].applied = true
	w.job.Mode = drift.ModeRefresh // what the apply sets is not in the code
	root := w.checkout.Sub(w.victim)
	root.Init("-lockfile=readonly")
	calls := w.rand.Int64N(10)
	w.meanwhile = func(p *scan) {
		defer release()
		if p.reaches(func() bool { return w.toAWS.seen.Load() > calls }) {
			stack.SetStatus(status)
			stack.Deploy(queue("Resized", 6))
		}
		if p.reaches(isHeld) {
			w.checkUnchanged()
			root.Apply("-refresh=false", "-var=size=2")
			w.stored = w.snapshot()
		}
	}
}

// cancelScan interrupts the scan at any time, or interrupts or kills it in mid-read.
func cancelScan(w *world) {
	w.truth.mayBeMissed()
	signal, delay := os.Interrupt, time.Duration(w.rand.IntN(1000))*time.Millisecond
	isDue := func() bool { return w.toAWS.seen.Load() > 0 }
	if w.oneIn(2) {
		isDue, _ = w.hold()
		signal, delay = pick(w, os.Interrupt, os.Kill), 0
		w.truth.of(w.victim, "fake_thing.gate").cannotBeRead()
	}
	w.meanwhile = func(p *scan) {
		if p.reaches(isDue) {
			time.Sleep(delay)
			w.killed = p.Process.Signal(signal) == nil && signal == os.Kill
		}
	}
}
