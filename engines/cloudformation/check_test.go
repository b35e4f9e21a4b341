package cloudformation_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

// Each case starts from a stack in which A is modified, B is unchanged and W
// cannot be checked. One with rescan has had a clean scan before.
func TestRecords(t *testing.T) {
	type stack = *cfntest.LiveStack
	failRead := func(f cfntest.ReadFault) func(*cloud, stack) {
		return func(_ *cloud, st stack) { st.FailRead("B", f) }
	}
	forceRow := func(row cfntest.Row) func(*cloud, stack) {
		return func(_ *cloud, st stack) { st.ForceRow("B", row) }
	}
	verdict := func(v cfntest.Verdict) func(*cloud, stack) {
		return func(_ *cloud, st stack) { st.ForceVerdict(v) }
	}
	deny := func(action string) func(*cloud, stack) {
		return func(c *cloud, _ stack) { c.Fail(cfntest.Fault{Action: action, Code: "AccessDenied"}) }
	}
	const denied = "User: x is not authorized to perform: sqs:GetQueueAttributes on resource y"
	type testCase struct {
		rescan     bool
		arrange    func(*cloud, stack)
		want, says string
	}
	each(t, map[string]testCase{
		"no row means unsupported": {
			arrange: func(*cloud, stack) {},
			want:    "DRIFTED: A=MODIFIED B=IN_SYNC W=unsupported"},
		"deleted": {
			arrange: func(_ *cloud, st stack) { st.DeleteResource("B") },
			want:    "DRIFTED: A=MODIFIED B=DELETED W=unsupported"},
		"listed but not deployed": {rescan: true,
			arrange: func(_ *cloud, st stack) {
				st.Deploy(cfntest.Resource{LogicalID: "B", Type: "AWS::SQS::Queue", Status: "DELETE_COMPLETE", Unsupported: true})
			},
			want: "DRIFTED: A=MODIFIED B=not_applied W=unsupported"},
		"UNKNOWN row of a complete run": {
			arrange: failRead(cfntest.ReadFault{Reason: denied}),
			want:    "DRIFTED !permission: A=MODIFIED B=read_failed W=unsupported", says: "access to sqs:GetQueueAttributes was denied"},
		"UNKNOWN row of a failed run": {
			arrange: failRead(cfntest.ReadFault{Style: cfntest.UnknownRowFailed, Reason: denied}),
			want:    "DRIFTED !permission: A=MODIFIED B=read_failed W=not_reached"},
		"failed run with a JSON reason": {rescan: true,
			arrange: failRead(cfntest.ReadFault{Style: cfntest.FailedJSON}),
			want:    "DRIFTED !read: A=MODIFIED B=read_failed W=not_reached", says: "internal failure"},
		"failed run with a text reason": {rescan: true,
			arrange: failRead(cfntest.ReadFault{Style: cfntest.FailedText}),
			want:    "DRIFTED !read: A=MODIFIED B=read_failed W=not_reached"},
		"failed run that names nothing": {
			arrange: verdict(cfntest.Verdict{DetectionStatus: "DETECTION_FAILED", StackDriftStatus: "IN_SYNC"}),
			want:    "DRIFTED !read: A=MODIFIED B=IN_SYNC W=not_reached", says: "DETECTION_FAILED"},
		"failed run that names a resource with an IN_SYNC row": {
			arrange: verdict(cfntest.Verdict{DetectionStatus: "DETECTION_FAILED", Reason: "Failed to detect drift on resource [B]"}),
			want:    "DRIFTED !read: A=MODIFIED B=read_failed W=not_reached"},
		"stale row": {rescan: true,
			arrange: failRead(cfntest.ReadFault{Style: cfntest.Skipped}),
			want:    "DRIFTED !read: A=MODIFIED B=stale W=unsupported", says: "earlier detection"},
		"row of a removed resource": {rescan: true,
			arrange: func(_ *cloud, st stack) { st.Undeploy("B") },
			want:    "DRIFTED: A=MODIFIED W=unsupported"},
		"row of a resource that had another type": {rescan: true,
			arrange: func(_ *cloud, st stack) { st.Deploy(unsupported("B")) },
			want:    "DRIFTED: A=MODIFIED B=unsupported W=unsupported"},
		"UNSUPPORTED row": {
			arrange: forceRow(cfntest.Row{Status: "UNSUPPORTED"}),
			want:    "DRIFTED: A=MODIFIED B=unsupported W=unsupported"},
		"NOT_CHECKED row": {
			arrange: forceRow(cfntest.Row{Status: "NOT_CHECKED"}),
			want:    "DRIFTED: A=MODIFIED B=unsupported W=unsupported"},
		"new row status": {
			arrange: forceRow(cfntest.Row{Status: "PROBABLY_FINE"}),
			want:    "DRIFTED !read: A=MODIFIED B=read_failed W=unsupported"},
		"new detection status": {
			arrange: verdict(cfntest.Verdict{DetectionStatus: "DETECTION_PAUSED"}),
			want:    "DRIFTED !read: A=MODIFIED B=IN_SYNC W=not_reached", says: "DETECTION_PAUSED"},
		"new stack status": {
			arrange: verdict(cfntest.Verdict{StackDriftStatus: "WOBBLY"}),
			want:    "DRIFTED: A=MODIFIED B=IN_SYNC W=unsupported"},
		"MODIFIED without differences": {
			arrange: forceRow(cfntest.Row{Status: "MODIFIED"}),
			want:    "DRIFTED: A=MODIFIED B=MODIFIED W=unsupported", says: "without saying what changed"},
		"IN_SYNC with differences": {
			arrange: forceRow(cfntest.Row{Status: "IN_SYNC", Differences: []cfntest.Difference{{Path: "/X", Type: "ADD", Actual: "1"}}}),
			want:    "DRIFTED: A=MODIFIED B=MODIFIED W=unsupported"},
		"summary says IN_SYNC against the rows": {
			arrange: verdict(cfntest.Verdict{StackDriftStatus: "IN_SYNC"}),
			want:    "DRIFTED: A=MODIFIED B=IN_SYNC W=unsupported", says: "calls the stack IN_SYNC"},
		"summary says DRIFTED against the rows": {
			arrange: func(_ *cloud, st stack) {
				st.Deploy(queue("A"))
				st.ForceVerdict(cfntest.Verdict{StackDriftStatus: "DRIFTED"})
			},
			want: "UNKNOWN !read: A=IN_SYNC B=IN_SYNC W=unsupported", says: "calls the stack DRIFTED"},
		"nothing can be checked": {
			arrange: func(_ *cloud, st stack) { st.Undeploy("A"); st.Undeploy("B") },
			want:    "NOT_CHECKED: W=unsupported"},
		"resources cannot be listed": {
			arrange: deny(listResources),
			want:    "DRIFTED !permission: A=MODIFIED B=IN_SYNC", says: "cloudformation:ListStackResources"},
		"detection cannot start": {rescan: true,
			arrange: deny(start),
			want:    "UNKNOWN !permission: A=not_reached B=not_reached W=not_reached"},
		"detection cannot be followed": {rescan: true,
			arrange: deny(poll),
			want:    "UNKNOWN !permission: A=not_reached B=not_reached W=not_reached"},
		"second page of rows is lost": {rescan: true,
			arrange: func(c *cloud, _ stack) { c.Fail(cfntest.Fault{Action: readRows, After: 1}) },
			want:    "DRIFTED !read: A=MODIFIED B=not_reached W=not_reached"},
		"another detection ends": {
			arrange: func(_ *cloud, st stack) { st.Occupy(100 * time.Millisecond) },
			want:    "DRIFTED: A=MODIFIED B=IN_SYNC W=unsupported"},
		"another detection never ends": {rescan: true,
			arrange: func(c *cloud, st stack) { st.Occupy(time.Hour); c.opts.StackTimeout = 30 * time.Millisecond },
			want:    "UNKNOWN !busy: A=busy B=busy W=busy"},
		"a retry collides with its first attempt": {
			arrange: func(c *cloud, st stack) {
				st.SetDelay(50 * time.Millisecond)
				c.Fail(cfntest.Fault{Action: start, TakesEffect: true, Times: 1})
			},
			want: "DRIFTED: A=MODIFIED B=IN_SYNC W=unsupported"},
		"detection outlasts the time limit": {rescan: true,
			arrange: func(c *cloud, st stack) {
				st.Deploy(cfntest.Resource{LogicalID: "B", Type: "AWS::SQS::Queue", Delay: time.Hour})
				c.opts.StackTimeout = 30 * time.Millisecond
			},
			want: "DRIFTED !timeout: A=MODIFIED B=not_reached W=not_reached", says: `"actual": 9`},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, &cfntest.Options{PageSize: 1})
		st := c.add("app", queue("A"), queue("B"), unsupported("W"))
		if tc.rescan {
			c.want(c.scan(), "app IN_SYNC: A=IN_SYNC B=IN_SYNC W=unsupported")
		}
		modify(st, "A")
		tc.arrange(c, st)
		rep := c.scan()
		c.want(rep, "app "+tc.want)
		wantText(t, c.output(rep), tc.says)
	})
}

func TestStackStates(t *testing.T) {
	cases := map[string][2]string{}
	for states, want := range map[string]string{
		"CREATE_COMPLETE UPDATE_COMPLETE UPDATE_ROLLBACK_COMPLETE UPDATE_ROLLBACK_FAILED IMPORT_COMPLETE": "IN_SYNC: A=IN_SYNC",
		"ROLLBACK_COMPLETE REVIEW_IN_PROGRESS":                     "NOT_CHECKED: A=not_applied",
		"CREATE_IN_PROGRESS UPDATE_COMPLETE_CLEANUP_IN_PROGRESS":   "UNKNOWN !busy: A=busy",
		"UPDATE_FAILED DELETE_FAILED IMPORT_ROLLBACK_COMPLETE NEW": "UNKNOWN !unsupported: A=not_reached",
	} {
		for state := range strings.FieldsSeq(states) {
			cases[state] = [2]string{state, want}
		}
	}
	each(t, cases, func(t *testing.T, tc [2]string) {
		c := newCloud(t, nil)
		c.add("app", queue("A")).SetStatus(tc[0])
		c.want(c.scan(), "app "+tc[1])
		c.wantCalls(start, 1)
	})
}

func TestThrottledReads(t *testing.T) {
	type testCase struct {
		fault      cfntest.ReadFault
		want, runs string
	}
	const recovered = "app DRIFTED: A=IN_SYNC B=MODIFIED W=unsupported"
	each(t, map[string]testCase{
		"UNKNOWN row":     {cfntest.ReadFault{Times: 2}, recovered, "|B|B"},
		"failed with row": {cfntest.ReadFault{Style: cfntest.UnknownRowFailed, Times: 1}, recovered, "|B|W"},
		"failed, JSON":    {cfntest.ReadFault{Style: cfntest.FailedJSON, Times: 2}, recovered, "|B|B|W"},
		"for ever": {cfntest.ReadFault{Style: cfntest.FailedJSON},
			"app UNKNOWN !throttled: A=IN_SYNC B=read_failed W=not_reached", "|B|B|B|B|B|B"},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, nil)
		st := c.add("app", queue("A"), queue("B"), unsupported("W"))
		modify(st, "B")
		tc.fault.Reason = "Rate exceeded"
		st.FailRead("B", tc.fault)
		c.want(c.scan(), tc.want)
		var runs []string
		for _, call := range c.Calls(start) {
			runs = append(runs, strings.Join(call.Resources, ","))
		}
		if got := strings.Join(runs, "|"); got != tc.runs {
			t.Errorf("the detections covered %q, want %q", got, tc.runs)
		}
	})
}

func TestFailedRunThatNamesOnlySomeFailures(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	st := c.add("app", queue("A"), queue("B"))
	modify(st, "B")
	st.FailRead("A", cfntest.ReadFault{Style: cfntest.FailedJSON, Reason: "Rate exceeded", Times: 1})
	st.FailRead("B", cfntest.ReadFault{Style: cfntest.Skipped, Times: 1})
	c.want(c.scan(), "app DRIFTED: A=IN_SYNC B=MODIFIED")
}

func TestRunThrottledAsAWhole(t *testing.T) {
	t.Parallel()
	var st *cfntest.LiveStack
	c := newCloud(t, &cfntest.Options{OnCall: func(call cfntest.Call) {
		if call.Action == readRows {
			st.ForceVerdict(cfntest.Verdict{})
		}
	}})
	st = c.add("app", queue("A"), queue("B"), unsupported("W"))
	st.FailRead("B", cfntest.ReadFault{Style: cfntest.Skipped, Times: 1})
	st.ForceVerdict(cfntest.Verdict{DetectionStatus: "DETECTION_FAILED", Reason: "Rate exceeded"})
	c.want(c.scan(), "app IN_SYNC: A=IN_SYNC B=IN_SYNC W=unsupported")
}

func TestLargestStack(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	resources := queues(500)
	st := c.add("app", resources...)
	modify(st, "Q499")
	for _, r := range resources[250:] {
		st.FailRead(r.LogicalID, cfntest.ReadFault{Reason: "Rate exceeded", Times: 1})
	}
	if rep := c.scan(); rep.Failed() || rep.Counts() != (drift.Counts{InSync: 499, Modified: 1}) {
		t.Errorf("got %s", text(t, rep))
	}
	var sizes []int
	for _, call := range c.Calls(start) {
		sizes = append(sizes, len(call.Resources))
	}
	if !slices.Equal(sizes, []int{0, 200, 50}) {
		t.Errorf("the detections named %v resources", sizes)
	}
}

func TestFreshnessIgnoresTheLocalClock(t *testing.T) {
	each(t, map[string]time.Duration{"behind": -time.Hour, "ahead": time.Hour}, func(t *testing.T, skew time.Duration) {
		c := newCloud(t, &cfntest.Options{ClockSkew: skew})
		st := c.add("app", queue("A"), queue("B"))
		c.scan()
		st.FailRead("B", cfntest.ReadFault{Style: cfntest.Skipped})
		c.want(c.scan(), "app UNKNOWN !read: A=IN_SYNC B=stale")
	})
}

func TestStackUpdatedAfterItWasListed(t *testing.T) {
	t.Parallel()
	var st *cfntest.LiveStack
	c := newCloud(t, &cfntest.Options{OnCall: func(call cfntest.Call) {
		if call.Action == start && call.Stack == "app" {
			st.Undeploy("Old")
			st.Deploy(nested("New", queue("A")))
		}
	}})
	st = c.add("app", queue("Old"))
	c.want(c.scan(), "app IN_SYNC: New=IN_SYNC", "app-New IN_SYNC: A=IN_SYNC")
}

func TestPollingBacksOff(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.opts.MaxPollInterval = time.Second
	c.add("app", queue("A")).SetDelay(300 * time.Millisecond)
	c.want(c.scan(), "app IN_SYNC: A=IN_SYNC")
	if n := len(c.Calls(poll)); n > 15 {
		t.Errorf("%d polls", n)
	}
}

func TestCancellationKeepsWhatWasFound(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := newCloud(t, &cfntest.Options{OnCall: func(call cfntest.Call) {
		if call.Action == poll && call.Stack == "app-Slow" {
			cancel()
		}
	}})
	st := c.add("app", queue("A"), nested("Slow", queue("B")))
	c.add("queued", queue("C"))
	modify(st, "A")
	st.Child("Slow").SetDelay(time.Hour)
	c.opts.Concurrency = 1 // the parent finishes before its child starts
	rep := c.scanWith(ctx, c.engine())
	c.want(rep, "app DRIFTED: A=MODIFIED Slow=IN_SYNC", "app-Slow UNKNOWN !canceled: B=not_reached", "queued UNKNOWN !canceled:")
	c.wantCalls(start, 2)
}

func TestCancellationEndsALongWait(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := newCloud(t, &cfntest.Options{OnCall: func(call cfntest.Call) {
		if call.Action == start {
			time.AfterFunc(20*time.Millisecond, cancel)
		}
	}})
	c.add("app", queue("A"))
	c.opts.PollInterval = time.Hour
	// The Scanner would give up on a stuck engine, but then have no record.
	c.want(c.scanWith(ctx, c.engine()), "app UNKNOWN !canceled: A=not_reached")
}

func TestDeadlineLeavesTimeToReadRows(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.opts.MaxPollInterval = time.Second
	modify(c.add("app", queue("A"), cfntest.Resource{LogicalID: "B", Type: "AWS::SQS::Queue", Delay: time.Hour}), "A")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	c.want(c.scanWith(ctx, c.engine()), "app DRIFTED !timeout: A=MODIFIED B=not_reached")
}
