package main

import (
	"os"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestDemo(t *testing.T) {
	for _, tool := range []sandbox.Tool{sandbox.Terraform, sandbox.Python, sandbox.Mirror} {
		testenv.Need(t, tool)
	}
	// A provider's socket cannot have a path as long as t.TempDir's.
	temp, err := os.MkdirTemp("", "t")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temp)
	t.Setenv("TMPDIR", temp)
	t.Setenv("TF_WORKSPACE", "the-users-own")

	var out strings.Builder
	if err := run(t.Context(), &out, t.Output()); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, want := range []string{"+ ingress  tcp 22 from 0.0.0.0/0", "345600 -> 60", "(withheld)"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("want %q in\n%s", want, &out)
		}
	}
	if strings.Contains(out.String(), "demo-secret") {
		t.Errorf("the password is in\n%s", &out)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestMissedDriftFailsTheDemo(t *testing.T) {
	var result drift.Result
	for address := range planted {
		result.Resources = append(result.Resources, drift.Resource{Address: address, Status: drift.InSync})
	}
	if verify(&drift.Report{Results: []drift.Result{result}}) == nil {
		t.Error("a clean report passed")
	}
}
