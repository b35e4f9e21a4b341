package cfntest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

const nestedStackType = "AWS::CloudFormation::Stack"

// A Stack describes a stack to deploy with [Server.AddStack].
type Stack struct {
	// Name is required, except in a nested stack.
	Name string
	// Alias is a second name that calls may use.
	Alias string
	// Account and Region default to the server's, or to the parent's in a nested stack.
	Account, Region string
	Tags            map[string]string
	// Status defaults to CREATE_COMPLETE.
	Status string
	// Delay is how long a detection takes.
	Delay      time.Duration
	Resources  []Resource
	Parameters []Parameter
	// Template is what GetTemplate returns. The default is made from Resources
	// and Parameters: a string that contains the value of a NoEcho parameter
	// refers to that parameter.
	Template string
}

// A Parameter is a stack's input. Like AWS, DescribeStacks masks one with NoEcho.
type Parameter struct {
	Name, Value string
	NoEcho      bool
}

// A Resource describes one resource of a stack.
type Resource struct {
	LogicalID string
	// Type is required, except for a nested stack.
	Type string
	// PhysicalID defaults to a generated name, or to the nested stack's ARN.
	PhysicalID string
	// PhysicalIDContext completes an id that is not unique by itself.
	PhysicalIDContext map[string]string
	// Status defaults to CREATE_COMPLETE.
	Status string
	// Properties is a JSON object: what the template declares, with its
	// functions and parameters resolved. The live resource starts out the same.
	Properties string
	// Unsupported resources get no row from a detection.
	Unsupported bool
	// Delay, if set, is how far into a detection the resource is read.
	// Otherwise that is the stack's Delay.
	Delay time.Duration
	// Nested makes the resource an AWS::CloudFormation::Stack and deploys this.
	Nested *Stack
}

// A LiveStack is a deployed stack. Its methods change it or make it misbehave.
type LiveStack struct {
	server    *Server
	spec      Stack
	arn       string
	created   time.Time
	parent    *LiveStack
	resources []*resource
	rows      map[string]driftRow
	running   *run
	verdict   Verdict
}

type resource struct {
	Resource
	expected object
	actual   object // nil until it is changed
	deleted  bool
	child    *LiveStack
	fault    *ReadFault
	forced   *Row
}

func (r *resource) editable() object {
	if r.actual == nil {
		r.actual = decode[object](cmp.Or(r.Properties, "{}"))
	}
	return r.actual
}

// AddStack deploys a stack and the stacks nested in it.
func (s *Server) AddStack(spec Stack) *LiveStack {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addStack(spec, nil)
}

func (s *Server) addStack(spec Stack, parent *LiveStack) *LiveStack {
	spec.Account, spec.Region = cmp.Or(spec.Account, s.opts.Account), cmp.Or(spec.Region, s.opts.Region)
	spec.Tags = maps.Clone(spec.Tags)
	spec.Status = cmp.Or(spec.Status, "CREATE_COMPLETE")
	spec.Parameters = slices.Clone(spec.Parameters)
	if !stackName.MatchString(spec.Name) || s.find(spec.Account, spec.Region, spec.Name) != nil {
		panic(fmt.Sprintf("cfntest: stack name %q is malformed or taken in %s", spec.Name, spec.Region))
	}
	st := &LiveStack{server: s, spec: spec, parent: parent, created: s.now(), rows: map[string]driftRow{}}
	st.arn = fmt.Sprintf("arn:aws:cloudformation:%s:%s:stack/%s/%s", spec.Region, spec.Account, spec.Name, s.newID())
	s.stacks = append(s.stacks, st)
	for _, r := range spec.Resources {
		st.add(r)
	}
	return st
}

// find takes a name, alias or ARN. Only its ARN finds a deleted stack.
func (s *Server) find(account, region, name string) *LiveStack {
	for _, st := range s.stacks {
		named := st.spec.Name == name || (name != "" && st.spec.Alias == name)
		if (st.arn == name || (named && !st.gone())) && st.in(account, region) {
			return st
		}
	}
	return nil
}

func (st *LiveStack) in(account, region string) bool {
	return st.spec.Account == account && st.spec.Region == region
}

func (st *LiveStack) gone() bool { return st.spec.Status == "DELETE_COMPLETE" }

func (st *LiveStack) add(spec Resource) {
	if spec.LogicalID == "" || st.lookup(spec.LogicalID) != nil || (spec.Type == "" && spec.Nested == nil) {
		panic(fmt.Sprintf("cfntest: resource %q of stack %s needs a unique LogicalID and a Type", spec.LogicalID, st.spec.Name))
	}
	text := cmp.Or(spec.Properties, "{}")
	r := &resource{Resource: spec, expected: decode[object](text)}
	r.Status = cmp.Or(r.Status, "CREATE_COMPLETE")
	name := st.spec.Name + "-" + spec.LogicalID
	if spec.Nested != nil {
		child := *spec.Nested
		child.Name, child.Account, child.Region = cmp.Or(child.Name, name), st.spec.Account, st.spec.Region
		r.child = st.server.addStack(child, st)
		r.Type, r.PhysicalID = nestedStackType, r.child.arn
	}
	r.PhysicalID = cmp.Or(r.PhysicalID, name)
	st.resources = append(st.resources, r)
}

func (st *LiveStack) lookup(logicalID string) *resource {
	for _, r := range st.resources {
		if r.LogicalID == logicalID {
			return r
		}
	}
	return nil
}

// update lets a running detection catch up first, so that a change does not
// reach into its past.
func (st *LiveStack) update(change func()) {
	st.server.mu.Lock()
	defer st.server.mu.Unlock()
	st.advance()
	change()
}

func (st *LiveStack) withResource(logicalID string, change func(*resource)) {
	st.update(func() {
		r := st.lookup(logicalID)
		if r == nil {
			panic(fmt.Sprintf("cfntest: stack %s has no resource %q", st.spec.Name, logicalID))
		}
		change(r)
	})
}

// ARN returns the stack's id.
func (st *LiveStack) ARN() string { return st.arn }

// Child returns the nested stack behind a resource, or nil if it is none.
func (st *LiveStack) Child(logicalID string) (child *LiveStack) {
	st.withResource(logicalID, func(r *resource) { child = r.child })
	return child
}

// SetProperty changes a live resource out of band. The path is a JSON Pointer,
// in which a last "-" appends to a list, and the value is JSON text. As on AWS,
// a top-level property that the template does not declare is never compared.
func (st *LiveStack) SetProperty(logicalID, path, value string) {
	st.withResource(logicalID, func(r *resource) { edit(r.editable(), path, decode[any](value), false) })
}

// RemoveProperty removes a property or list element of a live resource out of band.
func (st *LiveStack) RemoveProperty(logicalID, path string) {
	st.withResource(logicalID, func(r *resource) { edit(r.editable(), path, nil, true) })
}

// DeleteResource deletes a live resource out of band. The stack still lists it.
func (st *LiveStack) DeleteResource(logicalID string) {
	st.withResource(logicalID, func(r *resource) {
		r.deleted = true
		if r.child != nil {
			r.child.spec.Status = "DELETE_COMPLETE"
		}
	})
}

// Deploy adds or replaces a resource as a stack update would, ending its drift.
// Its row from an earlier detection stays.
func (st *LiveStack) Deploy(r Resource) {
	st.update(func() {
		st.drop(r.LogicalID)
		st.add(r)
	})
}

// Undeploy takes a resource out of the stack as an update would. Its row from
// an earlier detection stays, and a nested stack is retained.
func (st *LiveStack) Undeploy(logicalID string) {
	st.withResource(logicalID, func(*resource) { st.drop(logicalID) })
}

func (st *LiveStack) drop(logicalID string) {
	st.resources = slices.DeleteFunc(st.resources, func(r *resource) bool { return r.LogicalID == logicalID })
}

// SetStatus sets the stack's status. DELETE_COMPLETE deletes the stack.
func (st *LiveStack) SetStatus(status string) {
	st.update(func() { st.spec.Status = status })
}

// SetDelay sets how long later detections take.
func (st *LiveStack) SetDelay(d time.Duration) {
	st.update(func() { st.spec.Delay = d })
}
