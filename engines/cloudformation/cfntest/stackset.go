package cfntest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A StackSet describes a StackSet to create with [Server.AddStackSet].
type StackSet struct {
	// Stack gives the set its name, account, region and tags, and is what each
	// instance deploys.
	Stack
	// ServiceManaged shows the set to [Options.DelegatedAdmins] too.
	ServiceManaged bool
}

// An Instance describes a stack instance to create with [LiveStackSet.AddInstance].
type Instance struct {
	// Account is required, and Region defaults to the set's.
	Account, Region string
	Overrides       []Parameter
	// Outdated says that the set's last update did not reach the instance.
	Outdated bool
	// NoStack says that its stack was never created.
	NoStack bool
	// Suspended makes operations skip its account.
	Suspended bool
	// Failure, if set, is the reason with which every detection of it fails.
	Failure string
}

// A LiveStackSet is a StackSet that exists.
type LiveStackSet struct {
	server     *Server
	spec       StackSet
	id         string
	template   string
	instances  []*instance
	operations map[string]*operation
	last       *operation
	busyUntil  time.Time
}

type instance struct {
	Instance
	stack              *LiveStack
	verdict, checkedAt string
}

// AddStackSet creates a StackSet with no instances.
func (s *Server) AddStackSet(spec StackSet) *LiveStackSet {
	s.mu.Lock()
	defer s.mu.Unlock()
	spec.Account, spec.Region = cmp.Or(spec.Account, s.opts.Account), cmp.Or(spec.Region, s.opts.Region)
	spec.Tags, spec.Resources, spec.Parameters = maps.Clone(spec.Tags), slices.Clone(spec.Resources), slices.Clone(spec.Parameters)
	if !stackName.MatchString(spec.Name) {
		panic(fmt.Sprintf("cfntest: StackSet name %q is malformed", spec.Name))
	}
	model := &LiveStack{spec: spec.Stack}
	for _, r := range spec.Resources {
		if r.Nested != nil {
			r.Type, r.Nested = nestedStackType, nil
		}
		model.add(r)
	}
	set := &LiveStackSet{server: s, spec: spec, id: spec.Name + ":" + s.newID(), template: model.template(), operations: map[string]*operation{}}
	s.sets = append(s.sets, set)
	return set
}

// AddInstance adds an instance and returns its stack, if it has one. That is named
// StackSet-NAME, and is an ordinary stack to its own account.
func (set *LiveStackSet) AddInstance(spec Instance) *LiveStack {
	set.server.mu.Lock()
	defer set.server.mu.Unlock()
	spec.Region, spec.Overrides = cmp.Or(spec.Region, set.spec.Region), slices.Clone(spec.Overrides)
	if spec.Account == "" || set.find(spec.Account, spec.Region) != nil {
		panic(fmt.Sprintf("cfntest: an instance of %s needs an account and region of its own", set.spec.Name))
	}
	in := &instance{Instance: spec}
	if !spec.NoStack {
		stack := set.spec.Stack
		stack.Name, stack.Account, stack.Region = "StackSet-"+set.spec.Name, spec.Account, spec.Region
		in.stack = set.server.addStack(stack, nil)
	}
	set.instances = append(set.instances, in)
	return in.stack
}

// RemoveInstance takes an instance out of the set, and retains its stack.
func (set *LiveStackSet) RemoveInstance(account, region string) {
	set.server.mu.Lock()
	defer set.server.mu.Unlock()
	gone := set.find(account, region)
	set.instances = slices.DeleteFunc(set.instances, func(in *instance) bool { return in == gone })
}

// Occupy starts somebody else's operation. The set refuses another until d has passed.
func (set *LiveStackSet) Occupy(d time.Duration) {
	set.server.mu.Lock()
	defer set.server.mu.Unlock()
	set.busyUntil = time.Now().Add(d)
}

// Stop stops the running detection. The instances that it has not finished are cancelled.
func (set *LiveStackSet) Stop() {
	set.server.mu.Lock()
	defer set.server.mu.Unlock()
	if op := set.last; op != nil && op.advance() == "RUNNING" {
		op.stopped = true
	}
}

func (set *LiveStackSet) find(account, region string) *instance {
	for _, in := range set.instances {
		if in.Account == account && in.Region == region {
			return in
		}
	}
	return nil
}

// An operation is one detection of a set. It runs all instances at once, and like
// a run it catches up with the clock when it is looked at.
type operation struct {
	began   string
	parts   []*part
	stopped bool
	// tolerance is the number of instances that may fail before the rest are cancelled.
	tolerance, failures int
}

// A part is an operation's work on one instance.
type part struct {
	*instance
	status, reason string
	run            *run
}

func (set *LiveStackSet) start(tolerance int) *operation {
	op := &operation{began: wireTime(set.server.now()), tolerance: tolerance}
	for _, in := range set.instances {
		p := &part{instance: in, status: "FAILED", reason: in.Failure}
		switch {
		case op.failures > op.tolerance, in.Suspended:
			p.status = "CANCELLED"
		case in.stack == nil || in.Failure != "":
			op.failures++
		default:
			in.stack.advance()
			if refused := in.stack.refusal(); refused != nil {
				p.reason = refused.message
				op.failures++
			} else {
				p.status, p.run = "RUNNING", in.stack.start(in.stack.resources, in.stack.spec.Delay)
			}
		}
		op.parts = append(op.parts, p)
	}
	return op
}

// advance returns the operation's status.
func (op *operation) advance() string {
	running := false
	for _, p := range op.parts {
		if p.status != "RUNNING" {
			continue
		}
		switch p.stack.advance(); {
		case op.stopped:
			p.status = "CANCELLED"
		case p.run.status.Status == "DETECTION_IN_PROGRESS":
			running = true
		case p.run.status.Status == "DETECTION_COMPLETE":
			p.status, p.verdict, p.checkedAt = "SUCCEEDED", p.run.status.StackStatus, p.run.status.Timestamp
		default:
			p.status, p.reason = "FAILED", p.run.status.Reason
			op.failures++
		}
	}
	switch {
	case running:
		return "RUNNING"
	case op.stopped:
		return "STOPPED"
	case op.failures > op.tolerance:
		return "FAILED"
	}
	return "SUCCEEDED"
}
