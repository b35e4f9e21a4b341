package setup_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/setup"
)

func TestEveryKeyReachesItsEngine(t *testing.T) {
	t.Parallel()
	cfg, err := config.Load("testdata/every-key.yaml")
	if err != nil {
		t.Fatal(err)
	}
	tf, cfn := setup.TerraformOptions(cfg), setup.CloudFormationOptions(cfg)
	notFromKeys := []string{"Logger", "KeepPlans", "SkipStacks", "PollInterval", "MaxPollInterval", "StackTimeout", "StackSetTimeout"}
	for _, options := range []any{*tf, tf.Overrides[0], *cfn, *cfn.Organization} {
		for field, value := range reflect.ValueOf(options).Fields() {
			if value.IsZero() && field.Type.Kind() != reflect.Func && !slices.Contains(notFromKeys, field.Name) {
				t.Errorf("no key sets %T.%s", options, field.Name)
			}
		}
	}
	binary, _ := filepath.Abs("testdata/bin/tofu")
	want := []string{binary, filepath.Join("testdata", "cache"), filepath.Join("envs", "{workspace}.tfvars"), "007", " b ", "env=prod", "012345678901"}
	got := []string{tf.Binary, tf.CacheDir, tf.VarFiles[0], tf.BackendConfig["key"], tf.Env["TF_VAR_a"], tf.Overrides[0].Selector, cfn.Organization.Exclude[0]}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(cfg, cfg.With(&config.Config{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("an empty command line changed the settings:\n%s", diff)
	}
}

func TestTheRequestNamesWhatIsAskedFor(t *testing.T) {
	t.Parallel()
	request := func(origin, text string) string {
		checkout := t.TempDir()
		for _, dir := range []string{".git", "a", "b"} {
			if err := os.Mkdir(filepath.Join(checkout, dir), 0o750); err != nil {
				t.Fatal(err)
			}
		}
		gitConfig := "[remote \"fork\"]\n\turl = " + checkout + "\n"
		if origin != "" {
			gitConfig += "[remote \"origin\"]\r\n\tpushurl = x\r\n\turl = " + origin + "\r\n"
		}
		if err := os.WriteFile(filepath.Join(checkout, ".git", "config"), []byte(gitConfig), 0o600); err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Parse(filepath.Join(checkout, config.DefaultFile), []byte("terraform: {"+text+"}"))
		if err != nil {
			t.Fatal(err)
		}
		scanner, err := setup.New(t.Context(), cfg, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer scanner.Close()
		return scanner.Request
	}
	const origin = "https://git.example.com/acme/infra"
	base := request(origin, "paths: [a, b]")
	for other, same := range map[string]bool{
		"https://ci:token@git.example.com/Acme/infra.git/": true,
		"git@git.example.com:acme/infra.git":               true,
		"ssh://git@git.example.com:2222/acme/infra.git":    true,
		"https://git.example.com/acme/shop":                false,
		"https://example.com/acme/infra":                   false,
	} {
		if got := request(other, "paths: [a, b]"); (got == base) != same {
			t.Errorf("%s gives\n%sand the first\n%s", other, got, base)
		}
	}
	if first := request("", "paths: a"); first == request("", "paths: a") {
		t.Errorf("two repositories without an origin both give %s", first)
	}
	for text, same := range map[string]bool{
		"paths: [./b/, a, a]": true,
		"paths: [a, b], env: {TF_VAR_token: x}, parallelism: 2": true,
		"paths: a":                                  false,
		"paths: [a, b], exclude: b":                 false,
		"paths: [a, b], workspaces: w":              false,
		"paths: [a, b], targets: a.b":               false,
		"paths: [a, b], var_files: prod.tfvars":     false,
		"paths: [a, b], backend_config: {key: k}":   false,
		"paths: [a, b], overrides: [{variants: v}]": false,
	} {
		if got := request(origin, text); (got == base) != same {
			t.Errorf("%s gives\n%sand the first\n%s", text, got, base)
		}
	}
}
