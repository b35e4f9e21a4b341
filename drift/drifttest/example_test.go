package drifttest_test

import (
	"context"
	"fmt"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
)

func ExampleEngine() {
	var engine drifttest.Engine
	engine.Add("prod", "bucket", "bucket.logs", map[string]any{"acl": "private"}).Set("acl", "public-read")
	engine.Add("prod", "queue", "queue.jobs", nil).Delete()
	engine.Add("prod", "topic", "topic.news", map[string]any{"encrypted": true}).Unset("encrypted")

	scanner := drift.Scanner{Engines: []drift.Engine{&engine}}
	report, _ := scanner.Scan(context.Background())
	for _, r := range report.Results[0].Resources {
		fmt.Println(r.Status, r.Address)
		for _, d := range r.Differences {
			fmt.Println(" ", d.Path, d.Expected, "->", d.Actual)
		}
	}
	// Output:
	// MODIFIED bucket.logs
	//   acl "private" -> "public-read"
	// DELETED queue.jobs
	// MODIFIED topic.news
	//   encrypted true -> (absent)
}
