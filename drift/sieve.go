package drift

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A piece is a run of plain text in a pattern, which all that fits it must hold.
type piece [4]byte

// A sieve finds the few rules that may fit a resource, so that the time for a
// record does not grow with the number of rules. It files each rule under the
// piece that the fewest other rules have.
type sieve struct {
	byPiece map[piece][]int
	always  []int // the rules that have no piece
}

func newSieve(rules []ignorer) sieve {
	pieces, uses := make([][]piece, len(rules)), map[piece]int{}
	for i, rule := range rules {
		pieces[i] = slices.Concat(piecesOf(rule.kind), piecesOf(rule.address), piecesOf(rule.path))
		for _, p := range pieces[i] {
			uses[p]++
		}
	}
	s := sieve{byPiece: map[piece][]int{}}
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

func piecesOf(pattern *regexp.Regexp) (pieces []piece) {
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
			pieces = appendPieces(pieces, text)
		}
	}
	return pieces
}

func appendPieces(pieces []piece, text string) []piece {
	for text = norm.NFC.String(text); len(text) >= len(piece{}); text = text[1:] {
		pieces = append(pieces, piece{text[0], text[1], text[2], text[3]})
	}
	return pieces
}

// pass returns, in order, the positions of the rules that may fit the resource
// or one of its differences.
func (s sieve) pass(res *Resource) []int {
	pieces := appendPieces(appendPieces(make([]piece, 0, 256), res.Type), res.Address)
	for _, diffs := range [][]Difference{res.Differences, res.Suppressed} {
		for _, d := range diffs {
			for _, name := range pathNames(d) {
				pieces = appendPieces(pieces, name)
			}
		}
	}
	passed := slices.Clone(s.always)
	for _, p := range pieces {
		passed = append(passed, s.byPiece[p]...)
	}
	slices.Sort(passed)
	return slices.Compact(passed)
}
