package addr_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"a.b": "a.b", " module.m\r\n": "module.m", `module.m[ "x" ].a.b[01]`: `module.m["x"].a.b[1]`,
		`a.b["\u00e9"]`: `a.b["é"]`, `a.b["$${x}"]`: `a.b["$${x}"]`,
		"": "", "a": "", "a[0]": "", `a["b"].c`: "", "a.b[x]": "", "a.b[*]": "", "a.*": "", "a.b[1.5]": "", "a.b[0][1]": "",
		"-destroy": "", "a.b -lock=true": "", "a.b,c.d": "",
	} {
		if got, err := addr.Parse(text); got != want || (err != nil) != (want == "") {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestContains(t *testing.T) {
	for _, test := range []struct {
		outer, address string
		want           bool
	}{
		{"a.b", "a.b", true}, {"a.b", "a.b[0]", true}, {"module.m", `module.m["x"].a.b`, true}, {"module.m[0]", "module.m[0].a.b", true},
		{"a.b", "a.bc", false}, {"a.b[1]", "a.b[10]", false}, {"a.b[0]", "a.b", false}, {"a.b", "module.m.a.b", false},
	} {
		if got := addr.Contains(test.outer, test.address); got != test.want {
			t.Errorf("Contains(%q, %q) = %v", test.outer, test.address, got)
		}
	}
}

func TestAnyKeyParsesBackAndLeavesTheBlock(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"`, `\`, "]", "[0]", ".", "${", "%{", "\n", "\x00", "é", "a", " "})
	rapid.Check(t, func(t *rapid.T) {
		key := addr.Key(cty.StringVal(strings.Join(rapid.SliceOf(piece).Draw(t, "key"), "")))
		address := addr.Join("module.m"+key, "a.b"+key)
		if got, err := addr.Parse(address); got != address {
			t.Fatalf("Parse(%q) = %q, %v", address, got, err)
		}
		if got := addr.Block(address); got != "module.m.a.b" {
			t.Fatalf("Block(%q) = %q", address, got)
		}
	})
}
