package drift_test

import (
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

func benchmarkApply(b *testing.B, rules drift.Rules, results []drift.Result) {
	b.ReportAllocs()
	for b.Loop() {
		rep := drift.Report{Results: results}
		if err := rep.Apply(rules); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkApply runs claims, ignore rules of five shapes and severity over
// drifted resources, 50 to a target.
func BenchmarkApply(b *testing.B) {
	for _, size := range []struct{ rules, records int }{{10, 1000}, {100, 10_000}, {10, 100_000}, {1000, 100_000}} {
		b.Run(fmt.Sprintf("rules=%d/records=%d", size.rules, size.records), func(b *testing.B) {
			var rules drift.Rules
			for i := range size.rules {
				rules.Ignore = append(rules.Ignore, drift.IgnoreRule{Reason: "r", Match: []drift.Match{
					{Address: fmt.Sprintf("module.m%d.*", i), Path: "tags.Own*"},
					{Address: fmt.Sprintf("*.web[%d]", i)},
					{Type: fmt.Sprint("aws_type", i), Path: "size"},
					{Path: fmt.Sprint("tags.Key", i)},
					{Target: fmt.Sprint("infra/root", i), Path: "ingress"},
				}[i%5]})
			}
			results := make([]drift.Result, size.records/50)
			for i := range size.records {
				res := modified(fmt.Sprintf("module.m%d.a.web[%d]", i%2000, i),
					keyed("ingress", fmt.Sprint(i+1)), changed(fmt.Sprint("tags.Key", i%3000), "ann", "bob"), changed("size", 1, 2))
				res.Type, res.Claims = fmt.Sprint("aws_type", i%1500), []string{fmt.Sprint(i)}
				results[i/50] = part(fmt.Sprint("infra/root", i/50), nil, append(results[i/50].Resources, res)...)
			}
			benchmarkApply(b, rules, results)
		})
	}
}

// BenchmarkRuleShapes applies rules of one shape, one to every hundred records,
// to drifted CloudFormation resources, 10 to a stack.
func BenchmarkRuleShapes(b *testing.B) {
	stack := func(i int) string { return fmt.Sprintf("123456789012/eu-west-1/service-%d", i) }
	types := []string{"AWS::SQS::Queue", "AWS::EC2::SecurityGroup", "AWS::Lambda::Function", "AWS::S3::Bucket"}
	for _, records := range []int{10_000, 100_000} {
		results := make([]drift.Result, records/10)
		for i := range records {
			res := modified(fmt.Sprintf("Worker%X", i*7919),
				added(fmt.Sprint("/Tags/", i%5), map[string]any{"Key": fmt.Sprint("cost-centre-", i%5000), "Value": "a"}),
				changed(fmt.Sprintf("/Rules/%d/Port", i%40), 80, i))
			res.Type = types[i%len(types)]
			results[i/10] = part(stack(i/10), nil, append(results[i/10].Resources, res)...)
			results[i/10].Target.Labels = map[string]string{"region": "eu-west-1", "stack": fmt.Sprint("service-", i/10)}
		}
		for _, shape := range []struct {
			name  string
			match func(int) drift.Match
		}{
			{"target", func(i int) drift.Match { return drift.Match{Target: stack(i * 7)} }},
			{"label", func(i int) drift.Match {
				return drift.Match{Labels: map[string]string{"stack": fmt.Sprint("service-", i*7)}, Type: "AWS::*"}
			}},
			{"tag", func(i int) drift.Match { return drift.Match{Path: fmt.Sprint("tags.cost-centre-", i*3)} }},
			{"address", func(i int) drift.Match { return drift.Match{Address: fmt.Sprintf("*%X", i*7919*13+0x10000)} }},
		} {
			var ignoring, rating drift.Rules
			for i := range records / 100 {
				ignoring.Ignore = append(ignoring.Ignore, drift.IgnoreRule{Match: shape.match(i), Reason: "r"})
				rating.Severity = append(rating.Severity, drift.SeverityRule{Match: shape.match(i), Severity: drift.High})
			}
			b.Run(fmt.Sprint("ignore/", shape.name, "/", records), func(b *testing.B) { benchmarkApply(b, ignoring, results) })
			b.Run(fmt.Sprint("severity/", shape.name, "/", records), func(b *testing.B) { benchmarkApply(b, rating, results) })
		}
	}
}
