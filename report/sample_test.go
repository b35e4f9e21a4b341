package report_test

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

const canary = "canary-horse-staple"

type object = map[string]any

// fatal is what testing.TB and rapid.T share.
type fatal interface {
	Helper()
	Fatal(args ...any)
}

func must(t fatal, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// canned is an engine that returns one prepared result.
type canned drift.Result

func (c canned) Name() string { return c.Target.Engine }

func (c canned) Targets(context.Context) ([]drift.Target, error) {
	return []drift.Target{c.Target}, nil
}

func (c canned) Detect(context.Context, drift.Target) ([]drift.Result, error) {
	if c.Error != nil {
		return []drift.Result{drift.Result(c)}, c.Error
	}
	return []drift.Result{drift.Result(c)}, nil
}

// scanned passes results through a Scanner, which alone can disclose values.
func scanned(showValues bool, results ...drift.Result) *drift.Report {
	scanner := drift.Scanner{ShowValues: showValues}
	for _, result := range results {
		scanner.Engines = append(scanner.Engines, canned(result))
	}
	rep, _ := scanner.Scan(context.Background())
	rep.StartedAt = time.Date(2027, 1, 2, 6, 17, 0, 0, time.UTC)
	rep.FinishedAt = rep.StartedAt.Add(42 * time.Second)
	return rep
}

func root(id string, resources ...drift.Resource) drift.Result {
	return drift.Result{Target: drift.Target{Engine: "terraform", ID: id}, Resources: resources}
}

func failedRoot(id string, err *drift.Error) drift.Result {
	result := root(id)
	result.Error = err
	return result
}

func resource(address string, status drift.Status, differences ...drift.Difference) drift.Resource {
	resourceType, _, _ := strings.Cut(address, ".")
	return drift.Resource{Address: address, Type: resourceType, Status: status, Differences: differences}
}

func unread(address string, reason drift.Reason, notes ...string) drift.Resource {
	res := resource(address, drift.NotChecked)
	res.Reason, res.Notes = reason, notes
	return res
}

func add(path string, actual any) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.Add, Actual: drift.ValueOf(actual)}
}

func remove(path string, expected any) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.Remove, Expected: drift.ValueOf(expected)}
}

func change(path string, expected, actual any) drift.Difference {
	return drift.Difference{Path: path, Kind: drift.NotEqual, Expected: drift.ValueOf(expected), Actual: drift.ValueOf(actual)}
}

func openPort(port int) object {
	return object{"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": []any{"0.0.0.0/0"}, "self": false, "description": ""}
}

// sample, together with ruled, uses every field of every record.
func sample() *drift.Report {
	group := resource("aws_security_group.app", drift.Modified, add("ingress", openPort(22)), remove("tags.Team", "web"))
	group.ID = "sg-0a1b2c"
	group.Differences[0].Key, group.Differences[0].Note = "sg-0a1b2c/ingress/22", "a root that was not scanned may own this"
	group.Claims = []string{"sg-0a1b2c/ingress/443"}
	owner := add("tags.Owner", "ops")
	owner.Why = "an ignore rule covers it"
	group.Suppressed = []drift.Difference{owner}
	function := resource("aws_lambda_function.api", drift.Modified,
		change("quota", json.Number("9007199254740993"), nil),
		change("password", drift.Sensitive("before-"+canary), drift.Sensitive(canary)),
		add("config", object{"timeout": 3, "token": canary}))

	network := root("infra/network#prod", function, group,
		resource("aws_vpc.main", drift.InSync),
		unread("aws_kms_key.data", drift.ReasonReadFailed, "AccessDenied: kms:DescribeKey"),
		unread("aws_subnet.new", drift.ReasonNotApplied))
	network.Target.Labels = map[string]string{"workspace": "prod"}
	network.State = &drift.State{Lineage: "3f2a", Serial: 17}
	network.Notes = []string{"the root has no lock file"}
	network.Error = drift.Errorf(drift.ErrPermission, "1 resource could not be read").WithHint("Allow kms:DescribeKey.")

	stack := drift.Result{
		Target:    drift.Target{Engine: "cloudformation", ID: "123456789012/eu-west-1/orders"},
		Resources: []drift.Resource{{Address: "Queue", Type: "AWS::SQS::Queue", ID: "orders-jobs", Status: drift.Deleted}},
	}
	rep := scanned(false, network, stack,
		root("infra/dns", resource("aws_route53_zone.main", drift.InSync)),
		root("infra/draft", unread("aws_vpc.next", drift.ReasonNotApplied)),
		failedRoot("infra/slow", drift.AsError(context.Canceled)))
	rep.Error = drift.AsError(context.Canceled)
	_ = rep.Apply(drift.Rules{Severity: []drift.SeverityRule{ // they are valid
		{Match: drift.Match{Type: "aws_lambda_function"}, Severity: drift.Low},
		{Match: drift.Match{Address: "Queue"}, Severity: drift.Medium},
	}})
	return rep
}

func textOf(t fatal, rep *drift.Report, opts *report.Options) string {
	t.Helper()
	var out strings.Builder
	must(t, report.Text(&out, rep, opts))
	return out.String()
}

func jsonOf(t fatal, rep *drift.Report) string {
	t.Helper()
	var out strings.Builder
	must(t, report.JSON(&out, rep))
	return out.String()
}
