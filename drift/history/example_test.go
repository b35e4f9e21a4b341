package history_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/drift/history"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// A program that runs on a schedule scans, records, and alerts on the news.
func Example() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "history"))
	defer os.RemoveAll(dir)
	h := must(history.Open(ctx, dir, nil)) // or "s3://bucket/prefix"
	defer h.Close()

	var engine drifttest.Engine
	group := engine.Add("network", "aws_security_group", "aws_security_group.app", map[string]any{"port": 443})
	scanner := drift.Scanner{Engines: []drift.Engine{&engine}, Request: "network"}

	for run, port := range []int{22, 22, 23, 443} {
		group.Set("port", port)
		must(h.Record(ctx, must(scanner.Scan(ctx))))
		err := h.Deliver(ctx, "terminal", nil, func(_ context.Context, d *history.Delivery) error {
			for _, target := range d.Targets {
				for _, finding := range target.Findings {
					fmt.Println("run", run+1, target.Target.ID, finding.Resource.Address, finding.Status)
				}
			}
			return nil
		})
		if err != nil {
			fmt.Println("the next run will try again:", err)
		}
	}
	// Output:
	// run 1 network aws_security_group.app new
	// run 3 network aws_security_group.app changed
	// run 4 network aws_security_group.app resolved
}

func ExampleHistory_During() {
	ctx := context.Background()
	h := must(history.Open(ctx, "testdata/format-1", &history.Options{MustExist: true}))
	defer h.Close()

	day := must(history.ParsePeriod("13 August 2024", time.Now()))
	for _, finding := range must(h.During(ctx, day)).Targets[0].Findings {
		if finding.Kind == history.KindDrift {
			fmt.Println(finding.Resource.Address, finding.Status, finding.Since.Format(time.DateTime))
		}
	}
	// Output:
	// x changed 2024-08-13 00:01:00
	// y resolved 2024-08-13 00:01:00
	// z ignored 2024-08-13 00:01:00
}
