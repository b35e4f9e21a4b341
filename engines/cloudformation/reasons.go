package cloudformation

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// A cause says why CloudFormation could not read a resource. It stands in for
// the reason string, which can quote the resource's properties.
type cause struct {
	kind drift.ErrorKind
	text string
}

var (
	noCause = cause{drift.ErrRead, "CloudFormation gave no known cause"}

	causes = []struct {
		pattern *regexp.Regexp
		cause
	}{
		{regexp.MustCompile(`(?i)not authorized|access ?denied|unauthorized|forbidden`), cause{drift.ErrPermission, "access was denied"}},
		{regexp.MustCompile(`(?i)rate exceeded|throttl|too ?many ?requests|request ?limit ?exceeded|slow ?down`), cause{drift.ErrThrottled, "the read was throttled"}},
		{regexp.MustCompile(`(?i)internal ?(failure|error|server)`), cause{drift.ErrRead, "AWS had an internal failure"}},
		{regexp.MustCompile(`(?i)invalid request`), cause{drift.ErrRead, "the resource's service called the request invalid"}},
	}

	failedResources = regexp.MustCompile(`Failed to detect drift on resources? \[([^\]]*)\]`)
)

func classify(reason string) cause {
	if m := deniedAction.FindStringSubmatch(reason); m != nil {
		return cause{drift.ErrPermission, "access to " + m[1] + " was denied"}
	}
	for _, c := range causes {
		if c.pattern.MatchString(reason) {
			return c.cause
		}
	}
	return noCause
}

// failuresIn returns the resources that the reason of a failed detection names.
// The reason is a sentence, or JSON that holds the sentence and the details.
func failuresIn(reason string) map[string]cause {
	failures := map[string]cause{}
	for _, m := range failedResources.FindAllStringSubmatch(reason, -1) {
		for id := range strings.SplitSeq(m[1], ",") {
			failures[strings.TrimSpace(id)] = noCause
		}
	}
	var details struct {
		Failures []struct{ Resource, FailureReason string }
	}
	if json.Unmarshal([]byte(reason), &details) == nil {
		for _, f := range details.Failures {
			failures[f.Resource] = classify(f.FailureReason)
		}
	}
	return failures
}
