package drift_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

// A report stores its selector as text, so that text must be read back as it was.
func FuzzParseSelector(f *testing.F) {
	for _, seed := range []string{"env=prod, team != pay*|ops,!a,b", `a=="\*"`, `a="~b"`, "a='b\u00a0'", "a=\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := drift.ParseSelector(text)
		if errors.Is(err, drift.ErrConfiguration) {
			return
		}
		if again, err := drift.ParseSelector(s.String()); err != nil || !again.Equal(s) {
			t.Errorf("%q is written as %q, and read back as %q, %v", text, s, again, err)
		}
	})
}

func TestSelectorPastedFromAPage(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"env\u00a0!=\u00a0dev", "env!=“dev”", "env!=‘dev’"} {
		if s, err := drift.ParseSelector(text); err != nil || s.String() != "env!=dev" {
			t.Errorf("%q: got %q, %v", text, s, err)
		}
	}
}

// Any text is a pattern, and a name without special characters matches itself.
func FuzzRulePatterns(f *testing.F) {
	for _, seed := range []string{`module.a["b/c"].d[0]`, `web[\"a\"]`, `tags['a.b']`, `/Tags/0/*`, `a["*.b\*"]`, "infra/café (prod)", "a\xff["} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || len(text) > 1000 {
			return
		}
		rep := drift.Report{Results: []drift.Result{{
			Target: drift.Target{Engine: text, ID: text, Labels: map[string]string{"a": text}},
			Resources: []drift.Resource{{
				Address: text, Type: text, Status: drift.Modified, Differences: []drift.Difference{{Path: text, Actual: drift.ValueOf(1)}},
			}},
		}}}
		match := drift.Match{Engine: text, Target: text, Labels: map[string]string{"a": text}, Type: text, Address: text, Path: text}
		if err := rep.Apply(drift.Rules{Ignore: []drift.IgnoreRule{{Match: match, Reason: "r"}}}); err != nil {
			t.Fatal(err)
		}
		isPlain := !strings.ContainsAny(text, "\\[\ufffd") // U+FFFD also finds a byte that is not UTF-8
		if isPlain && rep.Results[0].Resources[0].Status != drift.InSync {
			t.Errorf("%q does not match itself", text)
		}
	})
}
