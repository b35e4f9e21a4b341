// Package attrpath builds and splits the paths of differences. A path has one
// of two forms: Terraform's, as in tags["a/b"] or rule[0].port, and
// CloudFormation's, which starts with a slash, as in /Tags/0/Value.
package attrpath

import (
	"strconv"
	"strings"
	"unicode"
)

// A Step is one part of a path: a key, or a position in a list.
type Step struct {
	Key     string // for an index, its digits
	IsIndex bool
}

// Key returns the path of the named member of the object at path.
// CloudFormation's form has no escapes: a key with a slash splits into several.
func Key(path, key string) string {
	switch {
	case path == "/":
		return path + key
	case strings.HasPrefix(path, "/"):
		return path + "/" + key
	case !isBare(key):
		return path + "[" + strconv.Quote(key) + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

// Index returns the path of element i of the list at path.
func Index(path string, i int) string {
	if strings.HasPrefix(path, "/") {
		return Key(path, strconv.Itoa(i))
	}
	return path + "[" + strconv.Itoa(i) + "]"
}

// Split returns the steps of a path in either form. It accepts any text: what
// does not parse becomes a key.
func Split(path string) []Step {
	var steps []Step
	if rest, ok := strings.CutPrefix(path, "/"); ok {
		for key := range strings.SplitSeq(rest, "/") {
			steps = append(steps, Step{Key: key, IsIndex: isDigits(key)})
		}
		return steps
	}
	for path != "" {
		var step Step
		step, path = cut(path)
		steps = append(steps, step)
	}
	return steps
}

func cut(path string) (Step, string) {
	if inner, ok := strings.CutPrefix(path, "["); ok {
		if quoted, err := strconv.QuotedPrefix(inner); err == nil {
			key, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
			return Step{Key: key}, strings.TrimPrefix(inner[len(quoted):], "]")
		}
		key, rest, _ := strings.Cut(inner, "]")
		return Step{Key: key, IsIndex: isDigits(key)}, rest
	}
	path = strings.TrimPrefix(path, ".")
	end := strings.IndexAny(path, ".[")
	if end < 0 {
		end = len(path)
	}
	return Step{Key: path[:end]}, path[end:]
}

func isBare(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func isDigits(s string) bool {
	return s != "" && strings.Trim(s, "0123456789") == ""
}
