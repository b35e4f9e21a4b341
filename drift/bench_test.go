package drift_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

// BenchmarkScan scans 10,000 resources, every one of them drifted.
func BenchmarkScan(b *testing.B) {
	const total = 10_000
	diffs := []drift.Difference{
		added("ingress", tree(b, `{"from_port": 22, "to_port": 22, "protocol": "tcp", "cidr_blocks": ["0.0.0.0/0"]}`)),
		changed("tags.Owner", "ann", "bob"),
		changed("password", "a", "b"),
	}
	for _, count := range []int{1, total} {
		b.Run(fmt.Sprintf("targets=%d", count), func(b *testing.B) {
			resources := make([]drift.Resource, total/count)
			for i := range resources {
				resources[i] = modified(fmt.Sprintf(`aws_security_group.app["%d"]`, i), diffs...)
			}
			engine := stub{detect: func(_ context.Context, t drift.Target) ([]drift.Result, error) {
				return []drift.Result{part(t.ID, nil, resources...)}, nil
			}}
			for i := range count {
				engine.ids = append(engine.ids, fmt.Sprint(i))
			}
			for b.Loop() {
				scan(b, drift.Scanner{}, engine)
			}
		})
	}
}

// BenchmarkApply runs claims, 100 ignore rules and severity over drifted resources.
func BenchmarkApply(b *testing.B) {
	var rules drift.Rules
	for i := range 100 {
		match := drift.Match{Address: fmt.Sprintf(`module.m%d.*`, i), Path: "tags.Own*"}
		rules.Ignore = append(rules.Ignore, drift.IgnoreRule{Match: match, Reason: "r"})
	}
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			resources := make([]drift.Resource, count)
			for i := range resources {
				resources[i] = modified(fmt.Sprintf("module.m%d.a.b[%d]", i%200, i),
					keyed("ingress", fmt.Sprint(i+1)), changed("tags.Owner", "ann", "bob"), changed("size", 1, 2))
				resources[i].Claims = []string{fmt.Sprint(i)}
			}
			for b.Loop() {
				rep := drift.Report{Results: []drift.Result{part("t", nil, resources...)}}
				if err := rep.Apply(rules); err != nil {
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
