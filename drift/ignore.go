package drift

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// An IgnoreRule accepts drift. What it matches moves to [Resource.Suppressed].
// It has no effect on an error, or on the status of a resource that was not read.
type IgnoreRule struct {
	Match
	// Reason is required. It is shown with all that the rule suppresses.
	Reason string
	// Expires, if set, is the last moment at which a scan that starts obeys the rule.
	Expires time.Time
	// Value, if set, pins the rule to one live value of the attribute at Path, so
	// that a further change is drift again. ValueOf(nil) accepts a removal. A value
	// of which default disclosure withholds any part never matches.
	Value Value
	// Source says where the rule is written, such as driftscan.yaml:12.
	Source string
}

func (r IgnoreRule) name(index int) string {
	return cmp.Or(r.Source, fmt.Sprintf("ignore rule %d", index+1))
}

func (r IgnoreRule) validate() *Error {
	switch {
	case r.String() == "":
		return Errorf(ErrConfiguration, "the rule would ignore everything").
			WithHint("Give it an engine, target, labels, type, address or path.")
	case strings.TrimSpace(r.Reason) == "":
		return Errorf(ErrConfiguration, "the rule has no reason").
			WithHint("Add a reason that says why this drift is accepted. Reports show it.")
	case !r.Value.IsZero() && r.Path == "":
		return Errorf(ErrConfiguration, "the rule has a value and no path").
			WithHint("Add the path of the attribute that may have this value.")
	}
	return nil
}

// RuleProblem says why an ignore rule needs attention.
type RuleProblem string

// The problems of a rule.
const (
	RuleExpired    RuleProblem = "expired"    // its date has passed
	RuleUnused     RuleProblem = "unused"     // it matched nothing in this scan
	RuleUnpinnable RuleProblem = "unpinnable" // it has a Value, and the live one is withheld
)

// A RuleNotice names an ignore rule that needs attention. It never holds the rule's Value.
type RuleNotice struct {
	Problem RuleProblem `json:"problem"`
	// Source is the rule's, or else its position.
	Source string `json:"source"`
	// Match is what the rule selects, in words.
	Match   string    `json:"match"`
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires,omitzero"`
}
