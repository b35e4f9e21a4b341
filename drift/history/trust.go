package history

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// checkState compares a result's state with the one that was seen last, and
// keeps it for the next comparison. So each problem is told once.
func (t *tracked) checkState(result drift.Result, when span) []Finding {
	was, now := t.State, result.State
	if now == nil {
		return nil
	}
	if was != nil && when.start.Before(t.StateAt) {
		// Of two scans that overlap, either may have read the state first.
		if now.Lineage == was.Lineage && now.Serial > was.Serial {
			t.State, t.StateAt = now, latest(t.StateAt, when.end)
		}
		return nil
	}
	t.State, t.StateAt = now, when.end
	var problem Problem
	var message string
	switch {
	case was == nil:
		return nil
	case now.Lineage != was.Lineage:
		problem, message = LineageChanged, fmt.Sprintf("Another state has taken this one's place: the lineage was %s and is %s.", was.Lineage, now.Lineage)
	case now.Serial < was.Serial:
		problem, message = SerialWentBack, fmt.Sprintf("An older state was restored: the serial went back from %d to %d.", was.Serial, now.Serial)
	case now.Serial == was.Serial && moved(*was, *now):
		problem, message = ContentChanged, fmt.Sprintf("The state was edited: its content changed, and its serial is still %d.", now.Serial)
	default:
		return nil
	}
	return []Finding{stateFinding(problem, "", message, result, when)}
}

// moved reports whether two versions of a state differ. Digests that were made
// by different methods, or are missing, say nothing.
func moved(was, now drift.State) bool {
	wasMethod, _, _ := strings.Cut(was.Digest, ":")
	nowMethod, _, _ := strings.Cut(now.Digest, ":")
	return was.Lineage != now.Lineage || was.Serial != now.Serial || wasMethod == nowMethod && was.Digest != now.Digest
}

func vanishedFinding(old Finding, result drift.Result, when span) Finding {
	message := old.Resource.Address + " had drifted and is no longer managed here, so no scan will look at it again."
	f := stateFinding(ResourceVanished, old.Resource.Address, message, result, when)
	f.Resource = old.Resource
	return f
}

func stateFinding(problem Problem, address, message string, result drift.Result, when span) Finding {
	return Finding{
		Key:  strings.Join([]string{string(KindState), string(problem), address}, ":"),
		Kind: KindState, Status: New, News: true, Severity: drift.High, Problem: problem, Message: message,
		Since: when.end, LastSeen: when.end, Mode: result.Mode, State: result.State,
	}
}
