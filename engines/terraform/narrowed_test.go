package terraform_test

import (
	"testing"

	"github.com/driftscan/driftscan/engines/terraform"
)

func TestNarrowed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		opts terraform.Options
		want bool
	}{
		{terraform.Options{Targets: []string{"aws_vpc.main"}, Env: map[string]string{"TF_WORKSPACE": ""}}, false},
		{terraform.Options{Include: []string{"prod"}}, true},
		{terraform.Options{Exclude: []string{"dev"}}, true},
		{terraform.Options{Workspaces: []string{"prod"}}, true},
		{terraform.Options{Env: map[string]string{"TF_WORKSPACE": "prod"}}, true},
		{terraform.Options{Overrides: []terraform.Override{{Workspaces: []string{"prod"}}}}, true},
	} {
		engine, err := terraform.New([]string{t.TempDir()}, &c.opts)
		if err != nil {
			t.Fatal(err)
		}
		if got := engine.Narrowed(); got != c.want {
			t.Errorf("%+v: got %t", c.opts, got)
		}
		if err := engine.Close(); err != nil {
			t.Error(err)
		}
	}
}
