// Package drifttest holds the conformance suite that every [drift.Engine]
// should pass, [Run], and an engine over an estate in memory, [Engine].
package drifttest

import (
	"testing"

	"github.com/driftscan/driftscan/drift"
)

// A Harness deploys a new estate with one resource for each name, all in sync
// and all in one target. The names are words in lower case, and a resource's
// address must contain its name, in any case. The estate may hold other
// resources too, as long as they neither drift nor fail.
//
// The harness and its estate report their own failures to t, and clean up
// with t.Cleanup.
type Harness func(t *testing.T, names []string) Estate

// An Estate is what an engine scans during one test. Apart from Engine, its
// methods change one live resource out of band. The suite calls them on the
// test's goroutine, and at most one of them for each resource.
type Estate interface {
	// Engine returns an engine for this estate. The suite calls it once.
	Engine() drift.Engine

	// Modify sets some attribute that is not secret to value.
	Modify(name, value string)

	// Delete deletes the resource.
	Delete(name string)

	// Break makes every read of the resource fail, for a cause that is not
	// transient. The other resources stay readable.
	Break(name string)

	// Hang makes reads of the resource last until the test ends. The suite
	// starts a detection, calls await, and then cancels. So await should return
	// once the engine is waiting for the read. If that cannot be told it may be
	// nil, and the suite cancels after a moment.
	Hang(name string) (await func())

	// PlantSecret sets an attribute that holds secrets, such as a password or
	// one that is marked sensitive, to secret.
	PlantSecret(name, secret string)
}

// Run checks an engine against the contract of [drift.Engine] and the promises
// of package drift, in one subtest for each of five estates. It calls Detect
// about a dozen times in all.
//
// The promise that a scan changes nothing is checked only in that a second scan
// finds the same. An engine's own tests should look at its files and its cloud.
func Run(t *testing.T, harness Harness) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { s.run(t, harness, t.Errorf) })
	}
}
