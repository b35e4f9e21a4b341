//go:build linux

package soak

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// The two roots are named for where their state is.
const localRoot, remoteRoot = "local", "remote"

// A fault can hold the read of gate, and an apply changes resized, which is read later.
const rootCode = `
variable "size" { default = 1 }
variable "hidden" {
  default   = "canary-never-variable"
  sensitive = true
}
resource "fake_thing" "gate" { name = "ROOT-gate" }
resource "fake_thing" "resized" {
  name       = "ROOT-resized"
  size       = var.size
  depends_on = [fake_thing.gate]
}
resource "fake_thing" "parent" {
  name   = "ROOT-parent"
  secret = "canary-never-attribute"
}
resource "fake_thing" "child" {
  name        = "ROOT-child"
  description = var.hidden
  depends_on  = [fake_thing.parent]
}
resource "fake_thing" "alone" {
  name = "ROOT-alone"
  note = "canary-withheld-note"
}
`

var things = []string{"gate", "resized", "parent", "child", "alone"}

// newOriginal applies both roots, for every world to copy.
func newOriginal(t *testing.T) *testenv.Root {
	original := testenv.NewRoot(t, sandbox.Terraform, nil)
	for _, name := range []string{localRoot, remoteRoot} {
		root := original.Sub(name)
		root.Write(testenv.Files{"main.tf": testenv.RequireFake + strings.ReplaceAll(rootCode, "ROOT", name)})
		root.Init()
		root.Apply()
	}
	original.Cloud.ClearCalls()
	return original
}

// A world is a site with a random estate, and the truth about it.
type world struct {
	*site
	rand  *rand.Rand
	truth truth
	// victim is the root that faults strike.
	victim    string
	stacks    map[string]*cfntest.LiveStack
	backend   *backend
	toBackend *link
	// stored is what the checkout and the backend must hold after the scan.
	stored string
	// meanwhile runs beside the scan.
	meanwhile func(*scan)
	// killed means that there will be no report, and diskFull that there may be no files.
	killed, diskFull bool
}

func pick[T any](w *world, choices ...T) T { return choices[w.rand.IntN(len(choices))] }

func (w *world) oneIn(n int) bool { return w.rand.IntN(n) == 0 }

func newWorld(t *testing.T, seed uint64, original *testenv.Root, sharedCache string) *world {
	w := &world{rand: rand.New(rand.NewPCG(seed, 0)), stacks: map[string]*cfntest.LiveStack{}, meanwhile: func(*scan) {}}
	w.site = newSite(t, pick(w, sandbox.Terraform, sandbox.Terraform, sandbox.OldestTerraform, sandbox.Tofu))
	if w.job.PlainRoute = w.oneIn(2); w.oneIn(2) {
		w.job.CacheDir = sharedCache
	}
	if w.job.Mode = drift.ModeRefresh; seed%4 == 0 {
		w.job.Mode = drift.ModePlan
	}
	must(t, os.CopyFS(w.checkout.Cloud.Dir, os.DirFS(original.Cloud.Dir)))
	w.victim = pick(w, localRoot, remoteRoot)
	for _, name := range []string{localRoot, remoteRoot} {
		if name == w.victim || w.oneIn(4) {
			w.addRoot(name, original)
		}
	}
	w.addStacks()
	w.stored = w.snapshot()
	return w
}

func (w *world) snapshot() string {
	files := testenv.HashTree(w.t, w.checkout.Dir)
	if w.backend == nil {
		return files
	}
	return files + string(*w.backend.state.Load())
}

func (w *world) randomStatus() drift.Status {
	return pick(w, drift.InSync, drift.InSync, drift.InSync, drift.Modified, drift.Modified, drift.Deleted)
}

func (w *world) addRoot(name string, original *testenv.Root) {
	root := w.checkout.Sub(name)
	must(w.t, os.CopyFS(root.Dir, os.DirFS(filepath.Join(original.Dir, name))))
	if name == remoteRoot {
		w.backend, w.toBackend = w.moveStateToBackend(root)
	}
	for _, thing := range things {
		f := &fact{engine: terraform.Name, target: name, address: "fake_thing." + thing, object: name + "-" + thing, status: drift.InSync}
		if thing != "resized" {
			f.status = w.randomStatus()
		}
		switch f.status {
		case drift.Modified:
			root.Cloud.Set(f.object, pick(w, testenv.Attrs{"size": 7}, testenv.Attrs{"secret": "canary-never-rotated"}, testenv.Attrs{"note": "canary-withheld-edit"}))
		case drift.Deleted:
			root.Cloud.Delete(f.object)
		}
		w.truth = append(w.truth, f)
	}
}

var queues = []string{"Resized", "A", "B", "C"}

func queue(id string, delay int) cfntest.Resource {
	properties := fmt.Sprintf(`{"DelaySeconds": %d, "Description": "canary-never-parameter"}`, delay)
	return cfntest.Resource{LogicalID: id, Type: "AWS::SQS::Queue", Properties: properties}
}

func (w *world) addStacks() {
	for _, name := range []string{"orders", "billing", "search"} {
		spec := cfntest.Stack{Name: name, Parameters: []cfntest.Parameter{{Name: "Hidden", Value: "canary-never-parameter", NoEcho: true}}}
		for _, id := range queues {
			spec.Resources = append(spec.Resources, queue(id, 5))
		}
		stack := w.aws.AddStack(spec)
		stack.Occupy(0) // leaves rows that say IN_SYNC, for a careless scan to trust
		stack.SetDelay(time.Duration(w.rand.IntN(300)) * time.Millisecond)
		for _, id := range queues {
			f := &fact{engine: "cloudformation", target: stackPrefix + name, address: id, status: drift.InSync}
			if id != "Resized" {
				f.status = w.randomStatus()
			}
			switch f.status {
			case drift.Modified:
				stack.SetProperty(id, pick(w, "/DelaySeconds", "/Description"), "9")
			case drift.Deleted:
				stack.DeleteResource(id)
			}
			w.truth = append(w.truth, f)
		}
		w.stacks[name] = stack
	}
}

func (w *world) randomStack() (name string, stack *cfntest.LiveStack) {
	name = pick(w, "orders", "billing", "search")
	return name, w.stacks[name]
}

// hold stops the scan at the read of the victim's gate. isHeld says when it has got there.
func (w *world) hold() (isHeld func() bool, release func()) {
	gate := w.victim + "-gate"
	return func() bool { return slices.Contains(w.checkout.Cloud.Reads(), gate) }, w.checkout.Cloud.Hold(gate)
}
