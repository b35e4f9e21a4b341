package drift

// Status is what a scan learned about one resource.
type Status string

// The four statuses of a resource.
const (
	InSync     Status = "IN_SYNC"     // read, and unchanged
	Modified   Status = "MODIFIED"    // read, and changed
	Deleted    Status = "DELETED"     // read, and gone
	NotChecked Status = "NOT_CHECKED" // not read; the record has a Reason
)

// Drifted reports whether s is Modified or Deleted.
func (s Status) Drifted() bool { return s == Modified || s == Deleted }

// Verdict is the status of a target or of a whole report.
type Verdict string

// The verdicts. The first that fits applies.
const (
	VerdictDrifted    Verdict = "DRIFTED"     // something is modified or deleted, or a plan has changes
	VerdictUnknown    Verdict = "UNKNOWN"     // the scan failed, in whole or in part
	VerdictInSync     Verdict = "IN_SYNC"     // something was checked, and nothing drifted
	VerdictNotChecked Verdict = "NOT_CHECKED" // there was nothing that could be checked
)

// Reason says why a resource is NotChecked, or how it came to be Modified.
type Reason string

// Failures: the resource should have been read, and was not.
const (
	ReasonReadFailed Reason = "read_failed" // its read failed
	ReasonNotReached Reason = "not_reached" // the scan stopped before its read
	ReasonStale      Reason = "stale"       // the only answer was out of date
	ReasonBusy       Reason = "busy"        // another operation was in the way
)

// Limits: the engine cannot read the resource, however often it tries.
const (
	ReasonUnsupported Reason = "unsupported" // its type has no drift detection
	ReasonNotApplied  Reason = "not_applied" // it is in the code, and not deployed
	ReasonDeposed     Reason = "deposed"     // it was replaced, and awaits deletion
)

// Choices: the user left the resource out.
const (
	ReasonNotTargeted Reason = "not_targeted" // the scan was narrowed to other resources
	ReasonUnmanaged   Reason = "unmanaged"    // it exists, and no engine manages it
)

// Kinds of drift that comparing the state with the cloud does not show.
const (
	ReasonAbsorbed        Reason = "absorbed"          // an apply copied the change into the state
	ReasonDiffersFromCode Reason = "differs_from_code" // an apply would change the resource
)

// isLimit reports whether r is a limit of the engine.
func (r Reason) isLimit() bool {
	return r == ReasonUnsupported || r == ReasonNotApplied || r == ReasonDeposed
}

// isChoice reports whether r is the user's own choice.
func (r Reason) isChoice() bool { return r == ReasonNotTargeted || r == ReasonUnmanaged }

// IsFailure reports whether r means that the detector failed. A reason that
// this package does not know counts as a failure, so that it cannot look clean.
func (r Reason) IsFailure() bool { return !r.isLimit() && !r.isChoice() }
