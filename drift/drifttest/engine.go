package drifttest

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/attrpath"
)

// An Engine is a [drift.Engine] over an estate in memory, for testing code
// that runs scans or reads reports. The zero value has no targets. It is safe
// for concurrent use, and may be changed between or during scans.
type Engine struct {
	mu      sync.Mutex
	targets map[string]map[string]*Resource // by target id, then by address
}

// Name returns "memory".
func (*Engine) Name() string { return "memory" }

// Add deploys a resource, and creates its target if that is new. Attributes
// are anything that [drift.ValueOf] takes, including [drift.Sensitive] values.
func (e *Engine) Add(target, resourceType, address string, attributes map[string]any) *Resource {
	r := &Resource{
		record:   drift.Resource{Address: address, Type: resourceType},
		expected: map[string]drift.Value{},
		changes:  map[string]drift.Value{},
	}
	for name, value := range attributes {
		r.expected[name] = drift.ValueOf(value)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.targets == nil {
		e.targets = map[string]map[string]*Resource{}
	}
	if e.targets[target] == nil {
		e.targets[target] = map[string]*Resource{}
	}
	e.targets[target][address] = r
	return r
}

// Targets lists the targets in the order of their ids.
func (e *Engine) Targets(context.Context) ([]drift.Target, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var targets []drift.Target
	for _, id := range slices.Sorted(maps.Keys(e.targets)) {
		targets = append(targets, drift.Target{Engine: e.Name(), ID: id})
	}
	return targets, nil
}

// Detect reads the target's resources in the order of their addresses.
func (e *Engine) Detect(ctx context.Context, t drift.Target) ([]drift.Result, error) {
	e.mu.Lock()
	resources := slices.Collect(maps.Values(e.targets[t.ID]))
	e.mu.Unlock()
	slices.SortFunc(resources, func(a, b *Resource) int { return cmp.Compare(a.record.Address, b.record.Address) })

	result := drift.Result{Target: t, Resources: make([]drift.Resource, 0, len(resources))}
	if len(resources) == 0 {
		result.Error = drift.Errorf(drift.ErrNotFound, "there is no target %q", t.ID)
	}
	var secrets drift.Secrets
	for _, r := range resources {
		record, err := r.read(ctx, &secrets)
		result.Resources = append(result.Resources, record)
		result.Error = cmp.Or(result.Error, drift.AsError(err))
	}
	secrets.ScrubResult(&result)
	if result.Error != nil {
		return []drift.Result{result}, result.Error
	}
	return []drift.Result{result}, nil
}

// A Resource is one resource of an [Engine]. Its methods are changes made out
// of band.
type Resource struct {
	record   drift.Resource
	expected map[string]drift.Value

	mu      sync.Mutex
	changes map[string]drift.Value // the zero Value is a removal
	deleted bool
	failure error
	onHang  func()
}

// Set gives an attribute a live value.
func (r *Resource) Set(attribute string, value any) {
	r.change(func() { r.changes[attribute] = drift.ValueOf(value) })
}

// Unset removes a live attribute.
func (r *Resource) Unset(attribute string) { r.change(func() { r.changes[attribute] = drift.Value{} }) }

// Delete deletes the live resource.
func (r *Resource) Delete() { r.change(func() { r.deleted = true }) }

// Fail makes reads fail with err, or work again if it is nil.
func (r *Resource) Fail(err error) { r.change(func() { r.failure = err }) }

// Hang makes reads wait until their context ends. The function that it returns
// waits until one does.
func (r *Resource) Hang() (await func()) {
	reached := make(chan struct{})
	r.change(func() { r.onHang = sync.OnceFunc(func() { close(reached) }) })
	return func() { <-reached }
}

func (r *Resource) change(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *Resource) read(ctx context.Context, secrets *drift.Secrets) (drift.Resource, error) {
	r.mu.Lock()
	changes, deleted, failure, onHang := maps.Clone(r.changes), r.deleted, r.failure, r.onHang
	r.mu.Unlock()
	for _, values := range []map[string]drift.Value{r.expected, changes} {
		for _, value := range values {
			secrets.Collect(value)
		}
	}
	if onHang != nil {
		onHang()
		<-ctx.Done()
	}

	record := r.record
	switch {
	case ctx.Err() != nil:
		record.Status, record.Reason = drift.NotChecked, drift.ReasonNotReached
		return record, ctx.Err()
	case failure != nil:
		record.Status, record.Reason = drift.NotChecked, drift.ReasonReadFailed
		record.Notes = []string{failure.Error()}
		return record, failure
	case deleted:
		record.Status = drift.Deleted
		return record, nil
	}
	record.Status = drift.InSync
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if d, differs := compare(name, r.expected[name], changes[name]); differs {
			record.Status, record.Differences = drift.Modified, append(record.Differences, d)
		}
	}
	return record, nil
}

func compare(name string, expected, actual drift.Value) (d drift.Difference, differs bool) {
	d = drift.Difference{Path: attrpath.Key("", name), Kind: drift.NotEqual, Expected: expected, Actual: actual}
	want, wanted := expected.Raw()
	got, present := actual.Raw()
	switch {
	case !wanted:
		d.Kind = drift.Add
	case !present:
		d.Kind = drift.Remove
	}
	return d, wanted != present || !reflect.DeepEqual(want, got)
}
