package drift

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A piece is four bytes of plain text in one field of a rule. All that fits the
// rule has them in that field.
type piece struct {
	field field
	text  [4]byte
}

type field uint32

const (
	inTarget field = iota
	inLabel
	inType
	inAddress
	inPath
)

// A sieve finds the rules that fit a resource, in a time that hardly grows with
// their number. It files each under the piece that the fewest others have.
type sieve struct {
	rules   []*matcher
	byPiece map[piece][]int
	always  []int // the rules that have no piece
}

func newSieve(rules []*matcher) *sieve {
	pieces, uses := make([][]piece, len(rules)), map[piece]int{}
	for i, rule := range rules {
		pieces[i] = rule.pieces()
		for _, p := range pieces[i] {
			uses[p]++
		}
	}
	s := &sieve{rules: rules, byPiece: map[piece][]int{}}
	for i, own := range pieces {
		if len(own) == 0 {
			s.always = append(s.always, i)
			continue
		}
		rarest := slices.MinFunc(own, func(a, b piece) int { return uses[a] - uses[b] })
		s.byPiece[rarest] = append(s.byPiece[rarest], i)
	}
	return s
}

func (m *matcher) pieces() []piece {
	pieces := slices.Concat(inTarget.piecesOf(m.target), inType.piecesOf(m.kind), inAddress.piecesOf(m.address), inPath.piecesOf(m.path))
	for _, pattern := range m.labels {
		pieces = append(pieces, inLabel.piecesOf(pattern)...)
	}
	return pieces
}

func (f field) piecesOf(pattern *regexp.Regexp) (pieces []piece) {
	if pattern == nil {
		return nil
	}
	tree, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil || tree.Op != syntax.OpConcat {
		return nil
	}
	for _, part := range tree.Sub {
		if part.Op != syntax.OpLiteral {
			continue
		}
		// U+FFFD also fits any byte that is not UTF-8.
		for text := range strings.SplitSeq(string(part.Rune), string(utf8.RuneError)) {
			pieces = slices.AppendSeq(pieces, f.cut(text))
		}
	}
	return pieces
}

func (f field) cut(text string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for text = norm.NFC.String(text); len(text) >= 4 && yield(piece{f, [4]byte{text[0], text[1], text[2], text[3]}}); {
			text = text[1:]
		}
	}
}

// appendFiled appends the positions of the rules that are filed under a piece of text.
func (s *sieve) appendFiled(found []int, f field, text string) []int {
	for p := range f.cut(text) {
		found = append(found, s.byPiece[p]...)
	}
	return found
}

// A sifter is a sieve at work in one target.
type sifter struct {
	*sieve
	target Target
	// general holds, in order, the rules that fit the target and are filed under no
	// piece of a resource. Those for the whole target are among them.
	general []int
	holds   map[int]bool // by position, whether a rule that was tried fits the target
}

func (s *sieve) in(t Target) *sifter {
	f := &sifter{sieve: s, target: t, holds: map[int]bool{}}
	found := s.appendFiled(slices.Clone(s.always), inTarget, t.ID)
	for _, value := range t.Labels {
		found = s.appendFiled(found, inLabel, value)
	}
	f.general = f.holding(found)
	return f
}

// holding sorts the positions, and keeps each once if its rule fits the target.
func (f *sifter) holding(found []int) []int {
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(i int) bool {
		holds, tried := f.holds[i]
		if !tried {
			holds = f.rules[i].fitsTarget(f.target)
			f.holds[i] = holds
		}
		return !holds
	})
}

// fitting returns, in order, the positions of the rules that fit the target and
// the resource, and whose path may fit one of its differences.
func (f *sifter) fitting(res *Resource) []int {
	found := slices.Clone(f.general)
	if len(f.byPiece) > 0 {
		found = f.appendFiled(f.appendFiled(found, inType, res.Type), inAddress, res.Address)
		for _, diffs := range [][]Difference{res.Differences, res.Suppressed} {
			for _, d := range diffs {
				for _, name := range pathNames(d) {
					found = f.appendFiled(found, inPath, name)
				}
			}
		}
	}
	return slices.DeleteFunc(f.holding(found), func(i int) bool { return !f.rules[i].fitsResource(res) })
}
