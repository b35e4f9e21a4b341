package terraform_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
)

func Example() {
	engine, err := terraform.New([]string{"infra"}, &terraform.Options{
		Workspaces: []string{"prod"},
		VarFiles:   []string{"prod.tfvars"},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	scanner := drift.Scanner{Engines: []drift.Engine{engine}}
	report, _ := scanner.Scan(context.Background()) // the report holds every failure
	for _, result := range report.Results {
		fmt.Println(result.Target.ID, result.Status())
	}
}

// Listing the roots needs neither Terraform nor credentials.
func ExampleEngine_Targets() {
	dir, err := os.MkdirTemp("", "infra")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, fstest.MapFS{
		"live/network/main.tf": {Data: []byte("terraform {\n  backend \"s3\" {}\n}")},
		"modules/vpc/main.tf":  {Data: []byte(`resource "aws_vpc" "main" {}`)},
	}); err != nil {
		panic(err)
	}

	engine, err := terraform.New([]string{dir}, nil)
	if err != nil {
		panic(err)
	}
	defer engine.Close()
	targets, err := engine.Targets(context.Background())
	for _, target := range targets {
		fmt.Println(target.ID)
	}
	fmt.Println(err)
	// Output:
	// live/network
	// <nil>
}

func ExampleNew_badTarget() {
	_, err := terraform.New(nil, &terraform.Options{Targets: []string{"aws_subnet.a[b]"}})
	fmt.Println(errors.Is(err, drift.ErrConfiguration), err)
	// Output: true target: "aws_subnet.a[b]" is not the address of a resource or a module
}
