package drift

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/driftscan/driftscan/internal/jsontree"
)

// Secrets is a set of strings that an engine knows to be sensitive. It removes
// their copies, and anything shaped like a credential, from what the engine
// returns. The zero value is an empty set. It is not safe for concurrent use.
type Secrets struct {
	// A closure, for the same reason as in Value.
	open func() *secretSet
}

func (s *Secrets) set() *secretSet {
	if s.open == nil {
		set := &secretSet{secretOf: map[string]string{}, lengths: map[string][]int{}, public: map[string]bool{}}
		s.open = func() *secretSet { return set }
	}
	return s.open()
}

// Add adds strings to the set. It ignores those shorter than 8 bytes.
func (s *Secrets) Add(secrets ...string) {
	for _, secret := range secrets {
		if !s.set().add(strings.TrimSpace(secret)) {
			continue
		}
		// HTTP clients quote a URL with its password masked, which is no longer a copy of it.
		if at := strings.LastIndexByte(secret, '@'); at > 0 && strings.Contains(secret[:at], "://") {
			s.set().add(strings.TrimSpace(secret[at:]))
		}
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
	case json.Number:
		s.collect(node.String(), secret)
	case []any:
		for _, element := range node {
			s.collect(element, secret)
		}
	case map[string]any:
		for key, member := range node {
			// A name speaks only for a string directly under it: a block called
			// auth also holds its method and its region.
			text, _ := member.(string)
			named := len(text) >= minSecretLength && parseName(nameOf(node, key)).holdsCredential() && !cloudIDShape.MatchString(text)
			s.collect(member, secret || named)
		}
	}
}

// nameOf returns the name of an object's member: its key, or, for the value of
// a pair such as a tag or an environment variable, what the pair calls it.
func nameOf(object map[string]any, key string) string {
	for _, nameKey := range pairKeys[key] {
		if name, ok := object[nameKey].(string); ok {
			return name
		}
	}
	return key
}

// Publish names the id or ARN of a managed resource. If it is shaped like one,
// its copies are not scrubbed, even though some sensitive value equals it.
func (s *Secrets) Publish(id string) {
	if cloudIDShape.MatchString(id) {
		s.set().public[id] = true
	}
}

// IsCloudID reports whether id is shaped like an ARN or a cloud's own id, such
// as sg-0a1b2c3d. Those of managed resources are no secret: see [Secrets.Publish].
func IsCloudID(id string) bool { return cloudIDShape.MatchString(id) }

// Format keeps the set out of anything printed.
func (Secrets) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, Withheld) }

// Scrub replaces the secrets in text, and anything shaped like a credential,
// with [Withheld].
func (s *Secrets) Scrub(text string) string { return scrubCredentials(s.scrubKnown(text)) }

func (s *Secrets) scrubKnown(text string) string {
	if s.open == nil {
		return text
	}
	return s.open().scrub(text)
}
