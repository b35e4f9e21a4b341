package cloudformation_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

func family(c *cloud) *cfntest.LiveStack {
	st := c.add("app", nested("Db", nested("Logs", queue("A"))), nested("Web", queue("B")))
	modify(st.Child("Db").Child("Logs"), "A")
	return st
}

var descendants = []string{"app-Db IN_SYNC: Logs=IN_SYNC", "app-Db-Logs DRIFTED: A=MODIFIED", "app-Web IN_SYNC: B=IN_SYNC"}

func TestNestedStacksAreScannedOnce(t *testing.T) {
	each(t, map[string]func(*cloud){
		"all stacks":       func(*cloud) {},
		"one at a time":    func(c *cloud) { c.opts.Concurrency = 1 },
		"parent named":     func(c *cloud) { c.opts.Stacks = []string{"app"} },
		"children as well": func(c *cloud) { c.opts.Stacks = []string{"app", "app-Db-Logs", "app-Web"} },
	}, func(t *testing.T, arrange func(*cloud)) {
		c := newCloud(t, nil)
		family(c)
		arrange(c)
		c.want(c.scan(), slices.Concat([]string{"app IN_SYNC: Db=IN_SYNC Web=IN_SYNC"}, descendants)...)
		c.wantCalls(start, 4)
		c.wantCalls(getTemplate, 4)
	})
}

func TestNestedStacksAreScannedTogether(t *testing.T) {
	t.Parallel()
	// No detection may start until all four have been asked for.
	var arrived atomic.Int32
	all, release := context.WithTimeout(t.Context(), 20*time.Second)
	defer release()
	c := newCloud(t, &cfntest.Options{OnCall: func(call cfntest.Call) {
		if call.Action == start {
			if arrived.Add(1) == 4 {
				release()
			}
			<-all.Done()
		}
	}})
	family(c)
	if rep := c.scan(); rep.Failed() || context.Cause(all) != context.Canceled { //nolint:errorlint // a context's own error is never wrapped
		t.Errorf("the detections did not overlap: %s", text(t, rep))
	}
}

func TestConcurrencyCountsNestedStacks(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	open, most := 0, 0
	c := newCloud(t, &cfntest.Options{OnCall: func(call cfntest.Call) {
		mu.Lock()
		defer mu.Unlock()
		open += map[string]int{listResources: 1, readRows: -1}[call.Action]
		most = max(most, open)
	}})
	c.add("app", nested("A"), nested("B"), nested("C"), nested("D"), nested("E"))
	c.opts.Concurrency = 2
	if rep := c.scan(); len(rep.Results) != 6 || most > 2 {
		t.Errorf("%d results, %d stacks at once", len(rep.Results), most)
	}
}

func TestFailedParentDoesNotStopItsChildren(t *testing.T) {
	type testCase struct {
		fault  cfntest.Fault
		parent string
	}
	each(t, map[string]testCase{
		"no detection": {cfntest.Fault{Action: start, Code: "AccessDenied"}, "app UNKNOWN !permission: Db=not_reached Web=not_reached"},
		"no list":      {cfntest.Fault{Action: listResources, Code: "AccessDenied"}, "app UNKNOWN !permission: Db=IN_SYNC Web=IN_SYNC"},
		"unavailable":  {cfntest.Fault{Action: listResources, HTTPStatus: 503}, "app UNKNOWN !network: Db=IN_SYNC Web=IN_SYNC"},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, nil)
		family(c)
		tc.fault.Stack = "app"
		c.Fail(tc.fault)
		for _, c.opts.Stacks = range [][]string{nil, {"app"}} {
			c.want(c.scan(), slices.Concat([]string{tc.parent}, descendants)...)
		}
	})
}

func TestSkipNested(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	family(c)
	c.opts.SkipNested = true
	c.want(c.scan(), "app NOT_CHECKED: Db=not_targeted Web=not_targeted")
	c.wantCalls(start, 1)
}

func TestChildWithoutARowInItsParent(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	child := nested("Child", queue("A"))
	child.Unsupported = true
	st := c.add("app", child)
	c.want(c.scan(), "app NOT_CHECKED: Child=unsupported", "app-Child IN_SYNC: A=IN_SYNC")
	st.DeleteResource("Child")
	c.want(c.scan(), "app DRIFTED: Child=DELETED")
}

func TestChildThatOutlivedItsParent(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	st := family(c)
	st.Undeploy("Db")
	c.want(c.scan(), slices.Concat([]string{"app IN_SYNC: Web=IN_SYNC"}, descendants)...)
	st.SetStatus("DELETE_COMPLETE")
	c.want(c.scan(), descendants...)
}

func TestPanicInAChildFailsOnlyItsTarget(t *testing.T) {
	t.Parallel()
	var armed atomic.Bool
	c := newCloud(t, &cfntest.Options{OnCall: func(call cfntest.Call) {
		if call.Action == start && call.Stack == "app-Child" {
			armed.Store(true)
		}
	}})
	source := c.cfg.Credentials
	c.cfg.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		if armed.Swap(false) {
			panic("a faulty provider")
		}
		return source.Retrieve(ctx)
	})
	c.add("app", nested("Child", queue("A")))
	c.add("db", queue("B"))
	c.opts.Concurrency = 1
	c.want(c.scan(), "app UNKNOWN !internal:", "db IN_SYNC: B=IN_SYNC")
}
