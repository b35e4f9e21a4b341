package drift_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

// driftedEstate has three differences on every resource.
func driftedEstate(b *testing.B, targets, each int) stub {
	diffs := []drift.Difference{
		added("ingress", tree(b, `{"from_port": 22, "to_port": 22, "protocol": "tcp", "cidr_blocks": ["0.0.0.0/0"]}`)),
		changed("tags.Owner", "ann", "bob"),
		changed("password", "a", "b"),
	}
	resources := make([]drift.Resource, each)
	for i := range resources {
		resources[i] = modified(fmt.Sprintf(`aws_security_group.app["%d"]`, i), diffs...)
	}
	engine := stub{detect: func(_ context.Context, t drift.Target) ([]drift.Result, error) {
		return []drift.Result{part(t.ID, nil, resources...)}, nil
	}}
	for i := range targets {
		engine.ids = append(engine.ids, fmt.Sprint(i))
	}
	return engine
}

func BenchmarkScan(b *testing.B) {
	for _, size := range []struct{ targets, each int }{{1, 10_000}, {10_000, 1}, {200, 50}, {2000, 50}} {
		b.Run(fmt.Sprintf("targets=%d/records=%d", size.targets, size.targets*size.each), func(b *testing.B) {
			for engine := driftedEstate(b, size.targets, size.each); b.Loop(); {
				scan(b, drift.Scanner{}, engine)
			}
		})
	}
}

func BenchmarkDiscoverAndDryRun(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			scanner := drift.Scanner{Engines: []drift.Engine{driftedEstate(b, count, 0)}}
			for b.Loop() {
				found, listErr := scanner.Discover(b.Context())
				described, err := scanner.DryRun(b.Context())
				if len(found) != count || len(described) != count {
					b.Fatal(listErr, err)
				}
			}
		})
	}
}

func BenchmarkWithhold(b *testing.B) {
	for _, records := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			for rep := scan(b, drift.Scanner{ShowValues: true}, driftedEstate(b, records/50, 50)); b.Loop(); {
				rep.Withhold()
			}
		})
	}
}

// BenchmarkMerge merges 16 decoded shards, with 50 resources to a target.
func BenchmarkMerge(b *testing.B) {
	for _, records := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			var results []drift.Result
			for i := range records / 50 {
				result := part(fmt.Sprint("stack", i), nil, modified("group", keyed("ingress", fmt.Sprint(i))))
				for j := range 49 {
					result.Resources = append(result.Resources, inSync(fmt.Sprint("r", j)))
				}
				results = append(results, result)
			}
			reports := shards(b, drift.Scanner{}, 16, estate(results...))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := drift.Merge(reports, drift.Rules{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkSecrets adds secrets with a common prefix, and scrubs a line after each.
func BenchmarkSecrets(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				var s drift.Secrets
				for i := range count {
					text := fmt.Sprintf("%s-%d", secret, i)
					s.Add(text)
					s.Scrub("reading the parameter failed: " + text + " is not valid")
				}
			}
		})
	}
}

// BenchmarkScrub scrubs a megabyte of distinct generated keys.
func BenchmarkScrub(b *testing.B) {
	var text strings.Builder
	for i := 0; text.Len() < 1<<20; i++ {
		fmt.Fprintf(&text, "aBcDeFgHiJkLmNoPqRsTuVwXyZ%08d\n", i)
	}
	var s drift.Secrets
	s.Add(secret)
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		s.Scrub(text.String())
	}
}
