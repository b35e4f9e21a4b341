package terraform_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/engines/terraform/internal/explain"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// A corpus is a root from testdata, applied to a moto of its own.
type corpus struct {
	*testenv.Root
	t       *testing.T
	records int
	// labels holds the changes that mutate.py makes.
	labels []struct {
		Name        string
		AnyOf       []string `json:"any_of"`
		AlsoAllowed []string `json:"also_allowed"`
		Status      drift.Status
	}
}

func awsRoot(t *testing.T, files testenv.Files) *testenv.Root {
	t.Helper()
	root := testenv.NewRoot(t, sandbox.Terraform, files)
	sandbox.SendAWSTo(root.Env, testenv.Moto(t))
	return root
}

func applyCorpus(t *testing.T, name string, records int) *corpus {
	t.Helper()
	c := &corpus{Root: awsRoot(t, nil), t: t, records: records}
	check(t, os.CopyFS(c.Dir, os.DirFS(filepath.Join("testdata", name))))
	var expected struct{ Mutations json.RawMessage }
	check(t, json.Unmarshal([]byte(contentsOf(t, c.Dir, "expected.json")), &expected))
	check(t, json.Unmarshal(expected.Mutations, &c.labels))
	c.Init()
	c.apply()
	return c
}

// apply creates everything at once, since most of the time goes in the provider's waits.
func (c *corpus) apply() { c.Apply("-parallelism=50") }

func (c *corpus) mutate() {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), testenv.Need(c.t, sandbox.Python), "-I", "mutate.py", ".")
	cmd.Dir, cmd.Env = c.Dir, sandbox.Environ(c.Env)
	if output, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("mutate.py: %v\n%s", err, output)
	}
}

// scan returns the drifted records by address, and the report as text.
func (c *corpus) scan(showValues bool) (map[string]drift.Resource, string) {
	c.t.Helper()
	scanner := drift.Scanner{Engines: []drift.Engine{newEngine(c.t, c.Root, terraform.Options{})}, ShowValues: showValues}
	report, err := scanner.Scan(c.t.Context())
	check(c.t, err)
	result := report.Results[0]
	if result.Error != nil || len(result.Resources) != c.records {
		c.t.Fatalf("got %d records, want %d; error: %v", len(result.Resources), c.records, result.Error)
	}
	output := fmt.Sprintf("%s\n%+v", asJSON(report), report.Results)
	if !showValues && strings.Contains(output, "CANARY-SECRET") {
		c.t.Error("a secret got out")
	}
	drifted := map[string]drift.Resource{}
	for _, r := range result.Resources {
		if r.Status.Drifted() {
			drifted[r.Address] = r
		} else if r.Status != drift.InSync && r.Type != "random_password" {
			c.t.Errorf("%s was not checked: %s", r.Address, r.Reason)
		}
	}
	return drifted, output
}

func (c *corpus) expectSilence(when string) {
	c.t.Helper()
	drifted, _ := c.scan(false)
	for _, r := range drifted {
		c.t.Errorf("a false alarm %s: %s", when, asJSON(r))
	}
}

// score requires every labelled change, and nothing else.
func (c *corpus) score(drifted map[string]drift.Resource) {
	c.t.Helper()
	var allowed []string
	for _, label := range c.labels {
		if !slices.ContainsFunc(label.AnyOf, func(address string) bool { return drifted[address].Status == label.Status }) {
			c.t.Errorf("missed %s", label.Name)
		}
		allowed = slices.Concat(allowed, label.AnyOf, label.AlsoAllowed)
	}
	for address, r := range drifted {
		if !slices.Contains(allowed, address) {
			c.t.Errorf("a false alarm after the changes: %s", asJSON(r))
		}
	}
}

// expectAlone requires that each resource shows one difference, which has these words.
func (c *corpus) expectAlone(drifted map[string]drift.Resource, want map[string]string) {
	c.t.Helper()
	for address, words := range want {
		if got := changes(drifted[address].Differences); len(got) != 1 || !strings.Contains(got[0], words) {
			c.t.Errorf("%s shows %q, want only %s", address, got, words)
		}
	}
}

// The parts mostly wait for the provider, so they share one place among the parallel tests.
func TestAccuracy(t *testing.T) {
	t.Parallel()
	var parts sync.WaitGroup
	for name, part := range map[string]func(*testing.T){"shop": scoreShop, "platform": scorePlatform, "two roots": scoreTwoRoots} {
		parts.Go(func() { t.Run(name, part) })
	}
	parts.Wait()
}

func scoreShop(t *testing.T) {
	c := applyCorpus(t, "shop", 57)
	c.expectSilence("after one apply")
	// A second ordinary apply would also add the tags that moto dropped. This one
	// only fills up the state, so the changes can meet that of the first.
	firstState := contentsOf(t, c.Dir, "terraform.tfstate")
	c.Apply("-refresh-only")
	c.expectSilence("after two applies")
	c.Write(testenv.Files{"terraform.tfstate": firstState})

	c.mutate()
	drifted, _ := c.scan(false)
	c.score(drifted)
	scan(t, c.Root, terraform.Options{}) // compares the two routes
	absorbable := map[string]string{
		"aws_security_group.app":         `ingress: (absent) -> {"cidr_blocks":["0.0.0.0/0"],"from_port":8080,"protocol":"tcp","to_port":8080}`,
		"aws_route_table.private":        `route: (absent) -> {"cidr_block":"0.0.0.0/0"`,
		`aws_iam_role.service["api"]`:    `(absent) -> "arn:aws:iam::123456789012:policy/AdministratorAccess"`,
		`aws_iam_role.service["worker"]`: `inline_policy: (absent) -> {"name":"debug"`,
		`aws_s3_bucket.this["assets"]`:   "s3:GetObject",
	}
	c.expectAlone(drifted, absorbable)
	c.expectAlone(drifted, map[string]string{"aws_security_group.alb": `"from_port":22`, "aws_internet_gateway.main": "tags.Owner"})
	for address, r := range drifted {
		ignored := address == "aws_security_group.bastion" || address == `aws_subnet.private["a"]`
		same(t, address+" is under ignore_changes", strings.Contains(asJSON(r.Differences), explain.NoteIgnored), ignored)
	}
	if _, output := c.scan(true); strings.Contains(output, "CANARY-SECRET-open-rotated") {
		t.Error("a sensitive value got out when values were shown")
	}

	c.apply()
	drifted, _ = c.scan(false)
	c.expectAlone(drifted, absorbable)
	for address, r := range drifted {
		if absorbable[address] == "" || r.Reason != drift.ReasonAbsorbed {
			t.Errorf("after the apply: %s", asJSON(r))
		}
	}
}

func scorePlatform(t *testing.T) {
	c := applyCorpus(t, "platform", 106)
	c.expectSilence("after one apply")
	c.mutate()
	drifted, output := c.scan(true)
	c.score(drifted)
	scan(t, c.Root, terraform.Options{}) // compares the two routes
	if strings.Contains(output, "CANARY-SECRET") {
		t.Error("a sensitive value got out when values were shown")
	}
	c.expectAlone(drifted, map[string]string{
		`module.firewall["web"].aws_security_group.this`: `ingress: (absent) -> {"cidr_blocks":["0.0.0.0/0"],"from_port":8443`,
		`module.firewall["db"].aws_security_group.this`:  `"from_port":0,"protocol":"tcp","to_port":5432`,
		`module.team["ops"].aws_iam_policy.this`:         "attachment_count: 2 -> 3",
		`aws_instance.node["build"]`:                     `instance_state: "running" -> "stopped"`,
		"aws_network_acl.data":                           `"rule_no":200`,
		"aws_network_interface.appliance":                "security_groups: (absent)",
		`aws_subnet.zone["c"]`:                           "tags.Owner",
	})
}
