package config_test

import (
	"fmt"
	"log"

	"github.com/driftscan/driftscan/config"
)

func ExampleParse() {
	cfg, err := config.Parse(config.DefaultFile, []byte(`
terraform:
  paths: [infra]
ignore:
  - type: aws_autoscaling_group
    path: desired_capacity
    reason: the autoscaler sets it
`))
	if err != nil {
		log.Fatal(err)
	}
	rule := cfg.Rules.Ignore[0]
	fmt.Println(cfg.TerraformPaths())
	fmt.Println(rule.Source, rule.Match)
	// Output:
	// [infra]
	// driftscan.yaml:5 type aws_autoscaling_group, path desired_capacity
}
