package cloudformation_test

import (
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

func TestIgnoringItsDriftDoesNotClearAResourceThatWasReadInPart(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	st := c.add("app", queue("A"))
	modify(st, "A")
	st.ForceVerdict(cfntest.Verdict{DetectionStatus: "DETECTION_FAILED", Reason: "Failed to detect drift on resource [A]"})
	rep := c.scan()
	c.want(rep, "app DRIFTED !read: A=MODIFIED")
	err := rep.Apply(drift.Rules{Ignore: []drift.IgnoreRule{{Match: drift.Match{Path: "/DelaySeconds"}, Reason: "accepted"}}})
	if code := rep.ExitCode(nil); err != nil || code != drift.ExitFailed {
		t.Errorf("got the exit code %d (%v), want a failure", code, err)
	}
}
