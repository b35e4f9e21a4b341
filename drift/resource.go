package drift

// A Resource is the record of one managed resource.
type Resource struct {
	// Address is unique within the target: a Terraform address, or a
	// CloudFormation logical id.
	Address string `json:"address"`
	Type    string `json:"type"`
	// ID is the cloud's own name for the resource, where there is one.
	ID string `json:"id,omitempty"`
	// ARN, Account and Region locate an AWS resource, as far as the engine knows
	// them. One that is global may have the region from which it was deployed.
	ARN     string `json:"arn,omitempty"`
	Account string `json:"account,omitempty"`
	Region  string `json:"region,omitempty"`
	Status  Status `json:"status"`
	// Reason is always set when Status is NotChecked, and for some kinds of drift.
	Reason Reason `json:"reason,omitempty"`
	// Severity and Fingerprint are set by the Scanner, on drifted resources.
	// An unmanaged one has a Severity too.
	Severity Severity `json:"severity,omitempty"`
	// Fingerprint is the same in every scan that finds the same drift. Nothing
	// of a withheld value goes into it.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Differences may be empty for a Modified resource: a cloud can report a
	// change without saying what changed.
	Differences []Difference `json:"differences,omitempty"`
	// Suppressed holds the differences that are not drift, each with Why set.
	Suppressed []Difference `json:"suppressed,omitempty"`
	// Claims holds the keys of the elements that this resource manages on a
	// parent, which may belong to another target. See [Difference.Key].
	Claims []string `json:"claims,omitempty"`
	// Planned marks a resource that is one of its target's [Result.Changes].
	Planned bool `json:"planned,omitempty"`
	// Remedy says how to revert or accept the drift.
	Remedy Remedy `json:"remedy,omitzero"`
	// Attribution says who may have caused the drift. Package cloudtrail sets it.
	Attribution *Attribution `json:"attribution,omitempty"`
	// Notes are remarks for people, such as the error of a failed read.
	Notes []string `json:"notes,omitempty"`
	// Source is where the code declares the resource, if the engine knows.
	Source Source `json:"source,omitzero"`
}

// A Source is a place in the code.
type Source struct {
	// File is relative to the top of the repository, with forward slashes.
	File string `json:"file"`
	// Line counts from 1. It is 0 if only the file is known.
	Line int `json:"line,omitempty"`
}

// Failed reports whether the resource is NotChecked because the detector
// failed. A status that this package does not know counts as a failure too.
func (r Resource) Failed() bool {
	if r.Status == NotChecked {
		return r.Reason.IsFailure()
	}
	return r.Status != InSync && !r.Status.Drifted()
}

// Counts is a number of resources by status.
type Counts struct {
	InSync, Modified, Deleted, NotChecked int
}

func (c *Counts) add(resources []Resource) {
	for i := range resources {
		switch resources[i].Status {
		case InSync:
			c.InSync++
		case Modified:
			c.Modified++
		case Deleted:
			c.Deleted++
		default:
			c.NotChecked++
		}
	}
}

func (c Counts) verdict(changes int, failed bool) Verdict {
	switch {
	case c.Modified+c.Deleted+changes > 0:
		return VerdictDrifted
	case failed:
		return VerdictUnknown
	case c.InSync > 0:
		return VerdictInSync
	}
	return VerdictNotChecked
}
