package terraform_test

import (
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// BenchmarkTargets lists 500 labelled roots, each time with a new engine.
func BenchmarkTargets(b *testing.B) {
	estate := testenv.NewRoot(b, sandbox.Terraform, nil)
	for i := range 500 {
		estate.Write(testenv.Files{fmt.Sprintf("infra/p%d/e%d/main.tf", i/5, i%5): backendBlock("s3") + thing("a")})
	}
	estate.Commit("main")
	for name, refs := range map[string][]string{"working tree": nil, "ref": {"main"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				engine, err := terraform.New([]string{estate.Dir}, &terraform.Options{Refs: refs, PathPatterns: []string{"infra/{project}/{env}"}})
				if err != nil {
					b.Fatal(err)
				}
				if targets, err := engine.Targets(b.Context()); err != nil || len(targets) != 500 || engine.Close() != nil {
					b.Fatal(len(targets), err)
				}
			}
		})
	}
}

// BenchmarkDetect scans one resource as a plain root and as a Terragrunt unit.
func BenchmarkDetect(b *testing.B) {
	testenv.Need(b, sandbox.Terragrunt)
	root := testenv.Applied(b, sandbox.Terraform, thing("a"))
	for _, name := range []string{"root", "unit"} {
		if name == "unit" {
			root.Write(testenv.Files{"terragrunt.hcl": ""})
		}
		b.Run(name, func(b *testing.B) {
			engine, err := terraform.New([]string{root.Dir}, &terraform.Options{Env: root.Env})
			if err != nil {
				b.Fatal(err)
			}
			defer engine.Close()
			targets, _ := engine.Targets(b.Context())
			for b.Loop() {
				if _, err := engine.Detect(b.Context(), targets[0]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
