package cloudformation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

// checkTimes asks the simulator when it last read each resource.
func checkTimes(c *cloud) map[string]time.Time {
	times := map[string]time.Time{}
	in := &cfn.DescribeStackResourceDriftsInput{StackName: aws.String("app")}
	for pages := cfn.NewDescribeStackResourceDriftsPaginator(cfn.NewFromConfig(c.cfg), in); pages.HasMorePages(); {
		page, err := pages.NextPage(c.t.Context())
		if err != nil {
			c.t.Fatalf("%v", err)
		}
		for _, row := range page.StackResourceDrifts {
			if row.StackResourceDriftStatus != "UNKNOWN" {
				times[*row.LogicalResourceId] = *row.Timestamp
			}
		}
	}
	return times
}

// Under random faults, a record is either the truth as read in this scan, or a
// failure that its result admits. Pass -rapid.seed to try other cases.
func TestRecordsAreTrueOrFailures(t *testing.T) {
	t.Parallel()
	rapid.Check(t, inBubble(func(t *rapid.T) {
		c := newCloud(t, &cfntest.Options{
			InProcess: true,
			PageSize:  rapid.IntRange(2, 6).Draw(t, "page size"),
			ClockSkew: time.Duration(rapid.IntRange(-1, 1).Draw(t, "skew")) * time.Hour,
		})
		c.opts.PollInterval = 50 * time.Microsecond
		resources := queues(rapid.IntRange(1, 5).Draw(t, "resources"))
		st := c.add("app", resources...)
		rescan := rapid.Bool().Draw(t, "rescan")
		if rescan {
			c.scan()
		}
		before := checkTimes(c)

		truth, silent, faulty := map[string]drift.Status{}, map[string]bool{}, false
		for _, r := range resources {
			id := r.LogicalID
			truth[id] = rapid.SampledFrom([]drift.Status{drift.InSync, drift.Modified, drift.Deleted}).Draw(t, id)
			switch truth[id] {
			case drift.Modified:
				modify(st, id)
			case drift.Deleted:
				st.DeleteResource(id)
			}
			if rapid.Bool().Draw(t, id+" fails") {
				f := cfntest.ReadFault{
					Style:  cfntest.ReadStyle(rapid.IntRange(0, int(cfntest.Skipped)).Draw(t, "style")),
					Reason: rapid.SampledFrom([]string{"Rate exceeded", "Access denied", canary}).Draw(t, "reason"),
					Times:  rapid.IntRange(0, 2).Draw(t, "times"),
				}
				st.FailRead(id, f)
				// Never read and never mentioned is just how an unsupported type looks.
				silent[id], faulty = f.Style == cfntest.Skipped && !rescan, true
			}
		}
		undo := func() {}
		if rapid.Bool().Draw(t, "a call fails") {
			faulty = true
			undo = c.Fail(cfntest.Fault{
				Action:      rapid.SampledFrom([]string{listResources, start, poll, readRows, getTemplate}).Draw(t, "action"),
				Code:        rapid.SampledFrom([]string{"Throttling", "AccessDenied", "ExpiredToken", "InternalFailure"}).Draw(t, "code"),
				After:       rapid.IntRange(0, 2).Draw(t, "after"),
				Times:       rapid.IntRange(0, 2).Draw(t, "times"),
				TakesEffect: rapid.Bool().Draw(t, "takes effect"),
			})
		}
		if rapid.Bool().Draw(t, "the summary says IN_SYNC") {
			st.ForceVerdict(cfntest.Verdict{StackDriftStatus: "IN_SYNC"})
		}

		results, err := c.engine().Detect(t.Context(), drift.Target{Engine: "cloudformation", ID: prefix + "app"})
		undo()
		after := checkTimes(c)
		wantNoText(t, fmt.Sprintf("%+v %v", results, err), canary)
		if err != nil && !faulty || err == nil && len(results[0].Resources) != len(resources) {
			t.Fatalf("%d records and the error %v", len(results[0].Resources), err)
		}
		for _, r := range results[0].Resources {
			switch read := after[r.Address].After(before[r.Address]); {
			case r.Status != drift.NotChecked && (!read || r.Status != truth[r.Address]):
				t.Errorf("%s is reported %s, and is %s; read in this scan: %t", r.Address, r.Status, truth[r.Address], read)
			case r.Status == drift.NotChecked && !silent[r.Address] && !r.Failed(), r.Failed() && err == nil:
				t.Errorf("%s is %s, and the error is %v", r.Address, r.Reason, err)
			}
		}
	}))
}

// inBubble runs a property on a simulated clock, since throttling makes the engine wait.
func inBubble(property func(*rapid.T)) func(*rapid.T) {
	return func(t *rapid.T) { rapid.SyncTest(t, property) }
}
