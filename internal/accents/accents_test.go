package accents_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/internal/accents"
)

func TestAsSaved(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	dir := t.TempDir()
	t.Chdir(dir)
	for _, path := range []string{decomposed + "/" + composed, "both/" + composed, "both/" + decomposed} {
		if err := os.MkdirAll(path, 0o750); err != nil {
			t.Fatal(err)
		}
	}
	want := map[string]string{
		composed + "/" + decomposed:  decomposed + "/" + composed,
		dir + "/" + composed + "/":   dir + "/" + decomposed + "/",
		"both/../" + composed + "/x": "both/../" + decomposed + "/x",
		"none/" + composed:           "none/" + composed,
		"cafe":                       "cafe",
		"":                           "",
	}
	if both, _ := os.ReadDir("both"); len(both) == 2 { // macOS takes them for one
		want["both/"+composed], want["both/"+decomposed] = "both/"+composed, "both/"+decomposed
	}
	for typed, saved := range want {
		if _, err := os.Lstat(typed); err == nil {
			saved = typed
		}
		if got := accents.AsSaved(typed); got != filepath.FromSlash(saved) {
			t.Errorf("%+q gives %+q, want %+q", typed, got, saved)
		}
	}
}
