package drift_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
)

func ExampleScanner() {
	var engine drifttest.Engine
	engine.Add("network", "firewall", "firewall.web", map[string]any{"port": 443}).Set("port", 22)
	engine.Add("storage", "bucket", "bucket.logs", nil).Fail(drift.Errorf(drift.ErrPermission, "access denied"))

	scanner := drift.Scanner{Engines: []drift.Engine{&engine}}
	report, err := scanner.Scan(context.Background())
	if err != nil {
		fmt.Println(err) // cancelled, or nothing to scan
	}
	for _, result := range report.Results {
		fmt.Println(result.Status(), result.Target.ID)
		if errors.Is(result.Error, drift.ErrPermission) {
			fmt.Println(" ", result.Error)
		}
	}
	fmt.Println("exit", report.ExitCode(nil))
	// Output:
	// DRIFTED network
	// UNKNOWN storage
	//   access denied
	// exit 3
}

func ExampleScanner_disclosure() {
	var engine drifttest.Engine
	engine.Add("prod", "database", "database.main", nil).Set("login", map[string]any{"port": 5432, "password": "hunter2"})

	scanner := drift.Scanner{Engines: []drift.Engine{&engine}}
	report, _ := scanner.Scan(context.Background())
	d := report.Results[0].Resources[0].Differences[0]
	fmt.Println(d.Actual, d.Withheld())
	// Output: {"port":5432} [login.password]
}

func ExampleValue() {
	v := drift.ValueOf("hunter2")
	fmt.Printf("%v %#v\n", v, v)
	fmt.Println(v.Raw())
	// Output:
	// (withheld) (withheld)
	// hunter2 true
}

func ExampleSecrets() {
	var secrets drift.Secrets
	secrets.Add("open-sesame")
	fmt.Println(secrets.Scrub("open-sesame was refused by postgres://app:hunter2@db"))
	// Output: (withheld) was refused by postgres://app:(withheld)@db
}
