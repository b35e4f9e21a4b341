package config_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

var rawValues = cmp.Transformer("Raw", func(v drift.Value) string { return fmt.Sprint(v.Raw()) })

func read(t testing.TB, name string) string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parse(t testing.TB, text string) *config.Config {
	t.Helper()
	c, err := config.Parse("ops/f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAFileHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	want := &config.Config{
		Terraform:      config.Terraform{Paths: []string{filepath.Join("ops", "infra"), filepath.Join("ops", "platform", "dns")}},
		CloudFormation: config.CloudFormation{Stacks: []string{"orders", "billing"}, Regions: []string{"eu-west-1"}},
		FailOn:         drift.Medium,
		Rules: drift.Rules{
			Ignore: []drift.IgnoreRule{{
				Match:  drift.Match{Address: `module.app["eu/1"].aws_autoscaling_group.web[0]`, Path: "desired_capacity"},
				Reason: "Scaled by Zoë's scheduler", Source: "ops/f.yaml:13",
			}, {
				Match: drift.Match{Engine: "cloudformation", Labels: map[string]string{"region": "eu-*"}, Type: "AWS::RDS::DBInstance", Path: "/EngineVersion"},
				Value: drift.ValueOf("16.10"), Expires: time.Date(2030, 3, 1, 23, 59, 59, 0, time.UTC),
				Reason: "Upgraded in the maintenance window", Source: "ops/f.yaml:16",
			}},
			Severity: []drift.SeverityRule{{Match: drift.Match{Type: "aws_route53_*"}, Severity: drift.High, Source: "ops/f.yaml:28"}},
		},
	}
	clean := read(t, "testdata/driftscan.yaml")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "UTF-16": utf16, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"),
		"no last newline": strings.TrimSpace(clean), "markers": "--- " + clean + "...\n",
		"copied from a page": strings.NewReplacer("  ", "\u00a0\u00a0", ": ", ":\u00a0", "- ", "-\u00a0").Replace(clean),
		"typed":              strings.NewReplacer("medium", "Medium ", "platform/dns", `.\platform\dns\`, "[eu-west-1]", "eu-west-1", "2030-03-01", `"2030/3/1"`).Replace(clean),
	} {
		if diff := cmp.Diff(want, parse(t, text), rawValues); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	for _, text := range []string{"", "# nothing yet\n", "---\n", "ignore:\nterraform:\n"} {
		if diff := cmp.Diff(&config.Config{}, parse(t, text)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestNoBreakSpacesMoveNoKey(t *testing.T) {
	t.Parallel()
	tf := parse(t, "terraform:\n  overrides:\n    - paths: prod\n  \u00a0\u00a0\u00a0\u00a0env: {ROLE: 'a\u00a0b'}\n").Terraform
	if len(tf.Env) > 0 || tf.Overrides[0].Env["ROLE"] != "a\u00a0b" {
		t.Errorf("%+v", tf)
	}
}

func TestAnchorsAndValues(t *testing.T) {
	t.Parallel()
	rules := parse(t, `ignore:
  - &base {path: a, reason: shared, value: null}
  - <<: *base
    path: b
    value: {port: 22, open: True, to: [x]}
`).Rules.Ignore
	var got []string
	for _, r := range rules {
		raw, ok := r.Value.Raw()
		got = append(got, fmt.Sprint(r.Path, " ", r.Reason, " ", raw, ok))
	}
	if diff := cmp.Diff([]string{"a shared <nil> true", "b shared map[open:true port:22 to:[x]] true"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMistakesNameTheLineAndTheFix(t *testing.T) {
	t.Parallel()
	const rule, stacks = "ignore:\n  - reason: r\n    ", "cloudformation: {stacks: a}\n"
	for text, want := range map[string]string{
		"\nignores: []":                               `f:2: unknown key "ignores" / Did you mean "ignore"?`,
		"fail-on: high":                               `f:1: unknown key "fail-on" / Did you mean "fail_on"?`,
		"paths: [a]":                                  `f:1: unknown key "paths" / Use one of these here: .*cloudformation, .*fail_on, .*terraform`,
		"concurrency: 0":                              `f:1: "0" is not a count`,
		"selector: env in (a)":                        `f:1: the selector .* / Write label=value`,
		"selector: []":                                `f:1: the selector is empty`,
		"terraform: {reads_per_second: NaN}":          `f:1: "NaN" is not a rate`,
		"terraform:\n  env:\n    A:":                  `f:3: the value is empty`,
		"terraform:\n  workspaces: {a}":               `f:2: a single value is expected here / .*starts with \* or {`,
		stacks + "terraform: {exclude: b}":            `f:1: there are settings that choose roots, and no paths / Add paths`,
		"cloudformation: {roles: a}":                  `f:1: there are accounts, and nothing to scan`,
		"cloudformation:\n  organization: {units: a}": `f:2: the organization has no role`,
		"fail_on: hihg":                               `f:1: unknown value "hihg" / Did you mean "high"?`,
		"fail_on: low\nfail_on: high":                 `f:2: .*already defined.* / .*each key once`,
		"fail_on: low\n---\nignore: []":               `f:3: a second YAML document`,
		"terraform:\n\tpaths: a":                      `f:2: .* / Indent with spaces`,
		"# Zo\xeb\n":                                  `f:1: the text is not UTF-8 / Save`,
		"ignore:\n  - aws_vpc.main":                   `f:2: keys and values are expected`,
		"ignore:\n  - type: a":                        `f:2: the rule has no reason / Add`,
		"ignore:\n  -\n":                              `f:2: the rule would ignore everything`,
		"severity:\n  - type: a":                      `f:2: the rule needs a severity / Use low`,
		rule + "addrss: a":                            `f:3: unknown key "addrss" / Did you mean "address"?`,
		rule + "path:\n    type: a":                   `f:3: the value is empty`,
		rule + "labels: {}":                           `f:3: there are no labels`,
		rule + "value:\n    path: a":                  `f:3: the value is empty / Write null`,
		rule + "address: *.web":                       `f:3: \*\.web is read as a YAML alias.* / Put a value in single quotes`,
		rule + "address: *":                           `f:3: .* / .*Put a value in single quotes`,
		rule + "address: [a, b]":                      `f:3: a single value is expected`,
		rule + "type: !aws_vpc a":                     `f:3: YAML tags are not supported`,
		rule + "expires: 01/02/2030":                  `f:3: "01/02/2030" is not a date / Write a date as YYYY-MM-DD`,
		rule + "expires: 2030-02-30":                  `f:3: "2030-02-30" is not a date`,
		rule + "value: &a [*a, *a]":                   `f:3: the file nests or repeats too much`,
		"fail_on: AKIAIOSFODNN7EXAMPLE":               `f:1: unknown value "\(withheld\)"`,
		strings.Repeat("#", 1<<20+1):                  `f: the file is larger than 1 MiB`,
		"cloudformation: {all_stacks: y}":             `f:1: unknown value "y"`,

		"cloudformation:\n  stacks: a\n  all_stacks: yes": `f:2: there is both stacks and all_stacks`,
	} {
		_, err := config.Parse("f", []byte(text))
		if !errors.Is(err, drift.ErrConfiguration) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		} else if got := err.Error() + " / " + drift.AsError(err).Hint; !regexp.MustCompile("^" + want).MatchString(got) {
			t.Errorf("%.60q: got %s, want %s", text, got, want)
		}
	}
}

func TestFindingTheFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if _, err := config.Load(filepath.Join(dir, "none.yaml")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a named file that is missing: %v", err)
	}
	if c, err := config.LoadDefault(dir); err != nil || c.FailOn != "" {
		t.Errorf("no file: %v, %v", c, err)
	}
	for i, name := range []string{"driftscan.yml", config.DefaultFile} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("fail_on: high"), 0o600); err != nil {
			t.Fatal(err)
		}
		if c, err := config.LoadDefault(dir); (err != nil) != (i == 1) || err == nil && c.FailOn != drift.High {
			t.Errorf("with %s: %v, %v", name, c, err)
		}
	}
}

func TestAQuotedAddressIsKept(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		address := "a" + rapid.StringOf(rapid.RuneFrom([]rune(`a .[]"'\/*#:&!{},é`))).Draw(t, "address") + "]"
		double, _ := json.Marshal(address)
		for _, quoted := range []string{string(double), "'" + strings.ReplaceAll(address, "'", "''") + "'"} {
			c, err := config.Parse("f", []byte("ignore:\n- reason: r\n  address: "+quoted))
			if err != nil || c.Rules.Ignore[0].Address != address {
				t.Fatalf("%s gave %+v, %v", quoted, c, err)
			}
		}
	})
}

func TestADamagedFileIsValidOrRefused(t *testing.T) {
	t.Parallel()
	clean := read(t, "testdata/driftscan.yaml")
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(clean)).Draw(t, "from")
		to := min(len(clean), from+rapid.IntRange(0, 30).Draw(t, "cut"))
		text := clean[:from] + rapid.StringOfN(rapid.RuneFrom([]rune("a \n\t-:[]{}\"'*&!|>#?<,%")), 0, 6, -1).Draw(t, "typed") + clean[to:]
		c, err := config.Parse("f", []byte(text))
		if err == nil {
			err = c.Rules.Validate()
		} else if strings.HasPrefix(err.Error(), "f:") && drift.AsError(err).Hint != "" {
			return
		}
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, rules := range []int{100, 1000} {
		b.Run(fmt.Sprint("rules=", rules), func(b *testing.B) {
			text := "ignore:\n" + strings.Repeat("  - address: aws_instance.web[\"a\"]\n    path: tags.Owner\n    reason: r\n", rules)
			b.ReportAllocs()
			for b.Loop() {
				parse(b, text)
			}
		})
	}
}
