package attrpath_test

import (
	"slices"
	"testing"

	"github.com/driftscan/driftscan/internal/attrpath"
)

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{`tags["a/b"]`, "rule[0].port", "/Tags/0", `["`, "..[]", "é\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		attrpath.Split(text) // any text is a path
		path := attrpath.Key(attrpath.Index(attrpath.Key("", text), 7), text)
		if got, want := attrpath.Split(path), []attrpath.Step{{Key: text}, {Key: "7", IsIndex: true}, {Key: text}}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	})
}
