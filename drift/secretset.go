package drift

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// minSecretLength is the shortest string whose copies are scrubbed. Shorter
// ones, such as a parameter whose value is "prod", would match innocent text.
const minSecretLength = 8

// A secretSet finds the copies of many strings in a text. It does the job of a
// strings.Replacer, which would have to be rebuilt after each addition, and
// would leave a part of one of two secrets that overlap.
type secretSet struct {
	secretOf map[string]string // by each of its spellings
	lengths  map[string][]int  // of the spellings, in rising order, by their first bytes
	public   map[string]bool
}

// add reports whether the secret is new.
func (s *secretSet) add(secret string) bool {
	if len(secret) < minSecretLength || s.secretOf[secret] == secret {
		return false
	}
	for _, spelling := range spellings(secret) {
		s.secretOf[spelling] = secret
		head := spelling[:minSecretLength]
		if i, found := slices.BinarySearch(s.lengths[head], len(spelling)); !found {
			s.lengths[head] = slices.Insert(s.lengths[head], i, len(spelling))
		}
	}
	return true
}

// spellings returns the forms in which tools quote a string. None is shorter
// than the string.
func spellings(secret string) []string {
	inGo := strconv.Quote(secret)
	inJSON, _ := json.Marshal(secret) // a string always marshals
	return []string{
		secret, inGo[1 : len(inGo)-1], string(inJSON[1 : len(inJSON)-1]),
		url.QueryEscape(secret), url.PathEscape(secret), base64.RawStdEncoding.EncodeToString([]byte(secret)),
	}
}

// scrub replaces each stretch of text that secrets cover with Withheld.
func (s *secretSet) scrub(text string) string {
	var out strings.Builder
	done := 0 // text[:done] is written or withheld
	for i := 0; i+minSecretLength <= len(text); i++ {
		n := s.longestAt(text[i:])
		if n == 0 {
			continue
		}
		if i >= done {
			out.WriteString(text[done:i])
			out.WriteString(Withheld)
		}
		done = max(done, i+n)
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// longestAt returns the length of the longest secret that text starts with.
func (s *secretSet) longestAt(text string) int {
	for _, n := range slices.Backward(s.lengths[text[:minSecretLength]]) {
		if n > len(text) {
			continue
		}
		if secret, ok := s.secretOf[text[:n]]; ok && !s.public[secret] {
			return n
		}
	}
	return 0
}
