package drift

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/driftscan/driftscan/internal/attrpath"
)

// Glob libraries read brackets as character classes, and addresses are full of
// brackets. So patterns have a syntax of their own, with * as its one wildcard.

var wildcard = regexp.MustCompile(`\\\*|\*+`)

// globSource returns a glob as a regular expression. literal quotes its plain parts.
func globSource(glob string, literal func(string) string) string {
	var source strings.Builder
	done := 0
	glob = norm.NFC.String(strings.ToValidUTF8(glob, "\ufffd"))
	for _, at := range wildcard.FindAllStringIndex(glob, -1) {
		source.WriteString(literal(glob[done:at[0]]))
		if glob[at[0]] == '*' {
			source.WriteString(".*")
		} else {
			source.WriteString(`\*`)
		}
		done = at[1]
	}
	return source.String() + literal(glob[done:])
}

func anchored(source, end string) *regexp.Regexp { return regexp.MustCompile(`(?s)^` + source + end) }

func compileGlob(glob string) *regexp.Regexp {
	if glob == "" {
		return nil
	}
	return anchored(globSource(glob, regexp.QuoteMeta), "$")
}

// The text report writes root#prod as "root (prod)".
var shownWorkspace = regexp.MustCompile(` \(([^()]+)\)$`)

func compileTarget(glob string) *regexp.Regexp {
	if glob == "" {
		return nil
	}
	typed := cmp.Or(strings.TrimPrefix(strings.TrimSuffix(glob, "/"), "./"), glob)
	typed = shownWorkspace.ReplaceAllString(typed, "#$1")
	sources := slices.Compact([]string{globSource(glob, regexp.QuoteMeta), globSource(typed, regexp.QuoteMeta)})
	return anchored("(?:"+strings.Join(sources, "|")+")", "(?:$|#)")
}

// The first form of a key is Terraform's own. The others are how it looks after
// a JSON report, a word processor or a shell.
var pastedKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\[\\"(.*?)\\"\]|\[['‘“](.*?)['’”]\]|\[([^\]]*[^\]\d*][^\]]*)\]`)

// requoted puts every key in the double quotes that addresses and paths use.
func requoted(glob string) string {
	glob = pastedKey.ReplaceAllStringFunc(glob, func(key string) string {
		if strings.HasPrefix(key, `["`) {
			return key
		}
		return pastedKey.ReplaceAllString(key, `["$1$2$3"]`)
	})
	// A pasted ["*.example.com"] is one DNS name, not every name in the zone.
	return strings.ReplaceAll(glob, `["*.`, `["\*.`)
}

func compileAddress(glob string) *regexp.Regexp {
	if glob == "" {
		return nil
	}
	return anchored(globSource(requoted(glob), regexp.QuoteMeta), `(?:$|[.\[])`)
}

// stepSeparator joins the steps of a path, whose keys may hold dots and slashes.
const stepSeparator = "\x00"

func joinedSteps(path string) string {
	var keys []string
	for _, step := range attrpath.Split(path) {
		keys = append(keys, step.Key)
	}
	return strings.Join(keys, stepSeparator)
}

// A separator in a pattern skips list positions, and also fits a dot or a slash
// inside a key: people write tags.kubernetes.io/role without the quotes.
var separators = func() *strings.Replacer {
	const separator = `(?:\x00\d+)*[\x00./]`
	return strings.NewReplacer(stepSeparator, separator, `\.`, separator, "/", separator)
}()

func compilePath(glob string) *regexp.Regexp {
	if glob == "" {
		return nil
	}
	// Split reads a quoted key as a Go string, in which \* is no escape.
	glob = quotedKey.ReplaceAllStringFunc(requoted(glob), func(key string) string { return strings.ReplaceAll(key, `\*`, `\\*`) })
	literal := func(text string) string { return separators.Replace(regexp.QuoteMeta(text)) }
	return anchored(globSource(joinedSteps(glob), literal), `(?:$|\x00)`)
}

var tagElement = regexp.MustCompile(`^(?:/(\w*Tags)/\d+|(tags?)(?:\[\d+\])?)$`)

// pathNames returns the names that a rule may know a difference by: its path
// and, for a tag, the tag's key. A deletion has none.
func pathNames(d Difference) []string {
	if d.Path == "" {
		return nil
	}
	own := joinedSteps(d.Path)
	if key, ok := strings.CutPrefix(own, "tags_all"+stepSeparator); ok {
		return []string{own, "tags" + stepSeparator + key}
	}
	if list := tagElement.FindStringSubmatch(d.Path); list != nil {
		if key, ok := tagKeyOf(d); ok {
			return []string{own, list[1] + list[2] + stepSeparator + key, "tags" + stepSeparator + key}
		}
	}
	return []string{own}
}

// tagKeyOf returns the key of a tag in the form {Key, Value}, if both sides agree on it.
func tagKeyOf(d Difference) (string, bool) {
	var keys []string
	for _, side := range []Value{d.Expected, d.Actual} {
		if side.IsZero() {
			continue
		}
		tag, _ := side.content().shown.(map[string]any)
		upper, _ := tag["Key"].(string)
		lower, _ := tag["key"].(string)
		keys = append(keys, cmp.Or(upper, lower))
	}
	if keys = slices.Compact(keys); len(keys) != 1 || keys[0] == "" {
		return "", false
	}
	return keys[0], true
}
