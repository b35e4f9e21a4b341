// Package seeded gives the property tests of a package that imports it the same
// cases in every run. Pass -rapid.seed to try others.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // it defines the flag
)

// The command line is parsed later, and so wins.
func init() { _ = flag.Set("rapid.seed", "1") }
