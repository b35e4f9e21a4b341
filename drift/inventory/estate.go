package inventory

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsname"
)

// An estate is what a report's targets manage, indexed.
type estate struct {
	partition string
	accounts  map[string]bool
	places    map[Place]bool
	// stacks holds the names of the scanned stacks of each place.
	stacks map[Place]map[string]bool
	// searched holds the places whose stacks were all looked for. A StackSet's instance does not show that.
	searched map[Place]bool
	// arns holds the managed ARNs, and resources their last parts.
	arns      map[string]bool
	resources map[name]bool
	// byID holds the records that have no ARN.
	byID   map[string][]unnamed
	doubts []doubt
}

// A name is the last part of an ARN, in its place.
type name struct {
	at                Place
	service, resource string
}

// An unnamed is a managed resource without an ARN. What is not known of it is "".
type unnamed struct {
	at           Place
	service, typ string
}

func estateOf(report *drift.Report) *estate {
	e := &estate{
		accounts: map[string]bool{}, searched: map[Place]bool{}, places: map[Place]bool{}, stacks: map[Place]map[string]bool{},
		arns: map[string]bool{}, resources: map[name]bool{}, byID: map[string][]unnamed{},
	}
	for _, result := range report.Results {
		if labels := result.Target.Labels; isStack(result.Target) {
			at := Place{labels["account"], labels["region"]}
			if e.visit(at); e.stacks[at] == nil {
				e.stacks[at] = map[string]bool{}
			}
			e.stacks[at][labels["stack"]] = true
			e.searched[at] = e.searched[at] || labels["stack_set"] == ""
		}
		for i := range result.Resources {
			if res := &result.Resources[i]; awsname.IsAWS(res.Type) {
				e.add(res)
			}
		}
	}
	e.doubtScan(report)
	return e
}

func isStack(t drift.Target) bool { return t.Engine == "cloudformation" && t.Labels["stack"] != "" }

func (e *estate) visit(at Place) {
	if !awsname.IsAccount(at.Account) {
		return
	}
	if e.accounts[at.Account] = true; awsname.IsRegion(at.Region) {
		e.places[at], e.partition = true, awsname.Partition(at.Region)
	}
}

// placeOf leaves out what is not known, or was withheld.
func placeOf(res *drift.Resource) (at Place) {
	if awsname.IsAccount(res.Account) {
		at.Account = res.Account
	}
	if awsname.IsRegion(res.Region) {
		at.Region = res.Region
	}
	return at
}

// setting matches the types that have the id of the resource that they adjust,
// and do not manage it.
var setting = regexp.MustCompile(`^aws_s3_bucket_|^AWS::S3::BucketPolicy$|^aws_sqs_queue_|^aws_lambda_(?:function_|permission)`)

func (e *estate) add(res *drift.Resource) {
	at := placeOf(res)
	e.visit(at)
	own, err := arn.Parse(cmp.Or(res.ARN, res.ID))
	if err == nil {
		e.partition = own.Partition
		e.arns[trimmed(own.String())] = true
		e.resources[name{Place{cmp.Or(own.AccountID, at.Account), cmp.Or(own.Region, at.Region)}, own.Service, trimmed(own.Resource)}] = true
	}
	// The ARN that a provider makes up for an EC2 resource may lack the account.
	if res.ID != "" && (err != nil || own.Service == "ec2") && !setting.MatchString(res.Type) {
		id := strings.TrimPrefix(res.ID, "/")
		if strings.Contains(id, "://") {
			id = path.Base(id)
		}
		u := unnamed{at: at, service: awsname.Service(res)}
		if strings.HasPrefix(res.Type, "AWS::") {
			u.typ = res.Type
		}
		// Some ids join a parent's and the resource's own, as in bus|rule.
		for part := range strings.SplitSeq(id, "|") {
			e.byID[part] = append(e.byID[part], u)
		}
	}
}

func (e *estate) manages(t thing) bool {
	if e.arns[trimmed(t.ARN)] || e.resources[name{t.at, t.service, t.resource}] {
		return true
	}
	ids := []string{strings.TrimPrefix(t.name, "/")}
	if !hasPathNames[t.service] {
		// The name is among other parts, as in role/PATH/NAME and webacl/NAME/ID.
		ids = append(ids, strings.FieldsFunc(t.name, func(r rune) bool { return r == '/' || r == ':' })...)
		if t.service == "iam" {
			ids = ids[len(ids)-1:]
		}
	}
	return slices.ContainsFunc(ids, func(id string) bool {
		return slices.ContainsFunc(e.byID[id], func(u unnamed) bool { return u.mayBe(t) })
	})
}

// mayBe takes what is not known to agree: in doubt, a resource is not unmanaged.
func (u unnamed) mayBe(t thing) bool {
	agree := func(known, actual string) bool { return known == "" || known == actual }
	isExact := cloudFormationTypes[t.service+":"+t.kind] != "" && tabledTypes[u.typ]
	return agree(u.at.Account, t.at.Account) && (t.at.Region == Global || agree(u.at.Region, t.at.Region)) &&
		agree(u.service, t.service) && (!isExact || u.typ == t.Type)
}

// isChild reports whether AWS made the thing as a part of one that is managed,
// or that is listed in its own right.
func (e *estate) isChild(t thing, present map[name]bool) bool {
	if slices.ContainsFunc(ownerTags, func(key string) bool { return t.Tags[key] != "" }) {
		return true
	}
	full := t.service + ":" + t.resource
	for _, c := range children {
		if !strings.HasPrefix(full, c.prefix) {
			continue
		}
		if m := c.pattern.FindStringSubmatchIndex(full); m != nil {
			service, resource, _ := strings.Cut(string(c.pattern.ExpandString(nil, c.parent, full, m)), ":")
			parent, _ := thingOf(Item{ARN: arn.ARN{Partition: e.partition, Service: service, Region: t.at.Region, AccountID: t.at.Account, Resource: resource}.String()}, t.at)
			if present[name{t.at, service, resource}] || e.manages(parent) {
				return true
			}
		}
	}
	return false
}

func isDefault(t thing) bool {
	return strings.Contains(t.ARN, "::aws:") || defaults.MatchString(t.service+":"+t.resource)
}
