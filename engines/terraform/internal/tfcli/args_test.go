package tfcli

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-version"
)

func TestArguments(t *testing.T) {
	cli := func(isTofu bool, number string, early bool) *CLI {
		binary := &Binary{IsTofu: isTofu, Version: version.Must(version.NewVersion(number))}
		return &CLI{Binary: binary, VarFiles: []string{"/a b.tfvars"}, EarlyVariables: early}
	}
	const (
		initStart = "init|-input=false|-no-color|-lock=false"
		planStart = "plan|-input=false|-lock=false|-json|-out=/p"
		variables = "|-var-file=/a b.tfvars"
	)
	plain := cli(false, "1.15.5", false)
	for _, test := range []struct {
		got  []string
		want string
	}{
		{plain.initArgs(InitOptions{}), initStart + "|-lockfile=readonly"},
		{plain.initArgs(InitOptions{WriteLockFile: true, BackendConfigFiles: []string{"/a", "/b"}}), initStart + "|-backend-config=/a|-backend-config=/b"},
		{cli(false, "1.15.5", true).initArgs(InitOptions{}), initStart + "|-lockfile=readonly" + variables},
		{cli(true, "1.7.3", false).initArgs(InitOptions{}), initStart + "|-lockfile=readonly"},
		{cli(true, "1.8.0-beta1", false).initArgs(InitOptions{}), initStart + "|-lockfile=readonly" + variables},
		{plain.planArgs(PlanOptions{}, "/p"), planStart + "|-refresh-only" + variables},
		{
			plain.planArgs(PlanOptions{Normal: true, Parallelism: 3, Targets: []string{`a.b["c d"]`, "module.m"}}, "/p"),
			planStart + `|-parallelism=3|-target=a.b["c d"]|-target=module.m` + variables,
		},
	} {
		if got := strings.Join(test.got, "|"); got != test.want {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestUnattendedKeepsVariablesAndDropsSteering(t *testing.T) {
	env := Env{
		"TF_VAR_a": "1", "TF_TOKEN_example_com": "t", "AWS_PROFILE": "p", "TF_INPUT": "1", "TF_CLI_ARGS": "x", "TF_CLI_ARGS_init": "-force-copy",
		"TF_WORKSPACE": "x", "TF_LOG": "x", "TF_LOG_PATH": "x", "TF_DATA_DIR": "x", "TF_REATTACH_PROVIDERS": "x",
	}
	want := []string{"AWS_PROFILE=p", "CHECKPOINT_DISABLE=1", "GIT_TERMINAL_PROMPT=0", "TF_INPUT=0", "TF_IN_AUTOMATION=1", "TF_TOKEN_example_com=t", "TF_VAR_a=1"}
	if diff := cmp.Diff(want, env.Unattended().List()); diff != "" {
		t.Error(diff)
	}
}
