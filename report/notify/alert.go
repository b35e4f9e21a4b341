package notify

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/internal/lists"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// An Alert tells one route about one target. It holds no value that default
// disclosure withholds.
type Alert struct {
	// ID stays the same when an alert is sent again because it may not have arrived.
	ID    string `json:"id"`
	Route string `json:"route"`
	// Drifted and Failed say what is still open. With neither, the alert is an all-clear.
	Drifted  bool `json:"drifted"`
	Failed   bool `json:"failed"`
	Reminder bool `json:"reminder,omitempty"`
	// Severity is the highest of the findings that are news, or of all in a reminder.
	Severity drift.Severity `json:"severity"`
	Target   drift.Target   `json:"target"`
	// Path is the folder of a Terraform root. Region is the target's region label,
	// or else the regions of the findings' resources, joined by commas.
	Path   string `json:"path,omitempty"`
	Region string `json:"region,omitempty"`
	// Mode is ModePlan if only a scan in that mode sees all of the findings.
	Mode drift.Mode `json:"mode,omitempty"`
	// Time is the end of the scan, in UTC.
	Time   time.Time      `json:"time"`
	Counts history.Counts `json:"counts"`
	Contact
	// PlanURL is where the target's plan file is kept, if it is.
	PlanURL string `json:"plan_url,omitempty"`
	// Findings holds the news first, and then what else is open.
	Findings []Finding `json:"findings"`
}

// A Finding is the part of a [history.Finding] that an alert tells.
type Finding struct {
	Key      string         `json:"key"`
	Kind     history.Kind   `json:"kind"`
	Status   history.Status `json:"status"`
	News     bool           `json:"news"`
	Missed   bool           `json:"missed,omitempty"`
	Severity drift.Severity `json:"severity"`
	Since    time.Time      `json:"since"`
	Message  string         `json:"message,omitempty"`
	Resource *Resource      `json:"resource,omitempty"`
	Error    *drift.Error   `json:"error,omitempty"`
	// Unread is the number of resources that a failure kept from being read.
	Unread int `json:"unread,omitempty"`
}

// A Resource is the part of a [drift.Resource] that an alert tells.
type Resource struct {
	Address     string             `json:"address"`
	Type        string             `json:"type"`
	ID          string             `json:"id,omitempty"`
	Account     string             `json:"account,omitempty"`
	Region      string             `json:"region,omitempty"`
	Status      drift.Status       `json:"status"`
	Fingerprint string             `json:"fingerprint,omitempty"`
	Source      drift.Source       `json:"source,omitzero"`
	Differences []drift.Difference `json:"differences,omitempty"`
	// Attribution says who may have caused the drift, if that was looked up.
	Attribution *drift.Attribution `json:"attribution,omitempty"`
}

// Open reports whether anything is still wrong with the target.
func (a Alert) Open() bool { return a.Drifted || a.Failed }

func (r Route) alert(t history.TargetChanges) Alert {
	a := Alert{
		Route: r.Name, Reminder: t.Reminder, Target: t.Target, Path: pathOf(t.Target), Region: regionOf(t),
		Time: t.ScannedAt.UTC(), Counts: t.Counts, Contact: r.Contact,
	}
	id := sha256.New()
	fmt.Fprintf(id, "%q %q %q %d", r.Name, t.Target.Engine, t.Target.ID, t.LastDelivery.UnixNano())
	var ongoing []Finding
	for _, f := range t.Findings {
		told := findingOf(f)
		fmt.Fprintf(id, " %q %t %d", told.Identity(), f.Status.Open(), f.Since.UnixNano())
		if f.News {
			a.Findings = append(a.Findings, told)
		} else {
			ongoing = append(ongoing, told)
		}
		if (f.News || t.Reminder) && f.Severity.Rank() > a.Severity.Rank() {
			a.Severity = f.Severity
		}
		if f.Status.Open() {
			a.Failed = a.Failed || f.Kind == history.KindFailure
			a.Drifted = a.Drifted || f.Kind != history.KindFailure
			if f.Mode == drift.ModePlan {
				a.Mode = f.Mode
			}
		}
	}
	slices.SortStableFunc(a.Findings, func(x, y Finding) int { return x.place() - y.place() })
	a.Findings = append(a.Findings, ongoing...)
	a.Severity = cmp.Or(a.Severity, drift.Medium)
	if a.Drifted {
		a.PlanURL = t.Plan
	}
	a.ID = fmt.Sprintf("%x", id.Sum(nil)[:16])
	return a
}

// place orders news so that a cut takes the least important.
func (f Finding) place() int {
	switch {
	case !f.Status.Open():
		return 2
	case f.Kind == history.KindFailure:
		return 0
	}
	return 1
}

func findingOf(f history.Finding) Finding {
	told := Finding{
		Key: f.Key, Kind: f.Kind, Status: f.Status, News: f.News, Missed: f.Missed, Severity: f.Severity,
		Since: f.Since.UTC(), Message: f.Message, Error: f.Error, Unread: len(f.Unread),
	}
	if res := f.Resource; res != nil {
		told.Resource = &Resource{
			Address: res.Address, Type: res.Type, ID: res.ID, Account: res.Account, Region: res.Region, Status: res.Status, Fingerprint: res.Fingerprint,
			Source: res.Source, Differences: res.Differences, Attribution: res.Attribution,
		}
	}
	return told
}

// Identity is the same for as long as the finding is wrong in the same way.
func (f Finding) Identity() string {
	switch {
	case f.Error != nil:
		return f.Key + " " + string(f.Error.Kind)
	case f.Resource != nil:
		return f.Key + " " + string(f.Severity) + " " + f.Resource.Fingerprint
	}
	return f.Key + " " + f.Message
}

func regionOf(t history.TargetChanges) string {
	var regions []string
	for _, f := range t.Findings {
		if f.Resource != nil && f.Resource.Region != "" {
			regions = append(regions, f.Resource.Region)
		}
	}
	return cmp.Or(t.Target.Labels["region"], strings.Join(lists.Distinct(regions), ", "))
}

// pathOf takes the ref and the workspace off an id of the form path[@ref][#workspace].
func pathOf(t drift.Target) string {
	if t.Engine != "terraform" {
		return ""
	}
	path, _, _ := strings.Cut(t.ID, "#")
	return strings.TrimSuffix(path, "@"+t.Labels["ref"])
}

// JSON returns the alert in at most limit bytes. If need be it leaves out the
// differences of large findings, and then the last findings, and says so.
func (a Alert) JSON(limit int) ([]byte, error) {
	out := struct {
		SchemaVersion int    `json:"schema_version"`
		Title         string `json:"title"`
		Alert
		Findings []json.RawMessage `json:"findings"`
		Total    int               `json:"total_findings"`
		Cut      bool              `json:"cut"`
	}{1, a.Title(safetext.Inert), a, []json.RawMessage{}, len(a.Findings), false}
	empty, err := json.Marshal(out)
	if err != nil {
		return nil, err
	}
	room := limit - len(empty)
	for _, f := range a.Findings {
		data, err := json.Marshal(f)
		if len(data) > limit/4 && f.Resource != nil {
			bare := *f.Resource
			bare.Differences, f.Resource, out.Cut = nil, &bare, true
			data, err = json.Marshal(f)
		}
		if err != nil {
			return nil, err
		}
		if room -= len(data) + len(","); room < 0 {
			out.Cut = true
			break
		}
		out.Findings = append(out.Findings, data)
	}
	return json.Marshal(out)
}
