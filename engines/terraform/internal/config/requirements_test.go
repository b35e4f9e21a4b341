package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

func TestCheckLock(t *testing.T) {
	lock := []config.LockedProvider{
		{Address: "registry.terraform.io/hashicorp/aws", Version: "6.46.0"},
		{Address: "example.com/acme/beta", Version: "2.0.0-rc1"},
	}
	require := func(entry string) string { return "terraform {\n required_providers {\n" + entry + "\n}\n}\n" }
	for code, want := range map[string]bool{
		require(`aws = { source = "hashicorp/aws", version = "~> 6.0" }`):                          true,
		require(`aws = { source = "HashiCorp/AWS", version = ">= 5, != 6.45.0, < 7" }`):            true,
		require(`cloud = { source = "aws", version = "6.46", configuration_aliases = [cloud.a] }`): true,
		require(`aws = "~> 6.46.0"`): true,
		require(`beta = { source = "example.com/acme/beta", version = "2.0.0-rc1" }`): true,
		require(`aws = { source = "hashicorp/aws", version = "~> 6.45.0" }`):          false,
		require(`aws = { "source" = "hashicorp/aws", "version" = ">= 99" }`):          false,
		require(`aws = { source = "other/aws", version = ">= 1" }`):                   false,
		require(`aws = { version = var.version }`):                                    false,
		require(`aws = "< 6"`): false,
		require(`beta = { source = "example.com/acme/beta", version = ">= 1" }`): false,
		`provider "aws" { version = "5.0.0" }`:                                   false,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(code), 0o600); err != nil {
			t.Fatal(err)
		}
		module, err := config.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		if err := (config.Tree{"": module}).CheckLock(lock, "registry.terraform.io"); (err == nil) != want {
			t.Errorf("%s: got %v, want met: %v", code, err, want)
		}
	}
}
