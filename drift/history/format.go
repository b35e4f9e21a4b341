package history

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// FormatVersion is the version of the stored format that this package writes.
// It reads that and all earlier ones.
//
// A program rewrites the head from the fields that it knows. So a new field in
// this file, or in a type of this package that it names, needs a new version.
const FormatVersion = 1

// The layout, as docs/history.md describes it. Every later format keeps headKey
// and its format_version, so that this program can refuse it.
const (
	headKey       = "history.json.gz"
	lockFile      = "history.lock"
	runsFolder    = "runs/"
	reportsFolder = "reports/"
	stampLayout   = "20060102T150405Z"
)

var (
	runKeyShape = regexp.MustCompile(`^runs/\d{4}-\d\d/(\d{8}T\d{6}Z-\d{10})\.json\.gz$`)
	runIDShape  = regexp.MustCompile(`^\d{8}T\d{6}Z-\d{10}$`)
	// ownKeyShape also fits the temporary file that a killed writer leaves.
	ownKeyShape = regexp.MustCompile(`^(?:runs|reports)/\d{4}-\d\d/(\d{8}T\d{6}Z)-[0-9a-f]+\.json\.gz(?:\.[0-9a-f]+\.tmp)?$`)
)

func stamp(t time.Time) string { return t.UTC().Format(stampLayout) }

// runID sorts in the order of recording, because at never goes back.
func runID(at time.Time, number uint64) string { return fmt.Sprintf("%s-%010d", stamp(at), number) }

// objectKey takes a name that starts with a stamp.
func objectKey(folder, name string) string {
	return folder + name[:4] + "-" + name[4:6] + "/" + name + ".json.gz"
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// The head is the one object that changes, and replacing it is what commits a
// run. It holds all that the next run needs, so no run reads an earlier one.
type head struct {
	FormatVersion int `json:"format_version"`
	// Revision counts the writes, and Writer is a random mark of the last.
	Revision uint64 `json:"revision"`
	Writer   string `json:"writer"`
	// Runs counts all that were ever recorded, and Last is the latest.
	Runs uint64 `json:"runs"`
	Last Run    `json:"last_run,omitzero"`
	// Pruned is the day up to which retention was last applied.
	Pruned  time.Time        `json:"pruned,omitzero"`
	Targets []*tracked       `json:"targets"`
	Sinks   map[string]*sink `json:"sinks,omitempty"`
}

// tracked is what the history knows of one target.
type tracked struct {
	TargetChanges
	PartOf string `json:"part_of,omitempty"`
	// Scopes holds the latest scopes that it was found in.
	Scopes []scope `json:"scopes,omitempty"`
	// Listing marks a target that only stands for a failure of discovery.
	Listing bool `json:"listing,omitempty"`
	// Gone marks a target that is kept for one run, to carry its ended findings.
	Gone bool `json:"gone,omitempty"`
	// ReadAt is the start of the latest scan that read all of it.
	ReadAt time.Time `json:"read_at,omitzero"`
	// State is the latest version of its state, from a scan that ended at StateAt.
	State   *drift.State `json:"state,omitempty"`
	StateAt time.Time    `json:"state_at,omitzero"`
}

type scope struct {
	Request  string         `json:"request,omitempty"`
	Origin   string         `json:"origin,omitempty"`
	Selector drift.Selector `json:"selector,omitzero"`
}

// A sink is an outbox.
type sink struct {
	// Run and At are the head's Runs and Last.At when the sink last asked.
	Run   uint64    `json:"run"`
	At    time.Time `json:"at,omitzero"`
	Lease lease     `json:"lease,omitzero"`
	// Targets is by targetKey.
	Targets map[string]*owed `json:"targets"`
}

// A lease is one run's turn to deliver.
type lease struct {
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

// owed is what a sink has yet to hear of one target.
type owed struct {
	Target    drift.Target `json:"target"`
	Delivered time.Time    `json:"delivered,omitzero"`
	// Pending is by Finding.Key. Later news replaces earlier, which bounds its size.
	Pending map[string]pending `json:"pending"`
}

type pending struct {
	// Revision is that of the head which brought the news.
	Revision uint64 `json:"revision"`
	Status   Status `json:"status"`
	// Ended is the finding itself, unless it is open and so with its target.
	Ended *Finding `json:"ended,omitempty"`
}

// An entry is the record of one run, and is never rewritten.
type entry struct {
	FormatVersion int             `json:"format_version"`
	Run           Run             `json:"run"`
	Targets       []TargetChanges `json:"targets"`
}

// A Run describes one recorded scan.
type Run struct {
	// ID sorts in the order in which the runs were recorded.
	ID string `json:"id"`
	// At is FinishedAt, or the At of the run before if that is later.
	At         time.Time     `json:"at"`
	StartedAt  time.Time     `json:"started_at"`
	FinishedAt time.Time     `json:"finished_at"`
	Verdict    drift.Verdict `json:"status"`
	Counts     Counts        `json:"counts"`
	// Open is the number of findings that were open after the run. New, Changed
	// and Ended count its news.
	Open    int `json:"open"`
	New     int `json:"new"`
	Changed int `json:"changed"`
	Ended   int `json:"ended"`
	// Report is the name of the report's object within the history.
	Report string `json:"report"`
}

func targetKey(t drift.Target) string { return t.Engine + " " + t.ID }
