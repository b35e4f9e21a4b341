package planstore_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/planstore"
)

func Example() {
	dir, err := os.MkdirTemp("", "plans")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ctx := context.Background()
	store, err := planstore.Open(ctx, dir) // or "s3://BUCKET/PREFIX"
	if err != nil {
		fmt.Println(err)
		return
	}
	defer store.Close()

	// As terraform.Options.KeepPlans, the store gets this call from the engine.
	link, err := store.Keep(ctx, drift.Target{ID: "infra/network"}, []byte("a plan"))
	fmt.Println(filepath.Base(filepath.Dir(link)), filepath.Ext(link), err)
	// Output: infra-network-3a81072a .tfplan <nil>
}
