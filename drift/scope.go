package drift

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/lists"
)

// A Scope says what a scan set out to look at, and what it found there. It
// tells a target that is gone from one that was left out.
type Scope struct {
	// Request is a digest of [Scanner.Request], or empty if that was.
	Request string `json:"request,omitempty"`
	// Origin is a digest of where the environment led the engines, or empty if
	// none could say. See [OriginEngine].
	Origin   string   `json:"origin,omitempty"`
	Selector Selector `json:"selector,omitzero"`
	// Narrowed names the engines that may have left targets out by their own
	// options, or all of them if [Scanner.Narrowed] was set.
	Narrowed []string `json:"narrowed,omitempty"`
	// Shard is set if the report holds only some of Targets. A merge clears it.
	Shard Shard `json:"shard,omitzero"`
	// Rules is a digest of a shard's rules, which the merge must have too.
	Rules string `json:"rules,omitempty"`
	// Complete is set if discovery found targets, found none twice and failed
	// nowhere. A merge also needs every shard. It says nothing of how the targets
	// then fared.
	Complete bool `json:"complete"`
	// Targets holds, by engine, the sorted ids of all the targets that were
	// discovered and selected, in every shard. See [Result.PartOf].
	Targets map[string][]string `json:"targets"`
}

// An OriginEngine finds other targets with the same options when its environment
// differs, as it does with the credentials of another account.
type OriginEngine interface {
	Engine
	// Origin names where the discovery that found these targets was led, or
	// nothing if it did not get far enough to know. It makes no call.
	Origin(found []Target) []string
}

// A NarrowedEngine can be told to pass over some of what it could scan.
type NarrowedEngine interface {
	Engine
	// Narrowed reports whether its options may leave out a target, or a part of
	// one, in the places where it looks. See [Scope.Narrowed].
	Narrowed() bool
}

// Has reports whether discovery found the target.
func (s *Scope) Has(engine, id string) bool {
	_, found := slices.BinarySearch(s.Targets[engine], id)
	return found
}

func (s *Scope) holds(engine, id string) bool {
	return s.Has(engine, id) && s.Shard.Holds(Target{Engine: engine, ID: id})
}

func (s *Scanner) scopeOf(listings []listing) *Scope {
	scope := &Scope{Request: digest(s.Request), Selector: s.Selector, Narrowed: s.narrowed(), Shard: s.Shard, Targets: map[string][]string{}}
	var origins []string
	for i, l := range listings {
		if e, ok := s.Engines[i].(OriginEngine); ok {
			origins = append(origins, e.Origin(l.targets)...)
		}
		for _, t := range l.targets {
			scope.Targets[l.name] = append(scope.Targets[l.name], t.ID)
		}
	}
	for name, ids := range scope.Targets {
		scope.Targets[name] = lists.Distinct(ids)
	}
	scope.Complete = len(scope.Targets) > 0 && len(failuresOf(listings)) == 0
	scope.Origin = digest(strings.Join(lists.Distinct(origins), "\n"))
	if !s.Shard.IsZero() {
		scope.Rules = s.Rules.digest()
	}
	return scope
}

func (s *Scanner) narrowed() (names []string) {
	for _, engine := range s.Engines {
		if e, ok := engine.(NarrowedEngine); s.Narrowed || ok && e.Narrowed() {
			names = append(names, engine.Name())
		}
	}
	return lists.Distinct(names)
}

// digest leaves out where the rules are written, and their values, which a
// report never holds. It is empty if there are no rules.
func (r Rules) digest() string {
	var text strings.Builder
	for _, rule := range r.Ignore {
		fmt.Fprintf(&text, "ignore %q %t %d\n", scrubCredentials(rule.String()), rule.Value.IsZero(), rule.Expires.Unix())
	}
	for _, rule := range r.Severity {
		fmt.Fprintf(&text, "%s %q\n", rule.Severity, scrubCredentials(rule.String()))
	}
	return digest(text.String())
}

func digest(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
