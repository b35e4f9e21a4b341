package attrpath_test

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/internal/attrpath"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

func TestBuild(t *testing.T) {
	for want, got := range map[string]string{
		"tags":          attrpath.Key("", "tags"),
		"tags.Owner":    attrpath.Key("tags", "Owner"),
		`tags["a/b"]`:   attrpath.Key("tags", "a/b"),
		`tags[""]`:      attrpath.Key("tags", ""),
		`["/a"]`:        attrpath.Key("", "/a"),
		"rule[0].port":  attrpath.Key(attrpath.Index("rule", 0), "port"),
		"/Tags":         attrpath.Key("/", "Tags"),
		"/Tags/0/Value": attrpath.Key(attrpath.Index("/Tags", 0), "Value"),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSplitAcceptsBrokenPaths(t *testing.T) {
	for path, want := range map[string][]attrpath.Step{
		"":       nil,
		"a[":     {{Key: "a"}, {}},
		`a["b`:   {{Key: "a"}, {Key: `"b`}},
		"a[b].c": {{Key: "a"}, {Key: "b"}, {Key: "c"}},
		"a..b":   {{Key: "a"}, {}, {Key: "b"}},
	} {
		if got := attrpath.Split(path); !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %v, want %v", path, got, want)
		}
	}
}

func TestSplitUndoesKeyAndIndex(t *testing.T) {
	forms := map[string]*rapid.Generator[string]{
		"":  rapid.OneOf(rapid.String(), rapid.StringMatching(`[a0."\[\]/\\]{0,4}`)),
		"/": rapid.StringMatching(`[^/0-9][^/]{0,4}`),
	}
	for root, keys := range forms {
		rapid.Check(t, func(t *rapid.T) {
			path := root
			var steps []attrpath.Step
			for range rapid.IntRange(1, 5).Draw(t, "length") {
				if rapid.Bool().Draw(t, "is index") {
					i := rapid.IntMin(0).Draw(t, "index")
					path, steps = attrpath.Index(path, i), append(steps, attrpath.Step{Key: strconv.Itoa(i), IsIndex: true})
				} else {
					key := keys.Draw(t, "key")
					path, steps = attrpath.Key(path, key), append(steps, attrpath.Step{Key: key})
				}
			}
			if got := attrpath.Split(path); !slices.Equal(got, steps) {
				t.Fatalf("Split(%q) = %v, want %v", path, got, steps)
			}
		})
	}
}
