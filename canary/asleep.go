package canary

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// whyAsleep says why a report has no finding for the tag.
func whyAsleep(report *drift.Report, tag *tag) error {
	var failed []string
	var suspect error
	for _, result := range report.Results {
		if result.Failed() {
			failed = append(failed, result.Target.ID)
		}
		for _, res := range result.Resources {
			if i := slices.IndexFunc(res.Suppressed, holds(tag.value)); i >= 0 {
				return drift.Errorf(drift.ErrConfiguration, "the tag on %q in %q was found and suppressed: %s", res.Address, result.Target.ID, res.Suppressed[i].Why)
			}
			// A separate policy or the like has its parent's name, but not its ARN.
			if res.ARN == tag.arn || suspect == nil && res.ARN == "" && isNamed(tag.arn, res.ID) {
				suspect = whyUnseen(result, res)
			}
		}
	}
	switch {
	case suspect != nil:
		return suspect
	case len(failed) > 0:
		return drift.Errorf(drift.ErrRead, "no record is of this resource, and %d of the targets failed, such as %q", len(failed), failed[0]).
			WithHint("Run a scan to see their errors.")
	}
	return drift.Errorf(drift.ErrNotFound, "no scanned target manages this resource").
		WithHint("Check the paths, stacks, regions and selector.")
}

func isNamed(arn, id string) bool {
	return id != "" && (arn == id || strings.HasSuffix(arn, ":"+id) || strings.HasSuffix(arn, "/"+id))
}

func whyUnseen(result drift.Result, res drift.Resource) error {
	where := res.Address + " in " + result.Target.ID
	switch {
	case res.Failed():
		return drift.Errorf(drift.ErrRead, "%q could not be read: %w", where, result.Error)
	case res.Reason == drift.ReasonUnsupported:
		return drift.Errorf(drift.ErrUnsupported, "%q is not checked: the type %s has no drift detection", where, res.Type).
			WithHint("Choose a resource of another type.")
	case res.Status == drift.NotChecked:
		return drift.Errorf(drift.ErrConfiguration, "%q is not checked: %s", where, res.Reason)
	}
	return drift.Errorf(drift.ErrUnsupported, "%q was read and is %s, without the tag", where, res.Status).
		WithHint("A provider's ignore_tags may hide it, the tags of this type may not be compared, or AWS was slow to show it.")
}
