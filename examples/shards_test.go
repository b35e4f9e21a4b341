package examples_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

// fiveStacks has one drifted stack, and a rule that ranks its drift.
func fiveStacks(t *testing.T) (shell, *cfntest.Server) {
	sh, server := newAccount(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		addQueue(server, name, "")
	}
	addQueue(server, "orders", "eu-west-1").SetProperty("Queue", "/Motto", `"as found"`)
	must(t, os.WriteFile(filepath.Join(sh.dir, "driftscan.yaml"), []byte(`
cloudformation: {all_stacks: true, regions: [us-east-1, eu-west-1]}
severity: [{type: '*Queue', severity: high}]
`), 0o600))
	return sh, server
}

// discovers checks that stdout is a JSON array of these targets.
func (p *process) discovers(want ...string) {
	p.t.Helper()
	var targets []drift.Target
	must(p.t, json.Unmarshal(p.stdout.Bytes(), &targets))
	var got []string
	for _, target := range targets {
		got = append(got, target.ID)
	}
	if targets == nil || !cmp.Equal(got, want) {
		p.t.Errorf("want %q from %s", want, p)
	}
}

func TestDiscoverAndDryRun(t *testing.T) {
	t.Parallel()
	sh, server := fiveStacks(t)
	sh.run(t, 0, "driftscan discover --selector region=eu-* --selector !none").discovers("123456789012/eu-west-1/orders")
	sh.run(t, 0, "driftscan discover --shard 0/9999").discovers()
	sh.run(t, 0, "driftscan scan --dry-run").prints("cloudformation 123456789012/us-east-1/d", "- DetectStackDrift", "Targets: 5.")
	sh.run(t, 0, "driftscan scan --dry-run --stack a --format json").prints(`"steps": [`)
	sh.run(t, 1, "driftscan discover --selector region=mars").logs("no target matches the selector region=mars")

	server.Fail(cfntest.Fault{Region: "eu-west-1", Code: "AccessDenied"})
	for _, line := range []string{"driftscan discover", "driftscan scan --dry-run"} {
		if p := sh.run(t, 1, line).logs("eu-west-1"); p.stdout.Len() > 0 {
			t.Errorf("want no shorter list from %s", p)
		}
	}
	if calls := server.Calls("DetectStackDrift"); len(calls) > 0 {
		t.Errorf("detections were started: %v", calls)
	}
}

var times = regexp.MustCompile(`"\w+_at": ".*"`)

func TestShardsAndTheirMerge(t *testing.T) {
	t.Parallel()
	sh, _ := fiveStacks(t)
	apart, _ := fiveStacks(t)
	whole := apart.command(t, "driftscan scan --format json")
	must(t, whole.Start())
	var shards []*process
	for i := range 3 {
		shards = append(shards, sh.command(t, fmt.Sprintf("driftscan scan --shard %d/3 --fail-on none --show-values --format json", i)))
		must(t, shards[i].Start())
	}
	must(t, os.Mkdir(filepath.Join(sh.dir, "out"), 0o750))
	for i, p := range shards {
		must(t, os.WriteFile(filepath.Join(sh.dir, "out", fmt.Sprint(i, ".json")), p.exits(0).stdout.Bytes(), 0o600))
	}
	// The simulator gives each stack a new ARN, which remedies quote.
	plain := func(p *process) string {
		return regexp.MustCompile(`[0-9a-f-]{36}`).ReplaceAllString(times.ReplaceAllString(p.stdout.String(), ""), "")
	}
	if diff := cmp.Diff(plain(whole.exits(2)), plain(sh.run(t, 2, "driftscan report out --format json"))); diff != "" {
		t.Errorf("(-one scan +merged):\n%s", diff)
	}
	sh.run(t, 2, "driftscan report out/2.json out/0.json out/1.json --show-values --fail-on high").prints(`"as found"`)
	piped := sh.command(t, "driftscan report /dev/stdin")
	piped.Stdin = strings.NewReader(whole.stdout.String())
	must(t, piped.Start())
	piped.exits(2).prints("1 resource drifted in 1 of 5 targets")
	sh.run(t, 3, "driftscan report out out/1.json").prints("shard 1/3 is given more than once")
	sh.run(t, 3, "driftscan report out --config", writeFile(t, "")).prints("other ignore or severity rules")
	sh.run(t, 1, "driftscan report --fail-on none out/0.json").prints("no report of shard 1/3, 2/3")
	sh.run(t, 1, "driftscan report none.json").prints("none.json: no such file")
	sh.run(t, 2, "driftscan report", writeFile(t, whole.stdout.String())).prints("high   ~ Queue")
	sh.run(t, 0, "driftscan scan --shard 0/9999")

	must(t, os.WriteFile(filepath.Join(sh.dir, "out", "1.json"), nil, 0o600))
	sh.run(t, 1, "driftscan report out --fail-on none").prints("1.json: the report is empty", "no report of shard 1/3")
}

// script returns the text at a YAML path in a file of examples/deploy.
func script(t *testing.T, file, path string) (text string) {
	data, err := os.ReadFile(filepath.Join("deploy", file))
	must(t, err)
	documents := strings.Split(string(data), "\n---\n")
	at, err := yaml.PathString(path)
	must(t, err)
	must(t, at.Read(strings.NewReader(documents[len(documents)-1]), &text))
	return text
}

// starts runs a script, with the bundled programs on its PATH.
func (s shell) starts(t *testing.T, script string) *process {
	p := s.with("PATH="+binDir+string(os.PathListSeparator)+os.Getenv("PATH")).command(t, "driftscan")
	p.Path, p.Args = "/bin/sh", []string{"sh", "-euc", script}
	must(t, p.Start())
	return p
}

func TestTheWorkflowsScripts(t *testing.T) {
	t.Parallel()
	sh, _ := fiveStacks(t)
	temp := t.TempDir()
	must(t, os.Symlink(filepath.Join(binDir, "driftscan"), filepath.Join(temp, "driftscan")))
	sh = sh.with("RUNNER_TEMP="+temp, "COUNT=4")
	var shards []*process
	for i := range 4 {
		shards = append(shards, sh.with(fmt.Sprint("INDEX=", i)).starts(t, script(t, "github-actions.yml", "$.jobs.scan.steps[4].run")))
	}
	for _, p := range shards {
		p.exits(0)
	}
	sh.starts(t, script(t, "github-actions.yml", "$.jobs.merge.steps[2].run")).exits(2).prints("1 resource drifted in 1 of 5 targets")
}

func TestTheCronJobsScript(t *testing.T) {
	t.Parallel()
	sh, _ := fiveStacks(t)
	commit := exec.CommandContext(t.Context(), "sh", "-ec", "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a")
	commit.Dir, commit.Env = sh.dir, sh.with("PATH="+os.Getenv("PATH")).env
	must(t, commit.Run())
	sh = sh.with("REPOSITORY=file://"+sh.dir, "REPORTS="+t.TempDir(), "SHARDS=2")
	pod := func(index int, env ...string) *process {
		return shell{t.TempDir(), sh.env}.with(append(env, fmt.Sprint("JOB_COMPLETION_INDEX=", index))...).
			starts(t, script(t, "cronjob.yaml", "$.spec.jobTemplate.spec.template.spec.containers[0].args[0]"))
	}
	merge, shards := pod(2, "JOB=monday", "MERGE_WAIT_SECONDS=120"), []*process{pod(0, "JOB=monday"), pod(1, "JOB=monday")}
	for _, p := range shards {
		p.exits(0)
	}
	merge.exits(2).prints("1 resource drifted in 1 of 5 targets")
	pod(2, "JOB=tuesday", "MERGE_WAIT_SECONDS=0").exits(1).prints("no report to merge")
}
