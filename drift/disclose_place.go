package drift

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/driftscan/driftscan/internal/attrpath"
)

// A place is what the names on the way to a node say about it.
type place struct {
	zone   zone
	secret bool // some name on the way is secret-bearing
	name   name // the nearest name
}

type zone int

const (
	zonePlain     zone = iota
	zoneTags           // a map of tags, or a list of them
	zoneTagPair        // one element of a list of tags
	zoneStatement      // a policy's statements
	zoneCondition      // below a statement's Condition
	zoneText           // all text here is shown
)

func placeOf(path string) place {
	var p place
	for _, step := range attrpath.Split(path) {
		if step.IsIndex {
			p = p.element()
		} else {
			p = p.member(step.Key)
		}
	}
	return p
}

func (p place) element() place {
	if p.zone == zoneTags {
		p.zone = zoneTagPair
	}
	return p
}

func (p place) member(key string) place {
	n := parseName(key)
	switch {
	case p.zone == zoneTags:
		return p.tag(key)
	case p.zone == zoneStatement && policyFields[n.whole]:
		p.zone = zoneText
	case p.zone == zoneStatement && n.whole == "condition":
		p.zone = zoneCondition
	case p.zone == zoneText || p.zone == zoneCondition:
		p.secret = p.secret || n.holdsCredential()
	case n.whole == "authorizednetwork": // Cloud SQL keeps a CIDR under the name value
		p.zone = zoneText
	case n.whole == "statement":
		p.zone = zoneStatement
	case tagWords[n.last] || tagWords[n.whole]:
		p.zone = zoneTags
		p.secret = p.secret || n.holdsCredential()
	default:
		p.zone = zonePlain
		p.secret = p.secret || n.holdsCredential() || n.holdsPayload() || environmentNames[n.whole]
	}
	p.name = n
	return p
}

// tag is the place of the value of the tag with this key.
func (p place) tag(key string) place {
	n := parseName(key)
	p.zone = zoneText
	p.secret = p.secret || n.holdsCredential() || payloadWords[n.whole] || n.last == "key"
	return p
}

// memberOf is like member, and also knows a tag in the form {Key, Value}.
func (p place) memberOf(object map[string]any, key string) place {
	// An element added to a Terraform list has the path of the list.
	if p.zone == zoneTagPair || p.zone == zoneTags && isPair(object) {
		for _, names := range [][2]string{{"Key", "Value"}, {"key", "value"}} {
			tagKey, ok := object[names[0]].(string)
			if ok && key == names[1] {
				return p.tag(tagKey)
			}
			if ok && key == names[0] {
				return p.tag("")
			}
		}
	}
	return p.member(key)
}

// isPair tells one tag from a map of tags.
func isPair(object map[string]any) bool {
	texts := 0
	for _, member := range object {
		if _, ok := member.(string); ok {
			texts++
		}
	}
	return texts == 2 && object["key"] != nil && object["value"] != nil
}

// allows reports whether the allow-list names this string in this place.
func (p place) allows(s string) bool {
	switch {
	case p.zone == zoneText, s == "", s == "true", s == "false", isNetwork(s), cloudIDShape.MatchString(s):
		return true
	case p.zone == zoneCondition:
		return false
	case s == "*", s3GroupShape.MatchString(s), grantWords[p.name.last] && grantShape.MatchString(s):
		return true
	}
	return textWords[p.name.last] || (enumWords[p.name.last] || enumWords[p.name.whole]) && enumShape.MatchString(s)
}

func isNetwork(s string) bool {
	if _, err := netip.ParsePrefix(s); err == nil {
		return true
	}
	addr, err := netip.ParseAddr(s)
	return err == nil && addr.Zone() == ""
}

// A name is an attribute's name or a map's key, split into words.
type name struct {
	words []string
	last  string
	whole string // all the words, without separators
}

func parseName(key string) name {
	var spaced strings.Builder
	runes := []rune(key)
	for i, r := range runes {
		if !unicode.IsLetter(r) {
			spaced.WriteByte(' ')
			continue
		}
		// A word starts at the D of userData and at the N of DBName, but not at the N of ARNs.
		if i > 0 && unicode.IsUpper(r) &&
			(unicode.IsLower(runes[i-1]) || i+2 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	n := name{words: strings.Fields(spaced.String())}
	n.whole = singular(strings.Join(n.words, ""))
	for i, word := range n.words {
		n.words[i] = singular(word)
		n.last = n.words[i]
	}
	return n
}

func singular(word string) string {
	if strings.HasSuffix(word, "ss") {
		return word
	}
	return strings.TrimSuffix(word, "s")
}

func (n name) holdsCredential() bool {
	if aboutWords[n.last] || harmlessNames[n.whole] {
		return false
	}
	return n.hasWord(credentialWords) ||
		slices.ContainsFunc(credentialParts, func(part string) bool { return strings.Contains(n.whole, part) })
}

func (n name) holdsPayload() bool {
	return !aboutWords[n.last] && !harmlessNames[n.whole] && n.hasWord(payloadWords)
}

func (n name) hasWord(set map[string]bool) bool {
	return slices.ContainsFunc(n.words, func(word string) bool { return set[word] })
}
