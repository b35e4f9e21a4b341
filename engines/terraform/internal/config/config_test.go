package config_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

type folder map[string]string

func (f folder) save(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range f {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// declare evaluates a root in the workspace prod. child is the module that it may call as m.
func declare(t *testing.T, root folder, child string, env map[string]string) *config.Declarations {
	t.Helper()
	module, rootErr := config.Load(root.save(t))
	called, childErr := config.Load(folder{"main.tf": child}.save(t))
	var varFiles []string
	if root["extra.tfvars"] != "" {
		varFiles = []string{filepath.Join(module.Dir, "extra.tfvars")}
	}
	inputs, err := module.LoadInputs(env, varFiles)
	if err := errors.Join(rootErr, childErr, err); err != nil {
		t.Fatal(err)
	}
	return config.Tree{"": module, "m": called}.Declare(inputs, "prod")
}

// spell lists the instances, and the blocks whose instances are unknown with a question mark.
func spell(d *config.Declarations) string {
	all := slices.Collect(maps.Keys(d.Instances))
	for address, block := range d.Blocks {
		if block.Open {
			all = append(all, address+"?")
		}
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func resource(body string) string { return "resource \"a\" \"b\" {\n" + body + "\n}\n" }

func TestCountAndForEach(t *testing.T) {
	const prelude = `
variable "unset" {}
variable "names" {
  type    = set(string)
  default = ["x", "y", "x"]
}
variable "settings" {
  type    = object({ n = optional(number, 1) })
  default = {}
}
locals {
  two   = local.one + 1
  one   = 1
  cycle = local.cycle
  map   = { k = 1 }
}
`
	for body, want := range map[string]string{
		"": "a.b", "count = 0": "", `count = "1"`: "a.b[0]", "count = local.two": "a.b[0] a.b[1]",
		"count = var.settings.n":                                          "a.b[0]",
		`count = terraform.workspace == "prod" ? 1 : 0`:                   "a.b[0]",
		"count = length(local.map)":                                       "a.b[0]",
		"count = try(local.map.none, 0)":                                  "",
		`count = try(lookup(local.map, "k"), 0)`:                          "a.b[0]",
		`count = try(lookup(local.map, "k", null), 0)`:                    "a.b[0]",
		`count = lookup(local.map, "none", 0)`:                            "",
		`count = try(local["one"], 0)`:                                    "a.b?",
		"for_each = var.names":                                            `a.b["x"] a.b["y"]`,
		"for_each = {}":                                                   "",
		"for_each = { k = c.d.id }":                                       `a.b["k"]`,
		"for_each = { for n in var.names : upper(n) => n if n != \"x\" }": `a.b["Y"]`,
		"lifecycle { enabled = false }":                                   "", "lifecycle { enabled = c.d.on }": "a.b?",
		"count = var.unset": "a.b?", "count = local.cycle": "a.b?", "count = null": "a.b?", "count = 1.5": "a.b?", "count = 1e9": "a.b?",
		"count = length(data.c.d.ids)": "a.b?", `count = try(length(fileset(".", "*")), 0)`: "a.b?",
		"for_each = toset([c.d.id])": "a.b?", `for_each = ["x"]`: "a.b?", "for_each = null": "a.b?",
	} {
		if got := spell(declare(t, folder{"main.tf": prelude + resource(body)}, "", nil)); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestModuleCalls(t *testing.T) {
	child := "variable \"n\" {\n default = 1\n nullable = false\n}\n" + resource("count = var.n")
	for args, want := range map[string]string{
		"": "module.m.a.b[0]", "n = 0": "", "n = null": "module.m.a.b[0]", "count = 0": "",
		"count = 2\nn = count.index":                  "module.m[1].a.b[0]",
		"for_each = { x = 1, y = 0 }\nn = each.value": `module.m["x"].a.b[0]`,
		"n = c.d.n": "module.m.a.b?", "count = c.d.n": "module.m.a.b?", "count = c.d.n\nn = 0": "",
	} {
		if got := spell(declare(t, folder{"main.tf": "module \"m\" {\n" + args + "\n}"}, child, nil)); got != want {
			t.Errorf("%q: got %q, want %q", args, got, want)
		}
	}
}

func TestVariablePrecedence(t *testing.T) {
	root := folder{"main.tf": `variable "v" { default = "default" }` + "\n" + resource("for_each = toset([var.v])")}
	env := map[string]string{}
	for _, source := range []string{"default", "env", "terraform.tfvars", "terraform.tfvars.json", "a.auto.tfvars.json", "b.auto.tfvars", "extra.tfvars"} {
		switch filepath.Ext(source) {
		case ".json":
			root[source] = fmt.Sprintf(`{"v": %q}`, source)
		case ".tfvars":
			root[source] = fmt.Sprintf("\ufeffv = %q\r\n", source)
		}
		if source == "env" {
			env["TF_VAR_v"] = source
		}
		if got, want := spell(declare(t, root, "", env)), fmt.Sprintf("a.b[%q]", source); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEnvironmentIsTextUnlessTheTypeHasParts(t *testing.T) {
	for typed, want := range map[string]string{"": `a.b["[\"x\"]"]`, "type = string": `a.b["[\"x\"]"]`, "type = list(string)": `a.b["x"]`} {
		root := folder{"main.tf": "variable \"v\" {\n" + typed + "\n}\n" + resource("for_each = toset(flatten([var.v]))")}
		if got := spell(declare(t, root, "", map[string]string{"TF_VAR_v": `["x"]`})); got != want {
			t.Errorf("%q: got %s, want %s", typed, got, want)
		}
	}
}

func TestFormsOfFile(t *testing.T) {
	for name, root := range map[string]folder{
		"CRLF and BOM":       {"a.tf": "\ufeff" + strings.ReplaceAll(resource("count = 1"), "\n", "\r\n")},
		"JSON":               {"a.tf.json": `{"//": "note", "variable": {"n": {"type": "number", "default": 1}}, "resource": {"a": {"b": {"count": "${var.n}"}}}}`},
		"override":           {"z.tf": resource("count = 3"), "a_override.tf": resource("count = 2"), "override.tf": resource("count = 1")},
		"override of a part": {"z.tf": resource("count = 1"), "override.tf.json": `{"resource": {"a": {"b": {"x": 1}}}}`},
		"tofu hides tf":      {"a.tf": `resource "c" "d" {}`, "a.tofu": resource("count = 1")},
		"editors' leftovers": {"a.tf": resource("count = 1"), ".#a.tf": "{", "a.tf~": "{", "a.tf.bak": "{"},
	} {
		if got := spell(declare(t, root, "", nil)); got != "a.b[0]" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestSensitiveArguments(t *testing.T) {
	root := "variable \"s\" { sensitive = true }\nvariable \"p\" {}\nlocals { l = \"${var.s}!\" }\n" +
		"module \"m\" {\n in = local.l\n}\n" + resource(`
  direct   = var.s
  local    = [local.l]
  call     = { k = sensitive("x") }
  plain    = var.p
  released = nonsensitive(var.s)
  nested { k = var.s }
  dynamic "many" { for_each = var.s }`)
	d := declare(t, folder{"main.tf": root}, "variable \"in\" {}\n"+resource("passed = var.in"), nil)
	for address, want := range map[string]string{"a.b": "call direct local many nested", "module.m.a.b": "passed"} {
		if got := strings.Join(slices.Sorted(slices.Values(d.Blocks[address].Sensitive)), " "); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestBrokenFileIsNamedAndNotQuoted(t *testing.T) {
	for name, text := range map[string]string{"a.tf": "\nx = hunter2 hunter2", "a.tf.json": "{\n\"x\": hunter2}"} {
		module, err := config.Load(folder{name: text, "b.tf": resource("")}.save(t))
		if err == nil || !strings.HasPrefix(err.Error(), name+":2: ") || strings.Contains(err.Error(), "hunter2") || module.Resources["a.b"] == nil {
			t.Errorf("%s: error %v, resources %v", name, err, module.Resources)
		}
	}
}

func TestReadLock(t *testing.T) {
	got, err := config.ReadLock(folder{config.LockFile: "provider \"h/n/t\" {\r\n version = \"1.2.3\"\r\n hashes = [\"h1:a\", \"zh:b\"]\r\n}\r\n"}.save(t))
	if diff := cmp.Diff([]config.LockedProvider{{Address: "h/n/t", Version: "1.2.3", Hashes: []string{"h1:a", "zh:b"}}}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if _, err := config.ReadLock(t.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without a file: %v", err)
	}
}

func TestPluginCacheDir(t *testing.T) {
	home := folder{".terraformrc": `plugin_cache_dir = "$HOME/a"`, ".tofurc": `plugin_cache_dir = "${HOME}/b"`, "other": ""}.save(t)
	for _, test := range []struct {
		name, value string
		isTofu      bool
		want        string
	}{
		{"", "", false, home + "/a"}, {"", "", true, home + "/b"},
		{"TF_PLUGIN_CACHE_DIR", "/c", false, "/c"}, {"TF_CLI_CONFIG_FILE", filepath.Join(home, "other"), false, ""},
	} {
		if got := config.PluginCacheDir(map[string]string{"HOME": home, test.name: test.value}, test.isTofu); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
