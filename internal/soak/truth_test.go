//go:build linux

package soak

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/engines/terraform"
)

// A fact is the truth about one resource.
type fact struct {
	engine, target, address string
	// object is its name in the test provider's cloud.
	object string
	status drift.Status
	// missable means that a fault may keep the scan from it, and unreadable that one does.
	missable, unreadable bool
	// applied means that an apply changes it during the scan.
	applied bool
}

type truth []*fact

func (all truth) where(keep func(*fact) bool) truth {
	return slices.DeleteFunc(slices.Clone(all), func(f *fact) bool { return !keep(f) })
}

// of returns the facts of a target, or of some of its addresses.
func (all truth) of(target string, addresses ...string) truth {
	return all.where(func(f *fact) bool {
		return f.target == target && (len(addresses) == 0 || slices.Contains(addresses, f.address))
	})
}

func (all truth) ofStacks() truth {
	return all.where(func(f *fact) bool { return f.engine != terraform.Name })
}

func (all truth) drifted() truth { return all.where(func(f *fact) bool { return f.status.Drifted() }) }

func (all truth) mayBeMissed() {
	for _, f := range all {
		f.missable = true
	}
}

func (all truth) cannotBeRead() {
	for _, f := range all {
		f.missable, f.unreadable = true, true
	}
}

// judge holds each record to be true, and each gap to be both forced and owned up to.
// reads names the objects that the provider was asked for.
func (all truth) judge(t *testing.T, rep *drift.Report, reads []string) {
	t.Helper()
	recorded := map[*fact]bool{}
	for _, result := range rep.Results {
		for _, r := range result.Resources {
			facts := all.of(result.Target.ID, r.Address)
			if len(facts) == 0 || recorded[facts[0]] {
				t.Errorf("%s has a record too many: %s", result.Target.ID, r.Address)
				continue
			}
			f := facts[0]
			recorded[f] = true
			switch {
			case r.Status == drift.NotChecked:
				if !f.missable || !r.Failed() {
					t.Errorf("lost, as %s: %+v (%v)", r.Reason, *f, result.Error)
				}
			case f.unreadable || f.object != "" && !slices.Contains(reads, f.object):
				t.Errorf("%s without a read: %+v", r.Status, *f)
			case f.applied && r.Status == drift.Modified && result.Failed():
				// A second fault can hide that the state has moved.
			case r.Status != f.status:
				t.Errorf("falsely %s: %+v, with %v", r.Status, *f, r.Differences)
			}
		}
	}
	for _, f := range all {
		// The failure is the target's own, or else that of the listing.
		i := slices.IndexFunc(rep.Results, func(r drift.Result) bool { return r.Target.ID == f.target })
		ownedUp := i >= 0 && rep.Results[i].Failed() || i < 0 && rep.Failed()
		if !recorded[f] && (!f.missable || !ownedUp) {
			t.Errorf("lost, without a record: %+v", *f)
		}
	}
}

// earlier returns the report of a faultless scan, an hour before rep and of its scope.
func (all truth) earlier(rep *drift.Report, mode drift.Mode) *drift.Report {
	then := rep.StartedAt.Add(-time.Hour)
	earlier := &drift.Report{StartedAt: then, FinishedAt: then, Scope: rep.Scope}
	for _, f := range all.drifted() {
		if n := len(earlier.Results); n == 0 || earlier.Results[n-1].Target.ID != f.target {
			result := drift.Result{Target: drift.Target{Engine: f.engine, ID: f.target}}
			if f.engine == terraform.Name {
				result.Mode = mode
			}
			earlier.Results = append(earlier.Results, result)
		}
		last := &earlier.Results[len(earlier.Results)-1]
		last.Resources = append(last.Resources, drift.Resource{Address: f.address, Type: "thing", Status: f.status, Severity: drift.Medium, Fingerprint: "0"})
	}
	return earlier
}

// staysOpen holds a history that knows of all the drift to end none of it on the word of rep.
func (all truth) staysOpen(t *testing.T, rep *drift.Report, mode drift.Mode) {
	t.Helper()
	h, err := history.Open(t.Context(), t.TempDir(), nil)
	must(t, err)
	defer h.Close()
	_, err = h.Record(t.Context(), all.earlier(rep, mode))
	must(t, err)
	changes, err := h.Record(t.Context(), rep)
	must(t, err)
	open := map[string]bool{}
	for _, target := range changes.Targets {
		for _, finding := range target.Findings {
			if finding.Kind == history.KindDrift && finding.Status.Open() {
				open[target.Target.ID+" "+finding.Resource.Address] = true
			}
		}
	}
	for _, f := range all.drifted() {
		if !open[f.target+" "+f.address] {
			t.Errorf("lost from the history: %+v", *f)
		}
	}
}

// checkAlerts holds a webhook to have heard of each drifted target.
func checkAlerts(t *testing.T, rep *drift.Report, heard string) {
	t.Helper()
	for _, result := range rep.Results {
		if result.Status() == drift.VerdictDrifted && !strings.Contains(heard, "Drift in "+result.Target.ID) {
			t.Errorf("no alert tells of the drift in %s: %s", result.Target.ID, heard)
		}
	}
}
