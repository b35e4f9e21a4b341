package inventory

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsname"
)

// A doubt is an owner whose resources are not all known. While it stands, nothing
// that it may own is called unmanaged. An empty field reaches everything.
type doubt struct {
	// at has the region of a stack, which also owns global resources.
	at      Place
	service string
	why     string
}

func (d doubt) reaches(at Place) bool {
	return cmp.Or(d.at.Account, at.Account) == at.Account && (at.Region == Global || cmp.Or(d.at.Region, at.Region) == at.Region)
}

func (e *estate) doubt(at Place, service, format string, args ...any) {
	e.doubts = append(e.doubts, doubt{at, service, fmt.Sprintf(format, args...)})
}

func (e *estate) doubtScan(report *drift.Report) {
	switch scope := report.Scope; {
	case report.Error != nil:
		e.doubt(Place{}, "", "the scan failed as a whole")
	case scope == nil:
		e.doubt(Place{}, "", "the report does not say what its scan covered")
	case scope.Shard.Count > 1:
		e.doubt(Place{}, "", "the report is one shard of several, and needs merging first")
	case !scope.Selector.IsZero():
		e.doubt(Place{}, "", "a selector may have left targets out")
	case len(scope.Narrowed) > 0:
		e.doubt(Place{}, "", "the scan was narrowed to some of the %s targets", strings.Join(scope.Narrowed, " and "))
	case !scope.Complete:
		e.doubt(Place{}, "", "not all targets could be discovered")
	}
	for _, result := range report.Results {
		// A stack manages only its own account. A root or a StackSet may manage any.
		var reach Place
		if account := result.Target.Labels["account"]; isStack(result.Target) && awsname.IsAccount(account) {
			reach.Account = account
		}
		if result.Failed() {
			e.doubt(reach, "", "%s failed", result.Target.ID)
		} else if result.Partial {
			e.doubt(reach, "", "not every resource of %s is known", result.Target.ID)
		}
		for i := range result.Resources {
			e.doubtRecord(result.Target, &result.Resources[i])
		}
	}
}

func (e *estate) doubtRecord(target drift.Target, res *drift.Resource) {
	if !awsname.IsAWS(res.Type) || res.Reason == drift.ReasonNotApplied || neverListed[res.Type] {
		return
	}
	at := placeOf(res)
	stackAt, stack, isStackID := stackOf(res.ID)
	switch {
	case isStackID && res.Status != drift.Deleted && !e.stacks[stackAt][stack] && !drift.IsWithheld(res.ID):
		e.doubt(stackAt, "", "the stack %s/%s was not scanned", stackAt, stack)
	case drift.IsWithheld(res.ID) || drift.IsWithheld(res.ARN):
		service := awsname.Service(res)
		if service == "cloudformation" {
			service = "" // a stack may own anything
		}
		e.doubt(at, service, "the id of %s in %s is withheld", res.Address, target.ID)
	case res.ID == "" && res.ARN == "" && isStack(target):
		e.doubt(at, awsname.Service(res), "the id of %s in %s is not known", res.Address, target.ID)
	}
}

// doubtUnscannedStacks looks for signs of stacks in a place where none was looked
// for. Elsewhere, the tag of an unknown stack is on something that outlived it.
func (e *estate) doubtUnscannedStacks(l listing) {
	for id := range l.stacks {
		if at, name, ok := stackOf(id); ok && !e.searched[at] && !e.stacks[at][name] {
			e.doubt(at, "", "%s has CloudFormation stacks, which were not scanned", at)
		}
	}
}

func stackOf(id string) (at Place, name string, ok bool) {
	a, err := arn.Parse(id)
	parts := strings.Split(a.Resource, "/")
	if err != nil || a.Service != "cloudformation" || len(parts) != 3 || parts[0] != "stack" {
		return Place{}, "", false
	}
	return Place{a.AccountID, a.Region}, parts[1], true
}
