package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/config"
)

func TestWhoAndUnmanaged(t *testing.T) {
	for text, want := range map[string]config.Config{
		"who: true\nunmanaged: false":                   {Who: config.Who{Enabled: true}},
		"who: {deploy_roles: ci, budget: 2m}":           {Who: config.Who{Enabled: true, DeployRoles: []string{"ci"}, Budget: 2 * time.Minute}},
		"who: {enabled: false, deploy_roles: [ci]}":     {Who: config.Who{DeployRoles: []string{"ci"}}},
		"unmanaged: {accounts: [012345678901]}":         {Unmanaged: config.Unmanaged{Enabled: true, Accounts: []string{"012345678901"}}},
		"unmanaged: {source: tagging, regions: [a, b]}": {Unmanaged: config.Unmanaged{Enabled: true, Source: "tagging", Regions: []string{"a", "b"}}},
	} {
		got, err := config.Parse("f.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.Who, got.Who) + cmp.Diff(want.Unmanaged, got.Unmanaged); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
	if _, err := config.Parse("f.yaml", []byte("unmanaged: {index_region: eu-west-1}")); err == nil || !strings.Contains(err.Error(), "Resource Explorer only") {
		t.Errorf("got %v", err)
	}
}

func TestACommandLineThatNamesLessThanTheFileNarrows(t *testing.T) {
	paths := func(paths ...string) *config.Config { return &config.Config{Terraform: config.Terraform{Paths: paths}} }
	for _, c := range []struct {
		file string
		top  *config.Config
		want bool
	}{
		{"", paths("a"), false},
		{"unmanaged: true", paths(), false},
		{"unmanaged: true", paths("a"), true},
		{"terraform: {paths: [a, b]}", paths("a"), true},
		{"terraform: {paths: [a, b]}", paths("./a", "b/"), false},
		{"terraform: {paths: [a]}\ncloudformation: {all_stacks: true}", paths("a"), true},
		{"cloudformation: {all_stacks: true}", paths(), false},
		{"cloudformation: {all_stacks: true, regions: [a, b]}", &config.Config{CloudFormation: config.CloudFormation{Regions: []string{"a"}}}, true},
	} {
		file, err := config.Parse("f.yaml", []byte(c.file))
		if err != nil {
			t.Fatal(err)
		}
		if got := file.With(c.top).Narrowed; got != c.want {
			t.Errorf("%q under %v: got %t", c.file, c.top.Terraform.Paths, got)
		}
	}
}
