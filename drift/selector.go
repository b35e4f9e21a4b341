package drift

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/driftscan/driftscan/internal/accents"
)

// A Selector chooses targets by their labels. The zero value chooses all.
type Selector struct {
	terms []term
}

// A term is one condition on one label.
type term struct {
	text, key string
	negated   bool
	value     *regexp.Regexp // nil asks only whether the label is there
}

func (t term) isAbout(label string) bool { return accents.Same(t.key, label) }

var termShape = regexp.MustCompile(`^(?:(!?)\s*([^\s=!<>()|*]+)|([^\s=!<>()|*]+)\s*(!=|==?)([^=~].*|))$`)

// ParseSelector reads conditions that are separated by commas, all of which
// must hold:
//
//	env=prod      the label has this value; * stands for any text
//	env=dev|test  it has one of these values
//	env!=dev      it has another value, or is missing
//	env           it is present
//	!env          it is missing
//
// Empty text gives the zero Selector.
func ParseSelector(text string) (Selector, error) {
	var s Selector
	for part := range strings.SplitSeq(norm.NFC.String(text), ",") {
		if part = strings.TrimSpace(strings.Map(plainSpace, part)); part == "" {
			continue
		}
		t, ok := parseTerm(part)
		if !ok {
			return Selector{}, Errorf(ErrConfiguration, "the selector %q has a condition that cannot be read: %q", text, part).
				WithHint("Write label=value, label!=value, label or !label. Separate conditions with commas, and values with |.")
		}
		s.terms = append(s.terms, t)
	}
	slices.SortFunc(s.terms, func(a, b term) int { return strings.Compare(a.text, b.text) })
	s.terms = slices.CompactFunc(s.terms, func(a, b term) bool { return a.text == b.text })
	return s, nil
}

// plainSpace keeps a no-break space, as pasted from a page, out of a label's name.
func plainSpace(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	return r
}

func parseTerm(text string) (term, bool) {
	m := termShape.FindStringSubmatch(text)
	if m == nil {
		return term{}, false
	}
	if not, key := m[1], m[2]; key != "" {
		return term{text: not + key, key: key, negated: not != ""}, true
	}
	key, operator := m[3], strings.Replace(m[4], "==", "=", 1)
	var values, sources []string
	for value := range strings.SplitSeq(m[5], "|") {
		// An empty value is most often a shell variable that was not set, and a
		// second = a missing comma. After != either would choose everything.
		if value = strings.Trim(value, ` "'“”‘’`); value == "" || strings.Contains(value, "=") {
			return term{}, false
		}
		values, sources = append(values, value), append(sources, globSource(value, regexp.QuoteMeta))
	}
	if values[0][0] == '~' {
		values[0] = `"` + values[0] + `"` // or it would be read back as the operator =~
	}
	return term{
		text: key + operator + strings.Join(values, "|"), key: key, negated: operator == "!=",
		value: anchored("(?:"+strings.Join(sources, "|")+")", "$"),
	}, true
}

// Matches reports whether the labels meet every condition.
func (s Selector) Matches(labels map[string]string) bool {
	return !slices.ContainsFunc(s.terms, func(t term) bool { return hasLabel(labels, t.key, t.value) == t.negated })
}

// IsZero reports whether the selector has no condition.
func (s Selector) IsZero() bool { return len(s.terms) == 0 }

// Names reports whether a condition is about this label.
func (s Selector) Names(label string) bool {
	return slices.ContainsFunc(s.terms, func(t term) bool { return t.isAbout(label) })
}

// Without returns the selector less its conditions on these labels. An engine
// filters by it while it does not know their values yet.
func (s Selector) Without(labels ...string) Selector {
	return Selector{slices.DeleteFunc(slices.Clone(s.terms), func(t term) bool { return slices.ContainsFunc(labels, t.isAbout) })}
}

// String returns the conditions in a fixed order and spelling.
func (s Selector) String() string {
	texts := make([]string, len(s.terms))
	for i, t := range s.terms {
		texts[i] = t.text
	}
	return strings.Join(texts, ",")
}

// Equal reports whether two selectors have the same conditions.
func (s Selector) Equal(other Selector) bool { return s.String() == other.String() }

// MarshalText writes the same as String.
func (s Selector) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads the same as [ParseSelector].
func (s *Selector) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSelector(string(text))
	return err
}
