// Package testenv runs real terraform, tofu and providers for tests.
//
// A helper that needs a missing tool skips the test, or fails it when
// DRIFTSCAN_REQUIRE_TOOLS is set, as it is by `make test`.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/internal/sandbox"
)

// Need returns the path of a pinned tool.
func Need(t testing.TB, tool sandbox.Tool) string {
	t.Helper()
	path, err := tool.Path()
	if errors.Is(err, sandbox.ErrNotInstalled) {
		Lacks(t, tool.Name, err)
	}
	must(t, err)
	return path
}

// Lacks ends a test if err says that something it needs is missing. That is a
// failure under `make test`, and otherwise a skip.
func Lacks(t testing.TB, what string, err error) {
	t.Helper()
	if err != nil && os.Getenv("DRIFTSCAN_REQUIRE_TOOLS") == "" {
		announceSkips()
		t.Skipf("%s is missing: %v; run `make test`", what, err)
	} else if err != nil {
		t.Fatalf("%s is missing: %v", what, err)
	}
}

// announceSkips writes to the terminal itself, since without -v `go test`
// drops all that a passing package prints.
var announceSkips = sync.OnceFunc(func() {
	tty, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer tty.Close()
	fmt.Fprintf(tty, "skip\t%s: tests that need terraform, moto or another tool (-v lists them; `make test` runs them)\n",
		strings.TrimSuffix(filepath.Base(os.Args[0]), ".test"))
})

// EachBinary runs test as a parallel subtest for the pinned terraform, the
// oldest supported terraform, and tofu.
func EachBinary(t *testing.T, test func(t *testing.T, binary sandbox.Tool)) {
	t.Helper()
	for _, binary := range []sandbox.Tool{sandbox.Terraform, sandbox.OldestTerraform, sandbox.Tofu} {
		t.Run(binary.Name, func(t *testing.T) {
			Need(t, binary)
			t.Parallel()
			test(t, binary)
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
