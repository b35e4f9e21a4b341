package examples_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestConfigurationFile(t *testing.T) {
	t.Parallel()
	const (
		stacks = "cloudformation:\n  stacks: [orders]\n  regions: [eu-west-1]\n"
		rule   = "ignore:\n  - address: Queue\n    path: /VisibilityTimeout\n    reason: tuned by hand\n"
	)
	var group sync.WaitGroup
	defer group.Wait()
	for name, test := range map[string]struct {
		file, flags    string
		code           int
		stdout, stderr string
	}{
		"what to scan":       {stacks, "", 2, "$ aws cloudformation create-change-set", ""},
		"a rule":             {stacks + rule, "", 0, "Queue /VisibilityTimeout  ignored: tuned by hand", "orders: IN_SYNC"},
		"an expired rule":    {stacks + rule + "    expires: 2020-01-31\n", "", 2, "driftscan.yaml:5 expired on 2020-01-31", ""},
		"another pin":        {stacks + rule + "    value: 40\n", "", 2, "driftscan.yaml:5 matched nothing", ""},
		"fail_on":            {stacks + "fail_on: high\n", "", 0, "medium ~ Queue", ""},
		"the flag outranks":  {stacks + "fail_on: high\n", "--fail-on medium", 2, "DRIFTED", ""},
		"severity":           {stacks + "severity: [{type: '*Queue', severity: high}]\n", "--fail-on high", 2, "high   ~ Queue", ""},
		"a named stack wins": {stacks + "terraform: {paths: [none]}\n", "--stack clean", 0, "Scanned 1 target", ""},
		"a named file":       {"not: read", "--config " + writeFile(t, stacks+rule), 0, "IN_SYNC", ""},
		"a typo":             {stacks + "failon: high\n", "", 1, "", "driftscan.yaml:4: unknown key \"failon\"\nDid you mean \"fail_on\"?"},
	} {
		run := func(t *testing.T) {
			sh, server := newAccount(t)
			addQueue(server, "clean", "eu-west-1")
			addQueue(server, "orders", "eu-west-1").SetProperty("Queue", "/VisibilityTimeout", "45")
			must(t, os.WriteFile(filepath.Join(sh.dir, "driftscan.yaml"), []byte(test.file), 0o600))
			sh.run(t, test.code, "driftscan scan "+test.flags).prints(test.stdout).logs(test.stderr)
		}
		group.Go(func() { t.Run(name, run) })
	}
}
