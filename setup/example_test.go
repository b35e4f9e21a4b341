package setup_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/setup"
)

func ExampleNew() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	_ = os.Mkdir(filepath.Join(dir, "network"), 0o700)
	_ = os.WriteFile(filepath.Join(dir, "network", "main.tf"), []byte("terraform {\n  backend \"s3\" {}\n}\n"), 0o600)

	ctx := context.Background()
	cfg := &config.Config{Terraform: config.Terraform{Paths: []string{dir}}} // or: config.LoadDefault(".")
	scanner, err := setup.New(ctx, cfg, nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer scanner.Close()
	targets, err := scanner.Discover(ctx) // or: scanner.Scan
	for _, target := range targets {
		fmt.Println(target.Engine, target.ID, err)
	}
	// Output: terraform network <nil>
}
