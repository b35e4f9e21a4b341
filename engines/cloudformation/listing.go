package cloudformation

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
)

var regionName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)+$`)

func checkRegion(name string) *drift.Error {
	if regionName.MatchString(name) {
		return nil
	}
	return failf(drift.ErrConfiguration, "%q is not the name of a region", name).WithHint("A region looks like eu-west-1.")
}

// A listing is what is asked of one place, and what it answered.
type listing struct {
	via    *account
	region string
	// whole is false for a region that only an ARN leads to.
	whole bool
	names []string

	all, named []stack
	sets       []*stackSet
	delegated  bool // it answered as a delegated administrator
	// err is the failure of the place, and errs are those of single stacks.
	err  *drift.Error
	errs []error
	// absent holds the names that the place does not have.
	absent map[string]*drift.Error
}

func (l *listing) scope() string { return listingScope(l.via.id, l.region) }

// listingScope leaves out an account that is not known.
func listingScope(account, region string) string { return strings.TrimPrefix(account+"/"+region, "/") }

// plan returns the places of an account that are to be asked.
func (o *Options) plan(a *account) []*listing {
	var listings []*listing
	byRegion := map[string]*listing{}
	in := func(region string) *listing {
		if byRegion[region] == nil {
			byRegion[region] = &listing{via: a, region: region, absent: map[string]*drift.Error{}}
			listings = append(listings, byRegion[region])
		}
		return byRegion[region]
	}
	everywhere := o.listsStacks() || len(o.StackSets) > 0
	for _, name := range o.Stacks {
		if s, ok := parseStack(name); ok && cmp.Or(a.id, s.account) == s.account {
			in(s.region).names = append(in(s.region).names, name)
		} else if isPlainName(name) {
			everywhere = true
			for _, region := range a.regions {
				in(region).names = append(in(region).names, name)
			}
		}
	}
	if everywhere {
		for _, region := range a.regions {
			in(region).whole = true
		}
		if len(a.regions) == 0 {
			in(noRegion).err = errNoRegion()
		}
	}
	return listings
}

func isPlainName(name string) bool {
	return name != "" && !isGlob(name) && !strings.HasPrefix(name, "arn:")
}

func (e *Engine) list(ctx context.Context, l *listing) *listing {
	if l.err = cmp.Or(l.err, checkRegion(l.region)); l.err != nil {
		return l
	}
	r := e.region(l.via, l.region)
	if l.whole && e.opts.listsStacks() {
		l.all, l.err = r.stacks(ctx, nil)
	}
	for _, name := range l.names {
		if hopeless(l.err) {
			return l
		}
		switch s, err := r.stack(ctx, name); {
		case err == nil:
			l.named = append(l.named, s)
		case err.Kind == drift.ErrNotFound, err.Kind == drift.ErrConfiguration:
			l.absent[name] = err
		case hopeless(err), ctx.Err() != nil:
			l.err = err
			return l
		default:
			l.errs = append(l.errs, scoped(l.scope()+"/"+name, err))
		}
	}
	if l.whole && len(e.opts.StackSets) > 0 && !hopeless(l.err) {
		l.err = cmp.Or(l.err, l.listSets(ctx, r, &e.opts, types.CallAsSelf))
		if e.opts.DelegatedAdmin && !hopeless(l.err) {
			// Most accounts of an organization are not one. That none is, is an error.
			if err := l.listSets(ctx, r, &e.opts, types.CallAsDelegatedAdmin); !errors.Is(err, errOrdinaryAccount) {
				l.err, l.delegated = cmp.Or(l.err, err), true
			}
		}
	}
	return l
}
