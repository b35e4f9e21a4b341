package host

import (
	"fmt"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

// Whatever becomes of its warning and of the state that was sent, a failed read
// must never count as completed.
func TestAFailedReadIsNeverCompleted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := &Host{reads: &reads{}}
		run := &tfout.Run{Stream: tfout.ParseStream(nil)}
		var objects []tfout.Object
		failed, exact := map[string]bool{}, true
		for i := range rapid.IntRange(1, 8).Draw(t, "objects") {
			object := tfout.Object{Address: fmt.Sprintf("a.b[%d]", i), Type: "a", Attributes: map[string]any{"id": fmt.Sprint(i)}}
			objects = append(objects, object)
			address := object.Address
			if rapid.Bool().Draw(t, "moved") {
				address = fmt.Sprintf("a.c[%d]", i)
				run.Stream.Moves[object.Address] = address
			}
			run.Stream.Started[address], run.Stream.Completed[address] = 1, 1
			if failed[address] = rapid.Bool().Draw(t, "failed"); !failed[address] {
				continue
			}
			failure := failedRead{marker: fmt.Sprint("marker", i), resourceType: "a", errs: []tfout.Diagnostic{{Summary: "no"}}}
			failure.state, _ = msgpack.Marshal(object.Attributes)
			switch rapid.SampledFrom([]string{"addressed", "unaddressed", "lost", "upgraded", "garbled"}).Draw(t, "fate") {
			case "addressed":
				run.Stream.Diagnostics = append(run.Stream.Diagnostics, tfout.Diagnostic{Severity: "warning", Summary: failure.marker, Address: address})
			case "unaddressed":
				run.Stream.Diagnostics = append(run.Stream.Diagnostics, tfout.Diagnostic{Severity: "warning", Summary: failure.marker})
			case "upgraded":
				failure.state, _ = msgpack.Marshal(map[string]string{"id": "another form"})
				exact = false
			case "garbled":
				failure.state, exact = []byte{0xc1}, false
			}
			h.reads.failed = append(h.reads.failed, failure)
		}
		failures := len(h.reads.failed)
		h.Settle(run, objects)
		for address, hasFailed := range failed {
			if completed := run.Stream.Completed[address] > 0; hasFailed && completed || exact && !hasFailed && !completed {
				t.Fatalf("%s: failed %v, completed %v", address, hasFailed, completed)
			}
		}
		if errs := tfout.Errors(run.Stream.Diagnostics); len(errs) != failures || len(run.Stream.Diagnostics) != failures || run.Failed != (failures > 0) {
			t.Fatalf("%d failures gave %+v", failures, run.Stream.Diagnostics)
		}
	})
}
