// Package shellquote writes commands that can be pasted into a POSIX shell.
package shellquote

import (
	"regexp"
	"strings"
)

// Apostrophe is how Join spells a single quote inside a word.
const Apostrophe = `'\''`

// zsh expands a word that starts with an equals sign.
var bare = regexp.MustCompile(`^[\w@%+:,./-][\w@%+:,./=-]*$`)

// Join returns the line that a shell splits into exactly these words. To set a
// variable, start with env: a first word with an equals sign is a program's name.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if !bare.MatchString(word) || i == 0 && strings.Contains(word, "=") {
			word = "'" + strings.ReplaceAll(word, "'", Apostrophe) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}
