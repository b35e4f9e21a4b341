package drift

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftscan/driftscan/internal/shellquote"
)

// ScrubResult scrubs everything in r that came from the cloud or the code:
// ids, keys in addresses and paths, notes, remedies and the error. It marks the
// values that contain a secret as sensitive. Addresses stay distinct. A key, a
// claim or a command that holds a secret is dropped: altered, it would be wrong.
func (s *Secrets) ScrubResult(r *Result) {
	r.Error = s.scrubError(r.Error)
	r.Notes = s.scrubAll(r.Notes)
	r.Resources = slices.Clone(r.Resources)
	s.scrubAddresses(r.Resources)
	scrubSteps := s.stepScrubber()
	for i := range r.Resources {
		res := &r.Resources[i]
		res.ID = s.Scrub(res.ID)
		s.scrubLocation(res)
		res.Notes = s.scrubAll(res.Notes)
		res.Claims = slices.DeleteFunc(slices.Clone(res.Claims), s.isIn)
		res.Remedy = Remedy{Revert: scrubSteps(res.Remedy.Revert), Accept: scrubSteps(res.Remedy.Accept)}
		res.Differences = s.scrubDifferences(res.Differences)
		res.Suppressed = s.scrubDifferences(res.Suppressed)
	}
}

// withheldMark also starts the numbered form that keeps addresses distinct.
const withheldMark = "(withheld"

// isIn reports whether text holds a secret, or did before it was scrubbed.
func (s *Secrets) isIn(text string) bool {
	return strings.Contains(text, withheldMark) || s.Scrub(text) != text
}

// stepScrubber returns a function that scrubs steps. It remembers its answers,
// since a target's findings share most of their steps.
func (s *Secrets) stepScrubber() func([]Step) []Step {
	text, command := remembered(s.Scrub), remembered(s.scrubCommand)
	return func(steps []Step) []Step {
		steps = slices.Clone(steps)
		for i, step := range steps {
			steps[i].Text, steps[i].Command = text(step.Text), command(step.Command)
		}
		return steps
	}
}

func (s *Secrets) scrubCommand(command string) string {
	// Quoting splits a secret that has an apostrophe. A character that does not
	// print would not survive being shown and pasted.
	unquoted := strings.ReplaceAll(command, shellquote.Apostrophe, "'")
	if s.isIn(unquoted) || strings.ContainsFunc(unquoted, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return ""
	}
	return command
}

var quotedKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]`)

// scrubAddresses scrubs only the keys of each address. Its names are written in
// the code, so one that equals a secret gives nothing away.
func (s *Secrets) scrubAddresses(resources []Resource) {
	taken := make(map[string]bool, len(resources))
	for i := range resources {
		taken[resources[i].Address] = true
	}
	numbers := map[string]int{}
	for i := range resources {
		scrubbed := s.scrubKeys(resources[i].Address)
		if scrubbed == resources[i].Address {
			continue
		}
		address := scrubbed
		for taken[address] {
			numbers[scrubbed]++
			address = strings.Replace(scrubbed, Withheld, fmt.Sprintf("(withheld %d)", numbers[scrubbed]+1), 1)
		}
		resources[i].Address, taken[address] = address, true
	}
}

func (s *Secrets) scrubKeys(address string) string {
	if !strings.Contains(address, `["`) {
		return address
	}
	return quotedKey.ReplaceAllStringFunc(address, func(key string) string {
		return `["` + s.Scrub(key[2:len(key)-2]) + `"]`
	})
}

func (s *Secrets) scrubError(e *Error) *Error {
	if e == nil {
		return nil
	}
	scrubbed := *e
	scrubbed.Message, scrubbed.Hint = s.Scrub(e.Message), s.Scrub(e.Hint)
	return &scrubbed
}

func (s *Secrets) scrubAll(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = s.Scrub(text)
	}
	return texts
}

func (s *Secrets) scrubDifferences(diffs []Difference) []Difference {
	diffs = slices.Clone(diffs)
	for i := range diffs {
		d := &diffs[i]
		path := s.scrubPath(d.Path)
		// Disclosure goes by the names in the path. With one gone, it cannot judge.
		blind := path != d.Path
		d.Path, d.Why, d.Note = path, s.Scrub(d.Why), s.Scrub(d.Note)
		if s.isIn(d.Key) {
			d.Key = ""
		}
		d.Expected, d.Actual = s.scrubValue(d.Expected, blind), s.scrubValue(d.Actual, blind)
	}
	return diffs
}

// scrubPath leaves the first name alone: it is the provider's, not the user's.
func (s *Secrets) scrubPath(path string) string {
	if path == "" || path[0] == '[' {
		return s.Scrub(path)
	}
	end := strings.IndexAny(path[1:], "./[") + 1
	if end == 0 {
		return path
	}
	return path[:end] + s.Scrub(path[end:])
}

func (s *Secrets) scrubValue(v Value, all bool) Value {
	c := v.content()
	switch {
	case all:
		return v.asSensitive()
	case c.hasRaw && s.open != nil:
		return content{raw: s.marked(c.raw), hasRaw: true}.value()
	}
	return v
}

// marked returns the tree with every node that contains a secret marked.
func (s *Secrets) marked(node any) any {
	switch n := node.(type) {
	case json.Number:
		if s.scrubKnown(n.String()) != n.String() {
			return sensitive{n}
		}
	case string:
		if s.scrubKnown(n) != n {
			return sensitive{n}
		}
		// Escapes inside a policy can hide a copy from the search above.
		if policy, ok := parsePolicy(n); ok && holdsSensitive(s.marked(policy)) {
			return sensitive{n}
		}
	case map[string]any:
		for key := range n {
			if s.scrubKnown(key) != key {
				return sensitive{n}
			}
		}
	}
	return mapChildren(node, s.marked)
}
