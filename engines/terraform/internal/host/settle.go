package host

import (
	"cmp"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// Settle makes a plan's run tell of the reads that failed, as it would have
// without the host: each is begun and not completed, and has its error. It must
// follow every plan. objects holds the state's managed objects.
func (h *Host) Settle(run *tfout.Run, objects []tfout.Object) {
	h.reads.mu.Lock()
	failed := h.reads.failed
	h.reads.failed = nil
	h.reads.mu.Unlock()
	if len(failed) == 0 {
		return
	}
	run.Failed = true
	stream := run.Stream

	warnings := map[string]tfout.Diagnostic{}
	for _, failure := range failed {
		warnings[failure.marker] = tfout.Diagnostic{}
	}
	stream.Diagnostics = slices.DeleteFunc(stream.Diagnostics, func(d tfout.Diagnostic) bool {
		_, isMarker := warnings[d.Summary]
		if isMarker {
			warnings[d.Summary] = d
		}
		return isMarker
	})

	for _, failure := range failed {
		warning := warnings[failure.marker]
		addresses := []string{warning.Address}
		if stream.Started[warning.Address] == 0 {
			addresses = nil
			for _, object := range failure.suspects(objects) {
				addresses = append(addresses, cmp.Or(stream.Moves[object.Address], object.Address))
			}
		}
		for _, address := range addresses {
			stream.Completed[address]--
		}
		if len(addresses) != 1 {
			addresses = []string{"a resource of the type " + failure.resourceType}
		}
		for _, d := range failure.errs {
			d.Address, d.Range = addresses[0], warning.Range
			stream.Diagnostics = append(stream.Diagnostics, d)
		}
	}
}

// suspects returns the objects that a read without an address may have been of:
// Terraform names none for an instance whose block is gone. If no object has the
// state that was sent, it may have been any of its type.
func (f failedRead) suspects(objects []tfout.Object) []tfout.Object {
	var sent map[string]any
	_ = msgpack.Unmarshal(f.state, &sent) // what cannot be decoded rules nothing out
	var ofType, matching []tfout.Object
	for _, object := range objects {
		if object.Type == f.resourceType {
			if ofType = append(ofType, object); agree(sent, object.Attributes) {
				matching = append(matching, object)
			}
		}
	}
	switch {
	case len(matching) > 0:
		return matching
	case len(ofType) > 0:
		return ofType
	}
	return objects // it has moved from another type
}

// agree compares only strings, which the two encodings spell alike.
func agree(sent, stored map[string]any) bool {
	for name, value := range stored {
		was, isString := value.(string)
		if is, ok := sent[name].(string); isString && ok && is != was {
			return false
		}
	}
	return true
}
