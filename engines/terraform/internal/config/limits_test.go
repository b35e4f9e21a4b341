package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

func readValuesOf(t *testing.T, name, text string) (map[string]cty.Value, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.ReadValues(path)
}

func TestNestingIsLimited(t *testing.T) {
	t.Parallel()
	for _, shape := range []struct{ name, start, open, middle, close, end string }{
		{"f", "a = ", "[", "1", "]", ""},
		{"f", "a = ", "(\n", "1", ")", ""},
		{"f", "a = ", "{a = ", "1", "}", ""},
		{"f", "a = ", `"${`, "1", `}"`, ""},
		{"f", `a = "`, "%{if true}", "1", "%{endif}", `"`},
		{"f", "a = ", "!", "true", "", ""},
		{"f", "a = ", "true ? 1 : ", "1", "", ""},
		{"f", "a = {for k in [] : k => ", "1 +\n", "1", "", "}"},
		{"f", "a = b", "[c]", "", "", ""},
		{"f", "", "b {\n", "", "}\n", ""},
		{"f.json", `{"a": `, "[", "1", "]", "}"},
		{"f.json", `{"a": "${`, "(", "1", ")", `}"}`},
	} {
		nested := func(n int) string {
			return shape.start + strings.Repeat(shape.open, n) + shape.middle + strings.Repeat(shape.close, n) + shape.end
		}
		if _, err := readValuesOf(t, shape.name, nested(990)); err != nil {
			t.Errorf("990 of %q: %v", shape.open, err)
		}
		if _, err := readValuesOf(t, shape.name, nested(1010)); err == nil || !strings.Contains(err.Error(), "nests more than 1000 deep") {
			t.Errorf("1010 of %q: got %v, want an error about the depth", shape.open, err)
		}
	}
	if deep := strings.Repeat("[", 2000) + strings.Repeat("]", 2000); config.ParseValue(deep).Type() != cty.String {
		t.Error("a variable's deep value was parsed")
	}
}

func TestLengthIsNotDepth(t *testing.T) {
	t.Parallel()
	many := func(text string) string { return strings.Repeat(text, 1100) }
	for name, text := range map[string]string{
		"list":      "a = [" + many("[-1],") + "]",
		"object":    "a = {\n" + many("b : [-1]\n") + "}",
		"comments":  "a = {\n" + many("b = -1 # ((\n") + "}",
		"blocks":    many("b {\n}\n"),
		"template":  "a = <<E\n" + many("([ ${1} %{if true}-%{endif}\n") + "E\n",
		"text.json": `{"a": "` + many(`[(\"-`) + `", "b": [` + many("[],") + "1]}",
	} {
		if _, err := readValuesOf(t, name, text); err != nil {
			t.Error(err)
		}
	}
}

func TestValuesHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	for _, text := range []string{`a = "é"`, "\ufeffa = \"é\"\r\n", "\n\ta\t= \"é\"  \n\n"} {
		if values, err := readValuesOf(t, "f", text); err != nil || !values["a"].RawEquals(cty.StringVal("é")) {
			t.Errorf("%q: got %#v, %v", text, values, err)
		}
	}
	for want, text := range map[string]string{
		"f.json: the file is UTF-16":             "\xff\xfe{\x00}\x00",
		"JSON with a byte order mark":            "\ufeff{}",
		"f.json: the file is larger than 32 MiB": strings.Repeat(" ", 32<<20+1),
	} {
		if _, err := readValuesOf(t, "f.json", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Short text is never too deep. The comments before it make sure that it is lexed.
func FuzzTooDeep(f *testing.F) {
	for _, seed := range []string{"a = [1]\n", `"%{`, "}", "<<E\n${", "\x00]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		source := strings.Repeat("#-\n", 1001) + text
		if line := config.TooDeep([]byte(source)); line > 0 && len(text) <= 1000 {
			t.Errorf("%d bytes are too deep, at line %d", len(text), line)
		}
	})
}
