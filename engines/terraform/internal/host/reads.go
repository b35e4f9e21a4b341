package host

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cenkalti/backoff/v5"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
	"github.com/driftscan/driftscan/internal/pace"
)

// The fields of a read's request and reply, which are the same in both protocols.
const (
	requestType, requestState, requestPrivate, requestIdentity = 1, 2, 3, 6
	replyState, replyDiagnostics, replyPrivate, replyIdentity  = 1, 2, 3, 5
	// In a state.
	fieldMsgpack = 1
)

// throttleRetries is how often a throttled read is tried again.
const throttleRetries = 3

// reads makes a root's reads, and remembers those that failed.
type reads struct {
	pacer *pace.Pacer
	count atomic.Int64

	mu     sync.Mutex
	failed []failedRead
}

type failedRead struct {
	// marker is the summary of the warning that Terraform was given in its place.
	marker       string
	resourceType string
	state        []byte // msgpack
	errs         []tfout.Diagnostic
}

// paced makes a read when the shared limit allows, and again if it is throttled.
func (r *reads) paced(ctx context.Context, p *plugin.Process, method string, request plugin.Message) (reply plugin.Message, err error) {
	waits := backoff.NewExponentialBackOff()
	for left := throttleRetries; ; left-- {
		throttled := false
		if stopped := r.pacer.Do(ctx, func() bool {
			reply, err = p.Call(ctx, method, request)
			throttled = slices.ContainsFunc(reply.Errors(replyDiagnostics), func(d tfout.Diagnostic) bool { return d.Kind() == drift.ErrThrottled })
			return throttled
		}); stopped != nil {
			return nil, stopped
		}
		if !throttled || left == 0 || pace.Sleep(ctx, waits.NextBackOff()) != nil {
			return reply, err
		}
	}
}

// resource reads a resource. If that fails it answers with the prior state, so
// that Terraform goes on to the dependents. Settle must then set the record
// straight, since Terraform takes the resource for read and unchanged.
func (r *reads) resource(ctx context.Context, p *plugin.Process, request plugin.Message) (plugin.Message, error) {
	r.count.Add(1)
	reply, err := r.paced(ctx, p, "ReadResource", request)
	errs := reply.Errors(replyDiagnostics)
	if err != nil || len(errs) == 0 {
		return reply, err
	}
	// Terraform adds the address to a warning, and merges equal ones.
	failure := failedRead{
		marker: "Failed read " + rand.Text(), errs: errs,
		resourceType: string(request.Get(requestType).Bytes), state: request.Get(requestState).Bytes.Get(fieldMsgpack).Bytes,
	}
	r.mu.Lock()
	r.failed = append(r.failed, failure)
	r.mu.Unlock()

	unchanged := plugin.Message{}.With(replyDiagnostics, plugin.Warning(failure.marker))
	for from, to := range map[protowire.Number]protowire.Number{requestState: replyState, requestPrivate: replyPrivate, requestIdentity: replyIdentity} {
		if field := request.Get(from); field.Number != 0 {
			unchanged = unchanged.With(to, field.Bytes)
		}
	}
	return unchanged, nil
}
