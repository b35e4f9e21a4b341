package history

import (
	"slices"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// Kind says what a finding is about.
type Kind string

// The kinds of finding.
const (
	KindDrift   Kind = "drift"   // a resource is modified or deleted
	KindPlan    Kind = "plan"    // a plan has changes that no resource record stands for
	KindFailure Kind = "failure" // the detector failed on a target, or as a whole
	// KindState says that a target's state cannot be trusted. It is an event:
	// it is New once, with high severity, and is neither ongoing nor resolved later.
	KindState Kind = "state"
)

// Status says what became of a finding.
type Status string

// The statuses of a finding.
const (
	New     Status = "new"     // not known before, or no longer ignored
	Changed Status = "changed" // it differs in another way, or is more severe
	Ongoing Status = "ongoing" // as before, or not looked at this time
	Ignored Status = "ignored" // it still differs, and an ignore rule accepts that
	// Resolved means that the resource was read, in the same mode, and matches
	// the state. For a failure it means that the target has recovered.
	Resolved Status = "resolved"
	// Dropped means that the target or resource is no longer there to be scanned.
	Dropped Status = "dropped"
)

// Open reports whether s is New, Changed or Ongoing.
func (s Status) Open() bool { return s == New || s == Changed || s == Ongoing }

// Problem says why a state cannot be trusted.
type Problem string

// The problems of a state.
const (
	LineageChanged   Problem = "lineage_changed"   // another state took its place
	SerialWentBack   Problem = "serial_went_back"  // an older version was restored
	ContentChanged   Problem = "content_changed"   // it was edited under the same serial
	ResourceVanished Problem = "resource_vanished" // a drifted resource was taken out of it
)

// ScanID is the id of the target, without an engine, that carries the failure
// of a scan as a whole.
const ScanID = "(scan)"

// A Finding is one thing that is or was wrong with a target. It holds no value
// that default disclosure withholds.
type Finding struct {
	// Key is unique within the target, and the same for as long as the finding lasts.
	Key    string `json:"key"`
	Kind   Kind   `json:"kind"`
	Status Status `json:"status"`
	// News is set on what an alert should tell: a finding that is New or
	// Changed, or that was open and is now Ignored, Resolved or Dropped.
	News bool `json:"news,omitempty"`
	// Missed is set in a delivery on a finding that ended before the sink had
	// heard of it. The alert should tell both that it happened and that it is over.
	Missed bool `json:"missed,omitempty"`
	// Severity is the highest that the finding has had, so that a route which
	// heard of it also hears of its end. Failures and state findings are high.
	Severity drift.Severity `json:"severity"`
	// Since and LastSeen are the ends of the first and latest scans that saw it.
	Since    time.Time  `json:"since"`
	LastSeen time.Time  `json:"last_seen"`
	Mode     drift.Mode `json:"mode,omitempty"`
	// State is the version of the state when it was last seen.
	State *drift.State `json:"state,omitempty"`
	// StateMoved is set on Resolved drift if the state was written after
	// LastSeen: the change may have been accepted, and not reverted.
	StateMoved bool `json:"state_moved,omitempty"`

	// Resource is the record as last seen, for KindDrift and ResourceVanished.
	Resource *drift.Resource `json:"resource,omitempty"`
	// Changes is the number of planned changes, for KindPlan.
	Changes int `json:"changes,omitempty"`
	// Error is the failure as last seen, for KindFailure, and Unread holds the
	// addresses of the resources that it kept from being read.
	Error  *drift.Error `json:"error,omitempty"`
	Unread []string     `json:"unread,omitempty"`
	// Problem is set for KindState.
	Problem Problem `json:"problem,omitempty"`
	// Message is a sentence for people. It is set for KindState and KindPlan,
	// and says how any finding that is Resolved or Dropped came to end.
	Message string `json:"message,omitempty"`
}

// TargetChanges holds the findings of one target.
type TargetChanges struct {
	Target drift.Target `json:"target"`
	// Counts are from the latest scan of the target, which ended at ScannedAt.
	Counts    Counts    `json:"counts"`
	ScannedAt time.Time `json:"scanned_at"`
	// Plan is the [drift.Result.Plan] of that scan.
	Plan string `json:"plan,omitempty"`
	// Findings holds all that are open or ignored, and those that have just
	// ended. The most severe come first.
	Findings []Finding `json:"findings"`
	// Reminder is set in a delivery that has no news and is due as a reminder.
	Reminder bool `json:"reminder,omitempty"`
	// LastDelivery is set in a delivery, if the sink has heard of the target before.
	LastDelivery time.Time `json:"last_delivery,omitzero"`
}

// Counts is a [drift.Counts] with the names under which it is stored.
type Counts struct {
	InSync     int `json:"in_sync"`
	Modified   int `json:"modified"`
	Deleted    int `json:"deleted"`
	NotChecked int `json:"not_checked"`
}

// HasNews reports whether any finding is [Finding.News].
func (t TargetChanges) HasNews() bool {
	return slices.ContainsFunc(t.Findings, func(f Finding) bool { return f.News })
}

// HasOpen reports whether any finding is open. State findings, being events,
// do not count.
func (t TargetChanges) HasOpen() bool {
	return slices.ContainsFunc(t.Findings, Finding.lasts)
}

func (f Finding) lasts() bool { return f.Status.Open() && f.Kind != KindState }

// Changes holds the findings of an estate, as one run left them.
type Changes struct {
	// Run is the id of that run. It is empty without a history.
	Run string `json:"run,omitempty"`
	// At is the end of the latest scan that went into the findings, in UTC.
	At time.Time `json:"at"`
	// Targets holds the targets that have findings, by engine and id. That
	// includes targets which the run did not scan.
	Targets []TargetChanges `json:"targets"`
}
