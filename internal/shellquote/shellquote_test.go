package shellquote_test

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/driftscan/driftscan/internal/seeded"
	"github.com/driftscan/driftscan/internal/shellquote"
)

func TestPlainWordsStayBare(t *testing.T) {
	t.Parallel()
	got := shellquote.Join("terraform", "-chdir=infra/net", `-target=a.b["it's"]`, "")
	if want := `terraform -chdir=infra/net '-target=a.b["it'\''s"]' ''`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAShellReadsTheSameWords(t *testing.T) {
	t.Parallel()
	word := rapid.StringOf(rapid.RuneFrom([]rune("ab1 \t\n'\"\\$`*?[]{}()~#!&|;<>=,%é-")))
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 5).Draw(t, "words")
		line := shellquote.Join(append([]string{"printf", `%s\0`}, words...)...)
		out, err := exec.CommandContext(t.Context(), "sh", "-c", line).Output()
		if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
			t.Fatalf("%s printed %q (%v), want %q", line, out, err, want)
		}
	})
}
