package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

type estate struct {
	*testenv.Root
	t     *testing.T
	plain bool
}

func (e estate) Engine() drift.Engine {
	engine, err := terraform.New([]string{e.Dir}, &terraform.Options{Binary: e.Binary, Env: e.Env, NoProviderHost: e.plain})
	if err != nil {
		e.t.Fatal(err)
	}
	e.t.Cleanup(func() { _ = engine.Close() })
	return engine
}

func (e estate) Modify(name, value string)  { e.Cloud.Set(name, testenv.Attrs{"description": value}) }
func (e estate) Delete(name string)         { e.Cloud.Delete(name) }
func (e estate) Break(name string)          { e.Cloud.Fail(name, "Read failed", "The object is unwell.") }
func (e estate) PlantSecret(name, s string) { e.Cloud.Set(name, testenv.Attrs{"secret": s}) }

func (e estate) Hang(name string) func() {
	e.Cloud.Hang(name)
	return func() { e.Cloud.AwaitHang(name) }
}

func TestConformance(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) { conforms(t, binary, false) })
	t.Run("plain route", func(t *testing.T) {
		t.Parallel()
		conforms(t, sandbox.Terraform, true)
	})
}

func conforms(t *testing.T, binary sandbox.Tool, plain bool) {
	drifttest.Run(t, func(t *testing.T, names []string) drifttest.Estate {
		var code strings.Builder
		for _, name := range names {
			fmt.Fprintf(&code, "resource \"fake_thing\" %[1]q {\n  name = %[1]q\n}\n", name)
		}
		return estate{testenv.Applied(t, binary, code.String()), t, plain}
	})
}
