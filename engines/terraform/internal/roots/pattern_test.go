package roots_test

import (
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

func TestGlobs(t *testing.T) {
	for _, test := range []struct {
		glob, path string
		want       bool
	}{
		{"infra", "infra/a/b", true}, {"./infra/", "infra", true}, {"infra", "infrastructure", false}, {"**/test", "a/test/b", true},
		{"*/prod", "a/b/prod", false}, {"{a,b}/*", "b/c", true}, {".", ".", true}, {".", "a", false}, {"**", ".", true},
		{"cafe\u0301/*", "caf\u00e9/a", true}, {"caf[e\u0301]", "caf\u00e9", true}, {"cafe\u0301", "cafe", false},
		{"caf\u00e9", "cafe\u0301/a", true},
	} {
		globs, err := roots.ParseGlobs([]string{test.glob})
		if err != nil || globs.Match(test.path) != test.want {
			t.Errorf("%q on %q: want %t (error %v)", test.glob, test.path, test.want, err)
		}
	}
}

func TestPatternGivesBackTheFolders(t *testing.T) {
	pattern, err := roots.ParsePattern("in.fra/{project}/*/{env}-{region}")
	if err != nil {
		t.Fatal(err)
	}
	name := rapid.StringMatching(`[a-zé{}*. \n]{1,6}`)
	rapid.Check(t, func(t *rapid.T) {
		want := map[string]string{"project": name.Draw(t, "project"), "env": name.Draw(t, "env"), "region": "eu-" + name.Draw(t, "region")}
		folders := []string{"in.fra", want["project"], "x", want["env"] + "-" + want["region"]}
		path := strings.Join(append(folders, rapid.SliceOfN(name, 0, 2).Draw(t, "below")...), "/")
		if got := pattern.Labels(path); !maps.Equal(got, want) {
			t.Errorf("got %q", got)
		}
		if got := pattern.Labels(strings.Replace(path, ".", "x", 1)); got != nil {
			t.Errorf("another folder gave %q", got)
		}
	})
}
