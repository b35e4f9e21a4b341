package report_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/report"
)

func ExampleText() {
	var engine drifttest.Engine
	engine.Add("prod", "bucket", "bucket.logs", map[string]any{"acl": "private"}).Set("acl", "public-read")
	engine.Add("prod", "queue", "queue.jobs", nil)
	scanner := drift.Scanner{Engines: []drift.Engine{&engine}}
	rep, _ := scanner.Scan(context.Background()) // the error is in the report too
	rep.FinishedAt = rep.StartedAt               // for the same output every time

	if err := report.Text(os.Stdout, rep, &report.Options{Width: 60}); err != nil {
		log.Print(err)
	}
	// Output:
	// DRIFTED: 1 resource drifted in 1 of 1 target
	//
	// DRIFTED  prod                          1 modified, 1 in sync
	//   high   ~ bucket.logs
	//            ~ acl  "private" -> "public-read"
	//
	// Scanned 1 target in 0s: 1 modified, 1 in sync.
}

func ExampleReadJSON() {
	file, err := os.Open("testdata/schema-v1.json")
	if err != nil {
		log.Print(err)
		return
	}
	defer file.Close()
	rep, err := report.ReadJSON(file)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%s %+v\n", rep.Status(), rep.Counts())
	// Output: DRIFTED {InSync:2 Modified:2 Deleted:1 NotChecked:3}
}

func ExampleFormatNamed() {
	_, err := report.FormatNamed("yaml")
	fmt.Println(err)
	// Output: unknown format "yaml" (choose from: text, json, jsonl, html, markdown, github, github-summary, sarif, junit, prometheus)
}

func ExampleProgress() {
	var engine drifttest.Engine
	engine.Add("prod", "queue", "queue.jobs", nil)

	show, stop := report.Progress(os.Stderr, nil)
	scanner := drift.Scanner{Engines: []drift.Engine{&engine}, Progress: show}
	rep, _ := scanner.Scan(context.Background())
	stop()
	fmt.Println(rep.Status())
	// Output: IN_SYNC
}
