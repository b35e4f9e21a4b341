package inventory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/internal/awsfailure"
	"github.com/driftscan/driftscan/internal/awsname"
	"github.com/driftscan/driftscan/internal/lists"
)

// A thing is an item, taken apart.
type thing struct {
	Item
	at Place
	// For arn:aws:iam::123456789012:role/ops/deploy these are iam, role/ops/deploy,
	// role and ops/deploy.
	service, resource, kind, name string
}

func thingOf(item Item, at Place) (thing, bool) {
	a, err := arn.Parse(item.ARN)
	t := thing{Item: item, at: at, service: a.Service, resource: trimmed(a.Resource)}
	t.name = strings.TrimPrefix(t.resource, "/")
	if i := strings.IndexAny(t.name, ":/"); i >= 0 {
		t.kind, t.name = t.name[:i], t.name[i+1:]
	}
	t.Type = cmp.Or(cloudFormationTypes[t.service+":"+t.kind], t.Type, strings.TrimSuffix(t.service+":"+t.kind, ":"))
	return t, err == nil
}

// trimmed drops the ending that some APIs give the ARN of a log group.
func trimmed(arn string) string { return strings.TrimSuffix(arn, ":*") }

// A listing is what one place holds.
type listing struct {
	at     Place
	listed int
	// strays have no known owner. undecided counts those that could not be judged.
	strays    []thing
	undecided int
	// stacks holds the ARNs of the stacks that the items are, or are tagged with.
	stacks   map[string]bool
	failures []string
}

func (e *estate) list(ctx context.Context, source Source, config awsaccount.ConfigFunc, at Place) listing {
	l := listing{at: at, stacks: map[string]bool{}}
	region := at.Region
	if region == Global {
		region = awsname.Home(e.partition)
	}
	cfg, err := config(ctx, at.Account, region)
	var items []Item
	if err == nil {
		cfg.Region = region
		items, err = source.List(ctx, cfg, at)
	}
	if err != nil {
		l.failures = append(l.failures, awsfailure.Explain(err, "the listing").Message)
	}

	var things []thing
	seen, present := map[string]bool{}, map[name]bool{}
	for _, item := range items {
		t, ok := thingOf(item, at)
		if !ok {
			l.undecided++
		} else if !seen[trimmed(t.ARN)] {
			seen[trimmed(t.ARN)], present[name{at, t.service, t.resource}] = true, true
			things = append(things, t)
		}
	}
	if l.listed = len(things) + l.undecided; l.undecided > 0 {
		l.failures = append(l.failures, fmt.Sprintf("%d of the listed resources have no valid ARN", l.undecided))
	}
	for _, t := range things {
		if t.service == "cloudformation" && t.kind == "stack" {
			l.stacks[t.ARN] = true
		} else if stack := t.Tags[stackTag]; stack != "" {
			l.stacks[stack] = true
		}
		if !e.manages(t) && !isDefault(t) && !e.isChild(t, present) {
			l.strays = append(l.strays, t)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(ec2Checks)) {
		l.drop("ec2", kind, func() (map[string]bool, error) { return e.ec2Defaults(ctx, cfg, kind) })
	}
	l.drop("kms", "key", func() (map[string]bool, error) { return awsKeys(ctx, cfg) })
	return l
}

// drop takes out the strays of one kind that ask names, and calls it only if there
// are any. If it fails, they are all undecided.
func (l *listing) drop(service, kind string, ask func() (map[string]bool, error)) {
	isOfKind := func(t thing) bool { return t.service == service && t.kind == kind }
	if !slices.ContainsFunc(l.strays, isOfKind) {
		return
	}
	before := len(l.strays)
	names, err := ask()
	l.strays = slices.DeleteFunc(l.strays, func(t thing) bool { return isOfKind(t) && (err != nil || names[t.name]) })
	if err != nil {
		l.undecided += before - len(l.strays)
		if !slices.Contains(l.failures, err.Error()) {
			l.failures = append(l.failures, err.Error())
		}
	}
}

// scannedOnly is a blind spot of every source.
const scannedOnly = "Only the roots and stacks of this scan count as owners: what another repository, tool or region's stack manages is listed."

// maxReasons keeps an estate in which everything failed from repeating that in every place.
const maxReasons = 5

func (e *estate) result(l listing, source Source) drift.Result {
	inventory := &drift.Inventory{
		Source: source.Name(), Listed: l.listed, Undecided: l.undecided,
		BlindSpots: append(slices.Clip(source.BlindSpots()), scannedOnly),
	}
	result := drift.Result{
		Target:    drift.Target{Engine: Engine, ID: l.at.String(), Labels: map[string]string{"account": l.at.Account, "region": l.at.Region}},
		Inventory: inventory,
	}
	var reasons []string
	doubted := map[string]bool{} // by service, or "" for all
	for _, d := range e.doubts {
		hides := func(t thing) bool { return t.service == d.service }
		if d.reaches(l.at) && (d.service == "" || slices.ContainsFunc(l.strays, hides)) {
			reasons, doubted[d.service] = append(reasons, d.why), true
		}
	}
	for _, t := range l.strays {
		if doubted[""] || doubted[t.service] {
			inventory.Undecided++
			continue
		}
		result.Resources = append(result.Resources, drift.Resource{
			Address: t.ARN, Type: t.Type, ARN: t.ARN, Account: l.at.Account, Region: l.at.Region,
			Status: drift.NotChecked, Reason: drift.ReasonUnmanaged,
		})
	}
	if reasons = lists.Distinct(reasons); len(reasons) > maxReasons {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more such reasons", len(reasons)-maxReasons))
	}
	inventory.Incomplete = slices.Concat(l.failures, reasons)
	scrub(&result)
	return result
}

// scrub keeps the addresses, which are ARNs, distinct.
func scrub(result *drift.Result) {
	var secrets drift.Secrets
	for i, reason := range result.Inventory.Incomplete {
		result.Inventory.Incomplete[i] = secrets.Scrub(reason)
	}
	taken := map[string]int{}
	for i := range result.Resources {
		res := &result.Resources[i]
		res.ARN = secrets.Scrub(res.ARN)
		res.Address = res.ARN
		if taken[res.ARN]++; taken[res.ARN] > 1 {
			res.Address += fmt.Sprintf(" (%d)", taken[res.ARN])
		}
	}
	slices.SortFunc(result.Resources, func(a, b drift.Resource) int { return strings.Compare(a.Address, b.Address) })
}
