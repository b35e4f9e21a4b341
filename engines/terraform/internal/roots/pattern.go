package roots

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Globs match the path of a root, or a folder above it.
type Globs []string

// ParseGlobs checks globs, and drops a leading ./ and a trailing slash.
func ParseGlobs(texts []string) (Globs, error) {
	var globs Globs
	for _, text := range texts {
		glob, err := clean(text)
		if err != nil {
			return nil, err
		}
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("%q is not a valid glob", text)
		}
		globs = append(globs, glob)
	}
	return globs, nil
}

func clean(text string) (string, error) {
	cleaned := path.Clean(filepath.ToSlash(strings.TrimSpace(text)))
	if strings.TrimSpace(text) == "" || path.IsAbs(cleaned) || strings.HasPrefix(cleaned+"/", "../") {
		return "", fmt.Errorf("%q is not a path within the repository, as in a root's id", text)
	}
	return norm.NFC.String(cleaned), nil
}

// Match reports whether any glob does. "." is only the root at the top.
func (g Globs) Match(rootPath string) bool {
	rootPath = norm.NFC.String(rootPath)
	return slices.ContainsFunc(g, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, rootPath) || glob != "." && doublestar.MatchUnvalidated(glob+"/**", rootPath)
	})
}

// A Pattern takes labels from a path, as in infra/{project}/*/{env}-{region}.
type Pattern struct{ re *regexp.Regexp }

var patternPart = regexp.MustCompile(`\{[A-Za-z_]\w*\}|(?s:.)`)

// ParsePattern reads a pattern of names in braces, *, ** and plain text.
func ParsePattern(text string) (Pattern, error) {
	cleaned, err := clean(text)
	if err != nil {
		return Pattern{}, err
	}
	var expr strings.Builder
	var names []string
	for segment := range strings.SplitSeq(cleaned, "/") {
		if segment == "**" {
			expr.WriteString(`(?:[^/]+/)*`)
			continue
		}
		for _, part := range patternPart.FindAllString(segment, -1) {
			switch name := strings.Trim(part, "{}"); {
			case name == "":
				return Pattern{}, fmt.Errorf("%q has braces that do not hold a name of letters, digits and _", text)
			case part == "*":
				expr.WriteString(`[^/]*`)
			case name == part:
				expr.WriteString("(?:" + regexp.QuoteMeta(part) + "|" + regexp.QuoteMeta(norm.NFD.String(part)) + ")")
			case slices.Contains(names, name):
				return Pattern{}, fmt.Errorf("%q has %s twice", text, part)
			default:
				names = append(names, name)
				expr.WriteString(`(?P<` + name + `>[^/]+?)`)
			}
		}
		expr.WriteByte('/')
	}
	if len(names) == 0 {
		return Pattern{}, fmt.Errorf("%q names no label, such as {env}", text)
	}
	re, err := regexp.Compile("^" + expr.String())
	return Pattern{re}, err
}

// Names returns the names of the labels that the pattern gives.
func (p Pattern) Names() []string { return p.re.SubexpNames()[1:] }

// Labels returns nil unless the pattern matches the path or a folder above it.
// They are spelt as in the path.
func (p Pattern) Labels(rootPath string) map[string]string {
	match := p.re.FindStringSubmatch(rootPath + "/")
	if match == nil || rootPath == "." {
		return nil
	}
	labels := map[string]string{}
	for i, name := range p.Names() {
		labels[name] = match[i+1]
	}
	return labels
}
