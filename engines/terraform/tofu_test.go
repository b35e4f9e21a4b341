package terraform_test

import (
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestEncryptedStateNeedsItsPassphrase(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Tofu, testenv.Files{"key.tfvars": `phrase = "canary-of-the-right-key"`, "main.tf": testenv.RequireFake + thing("a") + `
variable "phrase" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = var.phrase
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
    plan { method = method.aes_gcm.m }
  }
}`})
	root.Init("-var-file=key.tfvars")
	root.Apply("-var-file=key.tfvars")
	root.Cloud.Set("a", testenv.Attrs{"size": 1})
	root.Binary = ""
	results := scan(t, root, terraform.Options{VarFiles: []string{"key.tfvars"}, Workspaces: []string{"default", "typo"}})
	expect(t, results[0], noError, outcomes{"fake_thing.a": modified})
	expectRefusal(t, results[1], drift.ErrNotFound, "(found: default)")

	root.Env["TF_VAR_phrase"] = "canary-of-the-wrong-key"
	expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrConfiguration, "decryption failed")
}

func TestRootGetsTheBinaryThatLockedIt(t *testing.T) {
	t.Parallel()
	const code = "resource \"local_file\" \"a\" {\n  filename = \"a\"\n  content = \"a\"\n}\n"
	want := outcomes{"local_file.a": inSync}
	for locker, other := range map[sandbox.Tool]sandbox.Tool{sandbox.Tofu: sandbox.Terraform, sandbox.Terraform: sandbox.Tofu} {
		t.Run(locker.Name, func(t *testing.T) {
			t.Parallel()
			root := testenv.NewRoot(t, locker, testenv.Files{"main.tf": code})
			root.Init()
			root.Apply()
			root.Binary = ""
			result := scanOne(t, root, terraform.Options{})
			expect(t, result, noError, want)
			same(t, "notes of unpinned providers", result.Notes, nil)
			if other == sandbox.Tofu { // which rewrites Terraform's lock entries
				expect(t, scanOne(t, root, terraform.Options{Binary: testenv.Need(t, other)}), noError, want)
			}
		})
	}
}

func TestTofuFilesNeedTofu(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Tofu, testenv.Files{"main.tf": testenv.RequireFake + thing("a"), "more.tofu": thing("b")})
	root.Init()
	root.Apply()
	root.Binary = ""
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync, "fake_thing.b": inSync})
	expectRefusal(t, scanOne(t, root, terraform.Options{Binary: "terraform"}), drift.ErrConfiguration, ".tofu files")
}

func TestUnusableBinaryIsNamed(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": ""})
	for binary, words := range map[string]string{
		"terrafrom":                             "terrafrom was not found",
		wrapped(t, root, "echo other v1; exit"): "neither terraform nor tofu",
	} {
		expectRefusal(t, scanOne(t, root, terraform.Options{Binary: binary}), drift.ErrConfiguration, words)
	}
}
