package drift

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/jsontree"
)

// minSecretLength is the shortest string whose copies are scrubbed. Shorter
// ones, such as a parameter whose value is "prod", would match innocent text.
const minSecretLength = 8

// Secrets is a set of strings that an engine knows to be sensitive. It removes
// their copies, and anything shaped like a credential, from what the engine
// returns. The zero value is an empty set. It is not safe for concurrent use.
type Secrets struct {
	known    map[string]bool
	public   map[string]bool
	replacer *strings.Replacer // built on first use
}

// Add adds strings to the set. It ignores those shorter than 8 bytes.
func (s *Secrets) Add(secrets ...string) {
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) < minSecretLength || s.known[secret] {
			continue
		}
		if s.known == nil {
			s.known = map[string]bool{}
		}
		s.known[secret], s.replacer = true, nil
		// Of a JSON secret, the password is the part that gets copied.
		if object, ok := jsontree.Object(secret); ok {
			s.collect(object, false)
		}
	}
}

// Collect adds the strings in v that are marked [Sensitive], or that sit under
// the name of a credential, such as password.
func (s *Secrets) Collect(v Value) { s.collect(v.content().raw, false) }

func (s *Secrets) collect(node any, secret bool) {
	switch node := node.(type) {
	case sensitive:
		s.collect(node.node, true)
	case string:
		if secret {
			s.Add(node)
		}
	case []any:
		for _, element := range node {
			s.collect(element, secret)
		}
	case map[string]any:
		for key, member := range node {
			// A name speaks only for a string directly under it: a block called
			// auth also holds its method and its region.
			text, _ := member.(string)
			named := len(text) >= minSecretLength && parseName(key).holdsCredential() && !cloudIDShape.MatchString(text)
			s.collect(member, secret || named)
		}
	}
}

// Publish names the id or ARN of a managed resource. If it is shaped like one,
// its copies are not scrubbed, even though some sensitive value equals it.
func (s *Secrets) Publish(id string) {
	if cloudIDShape.MatchString(id) {
		if s.public == nil {
			s.public = map[string]bool{}
		}
		s.public[id], s.replacer = true, nil
	}
}

// Format keeps the set out of anything printed.
func (Secrets) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, Withheld) }

// Scrub replaces the secrets in text, and anything shaped like a credential,
// with [Withheld].
func (s *Secrets) Scrub(text string) string { return scrubCredentials(s.scrubKnown(text)) }

func (s *Secrets) scrubKnown(text string) string {
	if len(s.known) == 0 || len(text) < minSecretLength {
		return text
	}
	if s.replacer == nil {
		// Longest first, so that a secret that starts with another goes whole.
		longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
		var pairs []string
		for _, secret := range slices.SortedFunc(maps.Keys(s.known), longestFirst) {
			if !s.public[secret] {
				quoted := strconv.Quote(secret)
				pairs = append(pairs, secret, Withheld, quoted[1:len(quoted)-1], Withheld, url.QueryEscape(secret), Withheld)
			}
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	return s.replacer.Replace(text)
}

// ScrubResult scrubs everything in r that came from the cloud or the code:
// ids, keys in addresses and paths, notes and the error. It marks the values
// that contain a secret as sensitive. Addresses stay distinct.
func (s *Secrets) ScrubResult(r *Result) {
	r.Error = s.scrubError(r.Error)
	r.Notes = s.scrubAll(r.Notes)
	r.Resources = slices.Clone(r.Resources)
	seen := map[string]int{}
	for i := range r.Resources {
		res := &r.Resources[i]
		if address := s.scrubKeys(res.Address); address != res.Address {
			if seen[address]++; seen[address] > 1 {
				address = strings.Replace(address, Withheld, fmt.Sprintf("(withheld %d)", seen[address]), 1)
			}
			res.Address = address
		}
		res.ID = s.Scrub(res.ID)
		res.Notes = s.scrubAll(res.Notes)
		res.Differences = s.scrubDifferences(res.Differences)
		res.Suppressed = s.scrubDifferences(res.Suppressed)
	}
}

var quotedKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]`)

// scrubKeys scrubs only the keys of an address. Its names are written in the
// code, so one that equals a secret gives nothing away.
func (s *Secrets) scrubKeys(address string) string {
	if !strings.Contains(address, `["`) {
		return address
	}
	return quotedKey.ReplaceAllStringFunc(address, s.Scrub)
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
		d.Path, d.Why = path, s.Scrub(d.Why)
		d.Expected, d.Actual = s.scrubValue(d.Expected, blind), s.scrubValue(d.Actual, blind)
	}
	return diffs
}

// scrubPath leaves the first name alone: it is the provider's, not the user's.
func (s *Secrets) scrubPath(path string) string {
	if path == "" {
		return path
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
	case c.hasRaw && all:
		return Sensitive(v)
	case c.hasRaw && len(s.known) > 0:
		return content{raw: s.marked(c.raw), hasRaw: true}.value()
	}
	return v
}

// marked returns the tree with every node that contains a secret marked.
func (s *Secrets) marked(node any) any {
	switch n := node.(type) {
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
