package config_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

// attributesIn returns the code of a root that may call child as m.
func attributesIn(t *testing.T, root folder, child string) func(string) config.Attributes {
	t.Helper()
	module, rootErr := config.Load(root.save(t))
	called, childErr := config.Load(folder{"main.tf": child}.save(t))
	if err := errors.Join(rootErr, childErr); err != nil {
		t.Fatal(err)
	}
	return config.Tree{"": module, "m": called}.Attributes(nil, "default")
}

func TestWhatTheCodeSets(t *testing.T) {
	t.Parallel()
	of := attributesIn(t, folder{
		"main.tf": `module "m" {
  for_each = { "x.y" = [], z = [1] }
  rules    = each.value
}`,
		"j.tf.json": `{"resource": {"a": {"j": {"plain": {}, "dynamic": {"rule": {"for_each": [1], "content": {}}}}}}}`,
	}, `variable "rules" {}
variable "policy" { default = null }
`+resource(`empty   = []
policy  = var.policy
unknown = a.c.id
plain {}
dynamic "rule" {
  for_each = var.rules
  content {}
}`))
	for address, want := range map[string]string{
		`module.m["x.y"].a.b`: "empty unknown plain", `module.m["z"].a.b`: "empty unknown plain rule", "a.j": "plain rule", "a.gone": "",
	} {
		var got []string
		for name := range strings.FieldsSeq("empty policy unknown plain rule absent") {
			if of(address).Sets(name) {
				got = append(got, name)
			}
		}
		if strings.Join(got, " ") != want || of(address).InCode() != (want != "") {
			t.Errorf("%s sets %v, want %s", address, got, want)
		}
	}
}

func TestWhatTheCodeIgnores(t *testing.T) {
	t.Parallel()
	for ignored, want := range map[string]string{
		`all`: `tags.A tags["a/b"] tags_all.A rule[0].port`, `[]`: ``, `[tags]`: `tags.A tags["a/b"]`, `["tags"]`: `tags.A tags["a/b"]`,
		`[tags["A"], rule[0]]`: `tags.A rule[0].port`, `[tags["a/b"], rule[1].port]`: `tags["a/b"]`,
	} {
		code := attributesIn(t, folder{"main.tf": resource("lifecycle { ignore_changes = " + ignored + " }")}, "")("a.b")
		var got []string
		for path := range strings.FieldsSeq(`tags.A tags["a/b"] tags_all.A rule[0].port`) {
			if code.Ignores(path) {
				got = append(got, path)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s covers %v, want %s", ignored, got, want)
		}
	}
}

func TestProviderConfigurations(t *testing.T) {
	t.Parallel()
	for call, want := range map[string]string{"": "a", "providers = { a = a.other }": "a.other", "providers = { c = c.other }": "a"} {
		of := attributesIn(t, folder{"main.tf": "module \"m\" {\n count = 1\n" + call + "\n}\n"}, resource(""))
		if got, aliased := of("module.m[0].a.b").Provider(); got != want || aliased != (want != "a") {
			t.Errorf("with %q, got %s (aliased: %t), want %s", call, got, aliased, want)
		}
	}
}
