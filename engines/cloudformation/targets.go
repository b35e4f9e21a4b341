package cloudformation

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

var regionName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)+$`)

// An estate is what the last call of Targets learned. It is never changed.
type estate struct {
	// targets holds each target's stack by the target's id. A nested stack that
	// is here is not followed from its parent, so it is scanned once.
	targets map[string]stack
	// children holds nested stacks by their parent's ARN.
	children map[string][]stack
}

// A listing is what one region answered.
type listing struct {
	stacks []stack
	errs   []error
	// absent holds the names that the region does not have.
	absent map[string]*drift.Error
}

// Targets returns a target for each stack in [Options.Stacks], or else for each
// top-level stack. Its id is account/region/name, and each part is also a label:
// account, region and stack.
//
// Beside the targets that it found, it returns a [*drift.Error] for each region
// that could not be listed and each named stack that is in none of the regions.
func (e *Engine) Targets(ctx context.Context) ([]drift.Target, error) {
	if err := e.opts.validate(); err != nil {
		return nil, err
	}
	wanted, errs := e.wanted()
	regions := slices.Sorted(maps.Keys(wanted))
	listings := make([]listing, len(regions))
	var group group
	for i, name := range regions {
		group.Go(func() { listings[i] = e.list(ctx, name, wanted[name]) })
	}
	group.Wait()

	var all []stack
	for _, l := range listings {
		all, errs = append(all, l.stacks...), append(errs, l.errs...)
	}
	for _, name := range e.opts.Stacks {
		if err := absence(name, regions, wanted, listings); err != nil {
			errs = append(errs, scoped(name, err))
		}
	}

	found := e.arrange(all)
	e.mu.Lock()
	e.estate = found
	e.mu.Unlock()
	var targets []drift.Target
	for _, id := range slices.Sorted(maps.Keys(found.targets)) {
		targets = append(targets, found.targets[id].target())
	}
	return targets, errors.Join(errs...)
}

// wanted returns the names to look for in each region. None means every stack.
func (e *Engine) wanted() (map[string][]string, []error) {
	wanted := map[string][]string{}
	var errs []error
	needsRegion := len(e.opts.Stacks) == 0
	if needsRegion {
		for _, region := range e.opts.Regions {
			wanted[region] = nil
		}
	}
	for _, name := range e.opts.Stacks {
		if s, ok := parseStack(name); ok {
			wanted[s.region] = append(wanted[s.region], name)
		} else if name == "" || strings.HasPrefix(name, "arn:") {
			errs = append(errs, scoped(name, errMalformedName()))
		} else {
			needsRegion = true
			for _, region := range e.opts.Regions {
				wanted[region] = append(wanted[region], name)
			}
		}
	}
	if needsRegion && len(e.opts.Regions) == 0 {
		errs = append(errs, scoped("(no region)", failf(drift.ErrConfiguration, "no AWS region is configured").
			WithHint("Name a region to scan, set AWS_REGION, or give the profile a region.")))
	}
	return wanted, errs
}

func (e *Engine) list(ctx context.Context, region string, names []string) listing {
	if !regionName.MatchString(region) {
		err := failf(drift.ErrConfiguration, "%q is not the name of a region", region).WithHint("A region looks like eu-west-1.")
		return listing{errs: []error{scoped(region, err)}}
	}
	r, l := e.region(region), listing{absent: map[string]*drift.Error{}}
	if len(names) == 0 {
		var err *drift.Error
		if l.stacks, err = r.stacks(ctx, nil); err != nil {
			l.errs = append(l.errs, scoped(region, err))
		}
	}
	for _, name := range names {
		switch s, err := r.stack(ctx, name); {
		case err == nil:
			l.stacks = append(l.stacks, s)
		case err.Kind == drift.ErrNotFound, err.Kind == drift.ErrConfiguration:
			l.absent[name] = err
		case hopeless(err), ctx.Err() != nil:
			l.errs = append(l.errs, scoped(region, err))
			return l
		default:
			l.errs = append(l.errs, scoped(region+"/"+name, err))
		}
	}
	return l
}

// absence returns an error if every region that was asked said that it has no
// such stack. One that failed may have it, and has an error of its own.
func absence(name string, regions []string, wanted map[string][]string, listings []listing) *drift.Error {
	var asked []string
	var err *drift.Error
	for i, region := range regions {
		if slices.Contains(wanted[region], name) {
			if err = listings[i].absent[name]; err == nil {
				return nil
			}
			asked = append(asked, region)
		}
	}
	if err != nil && err.Kind == drift.ErrNotFound {
		err.Message = "stack " + strconv.Quote(name) + " does not exist in " + strings.Join(asked, ", ")
	}
	return err
}

// arrange picks the targets. A nested stack that outlived its parent is one,
// since nothing else leads to it.
func (e *Engine) arrange(all []stack) *estate {
	live := map[string]bool{}
	for _, s := range all {
		live[s.arn] = true
	}
	found := &estate{targets: map[string]stack{}, children: map[string][]stack{}}
	for _, s := range all {
		if len(e.opts.Stacks) == 0 && live[s.parent] {
			found.children[s.parent] = append(found.children[s.parent], s)
		} else {
			found.targets[s.id()] = s
		}
	}
	return found
}

func scoped(scope string, err *drift.Error) error {
	if err.Scope = scope; scope == "" {
		err.Scope = `""`
	}
	return err
}
