package watch_test

import (
	"context"
	"fmt"
	"log"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/watch"
)

func Example() {
	var engine drifttest.Engine
	engine.Add("network", "vpc", "main", nil).Delete()
	scanner := &drift.Scanner{Engines: []drift.Engine{&engine}}

	ctx, stop := context.WithCancel(context.Background()) // in a program, signal.NotifyContext
	w, err := watch.New(
		[]watch.Schedule{{Name: "nightly", Cron: "0 2 * * *", TimeZone: "Europe/Berlin"}},
		func(ctx context.Context, c *watch.Cycle) error {
			defer stop()
			rep, err := c.Scan(ctx, scanner)
			fmt.Println(c.Schedule.Name, rep.Status())
			return err
		},
		&watch.Options{RunAtStart: true},
	)
	if err != nil {
		log.Fatal(err)
	}
	w.Run(ctx)
	// Output: nightly DRIFTED
}
