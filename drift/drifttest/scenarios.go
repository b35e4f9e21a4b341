package drifttest

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// The resources of every estate. No name contains another.
const (
	alpha   = "alpha"
	bravo   = "bravo"
	charlie = "charlie"
	foxtrot = "foxtrot"
)

const (
	changedValue = "changed-out-of-band"
	// The secret has no telling shape: only its place can keep it out.
	plantedSecret = "planted-canary-horse-staple"
	// stopLimit is the Scanner's patience with a cancelled engine.
	stopLimit = 30 * time.Second
)

type scenario struct {
	name  string
	check func(*checker)
}

var scenarios = []scenario{
	{"Clean", checkClean},
	{"Drift", checkDrift},
	{"FailedRead", checkFailedRead},
	{"Cancel", checkCancel},
	{"Secret", checkSecret},
}

// run reports the engine's faults to errorf, and the harness's to t.
func (s scenario) run(t *testing.T, harness Harness, errorf func(string, ...any)) {
	c := &checker{ctx: t.Context(), errorf: errorf, names: []string{alpha, bravo, charlie, foxtrot}}
	c.estate = harness(t, slices.Clone(c.names))
	c.engine = c.estate.Engine()
	if c.targets = c.list(); len(c.targets) > 0 {
		s.check(c)
	}
}

func checkClean(c *checker) {
	if again := c.list(); !reflect.DeepEqual(again, c.targets) {
		c.errorf("Targets is not stable: first %v, then %v", c.targets, again)
	}
	clean := c.detect(c.ctx, c.targets)
	c.wantSuccess(clean)
	for _, name := range c.names {
		c.want(clean, name, drift.InSync)
	}
	if report := clean.report(); report.Status() != drift.VerdictInSync {
		c.errorf("an untouched estate is %s, want IN_SYNC", report.Status())
	}

	unknown := c.detect(c.ctx, []drift.Target{{Engine: c.engine.Name(), ID: "drifttest-no-such-target"}})
	if counts := unknown.report().Counts(); unknown.err == nil || counts != (drift.Counts{NotChecked: counts.NotChecked}) {
		c.errorf("an unknown target gave %+v and the error %v, want an error and nothing checked", counts, unknown.err)
	}
}

func checkDrift(c *checker) {
	c.estate.Modify(alpha, changedValue)
	c.estate.Delete(bravo)
	first := c.detect(c.ctx, c.targets)
	c.wantSuccess(first)
	c.want(first, bravo, drift.Deleted)
	c.want(first, charlie, drift.InSync)
	c.want(first, foxtrot, drift.InSync)
	modified := c.want(first, alpha, drift.Modified)
	if !slices.ContainsFunc(modified.Differences, func(d drift.Difference) bool {
		raw, _ := d.Actual.Raw()
		return strings.Contains(fmt.Sprint(raw), changedValue)
	}) {
		c.errorf("no difference of %s has the live value %q: %v", alpha, changedValue, modified.Differences)
	}

	// A scan that wrote what it saw into the state would now find nothing.
	var later [2]outcome
	var group sync.WaitGroup
	for i := range later {
		group.Go(func() { later[i] = c.detect(c.ctx, c.targets) })
	}
	group.Wait()
	for _, o := range later {
		c.wantSuccess(o)
		if got, want := o.findings(), first.findings(); got != want {
			c.errorf("a second, concurrent scan found\n%s\nand the first\n%s", got, want)
		}
	}
}

func checkFailedRead(c *checker) {
	// Drift lies on both sides of the failure, whatever the order of reading.
	c.estate.Modify(alpha, changedValue)
	c.estate.Break(bravo)
	c.estate.Delete(charlie)
	o := c.detect(c.ctx, c.targets)
	if o.err == nil {
		c.errorf("a read failed, and Detect returned no error")
	}
	if broken := c.want(o, bravo, drift.NotChecked); !broken.Failed() {
		c.errorf("the read of %s failed, and its reason %q is not a failure", bravo, broken.Reason)
	}
	c.want(o, alpha, drift.Modified)
	c.want(o, charlie, drift.Deleted)
	c.want(o, foxtrot, drift.InSync, drift.NotChecked)
}

func checkCancel(c *checker) {
	await := c.estate.Hang(bravo)
	if await == nil {
		await = func() { time.Sleep(200 * time.Millisecond) }
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	// The second detection starts with a context that has already ended.
	for _, wait := range []func(){await, func() {}} {
		done := make(chan outcome, 1)
		go func() { done <- c.detect(ctx, c.targets) }()
		wait()
		cancel()
		select {
		case o := <-done:
			if o.err == nil {
				c.errorf("a cancelled Detect returned no error")
			}
			for _, r := range o.records(bravo) {
				if !r.Failed() {
					c.errorf("the read of %s never ended, and it is %s %s", bravo, r.Status, r.Reason)
				}
			}
		case <-time.After(stopLimit):
			c.errorf("Detect is still running %v after it was cancelled", stopLimit)
			return
		}
	}
}

func checkSecret(c *checker) {
	c.estate.PlantSecret(alpha, plantedSecret)
	direct := c.detect(c.ctx, c.targets)
	c.wantSuccess(direct)
	c.want(direct, alpha, drift.Modified)
	c.wantNoSecret("Detect's results", direct.results)
	c.wantNoSecret("Detect's error", direct.err)

	var events []drift.Event
	scanner := drift.Scanner{
		Engines:  []drift.Engine{c.engine},
		Progress: func(e drift.Event) { events = append(events, e) },
	}
	report, err := scanner.Scan(c.ctx)
	if code := report.ExitCode(nil); code != drift.ExitDrifted {
		c.errorf("a scan of a changed secret has exit code %d and error %v, want %d", code, err, drift.ExitDrifted)
	}
	c.wantNoSecret("the report", report)
	c.wantNoSecret("the progress events", events)
}
