//go:build unix

package terraform_test

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// A stuckScan is a root whose provider hangs, with a binary that says where its plan runs.
type stuckScan struct {
	*testenv.Root
	trace string
}

func newStuckScan(t *testing.T) stuckScan {
	t.Helper()
	s := stuckScan{testenv.Applied(t, sandbox.Terraform, thing("stuck")), filepath.Join(t.TempDir(), "trace")}
	s.Binary = wrapped(t, s.Root, `[ "$1" = plan ] && echo "$$ $TF_DATA_DIR" >'`+s.trace+`'`)
	s.Cloud.Hang("stuck")
	return s
}

// await waits for the hang, and returns the processes and the private folder.
func (s stuckScan) await(t *testing.T) (pids []int, private string) {
	t.Helper()
	provider := s.Cloud.AwaitHang("stuck")
	number, dataDir, _ := strings.Cut(strings.TrimSpace(contentsOf(t, s.trace)), " ")
	pid, err := strconv.Atoi(number)
	check(t, err)
	private = filepath.Dir(dataDir)
	info, err := os.Stat(private)
	check(t, err)
	same(t, "the private folder's mode", info.Mode().Perm(), 0o700)
	return []int{pid, provider}, private
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func TestCancellingLeavesNothing(t *testing.T) {
	t.Parallel()
	eachRoute(t, cancellingLeavesNothing)
}

func cancellingLeavesNothing(t *testing.T, opts terraform.Options) {
	s := newStuckScan(t)
	checkout := testenv.HashTree(t, s.Dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	engine := newEngine(t, s.Root, opts)
	done := inBackground(ctx, drift.Scanner{Engines: []drift.Engine{engine}})
	pids, private := s.await(t)
	cancel()
	expect(t, (<-done).Results[0], drift.ErrCanceled, outcomes{"fake_thing.stuck": "not_reached"})
	check(t, engine.Close())
	same(t, "the private folder is gone", isGone(private), true)
	for _, pid := range pids {
		testenv.AwaitExit(t, pid)
	}
	same(t, "the checkout", testenv.HashTree(t, s.Dir), checkout)
}

func TestKillingTheScanLeavesNothing(t *testing.T) {
	t.Parallel()
	eachRoute(t, killingLeavesNothing)
}

func killingLeavesNothing(t *testing.T, opts terraform.Options) {
	const binaryVariable = "DRIFTSCAN_TEST_STUCK_BINARY"
	if opts.Binary = os.Getenv(binaryVariable); opts.Binary != "" {
		engine := newEngine(t, &testenv.Root{Dir: "."}, opts)
		t.Fatal(<-inBackground(t.Context(), drift.Scanner{Engines: []drift.Engine{engine}}))
	}
	s := newStuckScan(t)
	checkout, temp := testenv.HashTree(t, s.Dir), t.TempDir()
	self, err := os.Executable()
	check(t, err)
	child := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
	child.Dir, child.Env = s.Dir, append(sandbox.Environ(s.Env), binaryVariable+"="+s.Binary, "TMPDIR="+shortLink(t, temp))
	check(t, child.Start())
	pids, _ := s.await(t)
	check(t, child.Process.Kill())
	mentions(t, child.Wait(), "killed")
	for _, pid := range pids {
		testenv.AwaitExit(t, pid)
	}
	testenv.Eventually(t, "an empty temporary folder", func() bool {
		entries, err := os.ReadDir(temp)
		return err == nil && len(entries) == 0
	})
	same(t, "the checkout", testenv.HashTree(t, s.Dir), checkout)
}

// shortLink returns a name for dir that leaves room for the path of a socket.
func shortLink(t *testing.T, dir string) string {
	t.Helper()
	link := filepath.Join(os.TempDir(), rand.Text()[:8])
	check(t, os.Symlink(dir, link))
	t.Cleanup(func() { check(t, os.Remove(link)) })
	return link
}

func TestInterruptedPlanIsNotClean(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		eachRoute(t, func(t *testing.T, opts terraform.Options) {
			root := testenv.Applied(t, binary, thing("first")+thing("held", "note = fake_thing.first.id"))
			root.Cloud.Set("first", testenv.Attrs{"size": 1})
			root.Cloud.ClearCalls()
			root.Cloud.Hold("held")
			trace := filepath.Join(t.TempDir(), "pid")
			opts.Binary = wrapped(t, root, `printf $$ >'`+trace+`'`)
			engine := newEngine(t, root, opts)
			done := inBackground(t.Context(), drift.Scanner{Engines: []drift.Engine{engine}, Retries: -1})
			root.Cloud.AwaitRead("held")
			pid, err := strconv.Atoi(contentsOf(t, trace))
			check(t, err)
			// The state may have been saved anew since the plan read it.
			root.Write(testenv.Files{"terraform.tfstate": contentsOf(t, root.Dir, "terraform.tfstate") + "\n"})
			checkout := testenv.HashTree(t, root.Dir)
			check(t, syscall.Kill(pid, syscall.SIGINT))
			result := (<-done).Results[0]
			mentions(t, result.Error, "interrupted")
			same(t, "records in sync", result.Counts().InSync, 0)
			same(t, "the checkout", testenv.HashTree(t, root.Dir), checkout)
		})
	})
}
