package cloudformation_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	drifttest.Run(t, func(t *testing.T, names []string) drifttest.Estate {
		c := newCloud(t, nil)
		e := &estate{cloud: c, stack: c.add("app")}
		for _, name := range names {
			e.stack.Deploy(function(name))
		}
		return e
	})
}

func function(id string) cfntest.Resource {
	return cfntest.Resource{LogicalID: id, Type: "AWS::Lambda::Function",
		Properties: `{"Description":"first","Environment":{"Variables":{"GREETING":"hello"}}}`}
}

type estate struct {
	*cloud
	stack *cfntest.LiveStack
}

func (e *estate) Engine() drift.Engine { return e.engine() }
func (e *estate) Delete(name string)   { e.stack.DeleteResource(name) }
func (e *estate) Break(name string)    { e.stack.FailRead(name, cfntest.ReadFault{}) }

func (e *estate) Modify(name, value string) {
	e.stack.SetProperty(name, "/Description", strconv.Quote(value))
}

func (e *estate) PlantSecret(name, secret string) {
	e.stack.SetProperty(name, "/Environment/Variables/GREETING", strconv.Quote(secret))
}

func (e *estate) Hang(name string) func() {
	r := function(name)
	r.Delay = time.Hour
	e.stack.Deploy(r)
	return func() {
		for len(e.Calls(poll)) == 0 {
			time.Sleep(time.Millisecond)
		}
	}
}
