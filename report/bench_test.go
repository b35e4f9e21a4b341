package report_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// estate has 50 resources to a root, of which one in every has two differences.
func estate(size, every int) *drift.Report {
	results := make([]drift.Result, size/50)
	for i := range results {
		results[i] = root(fmt.Sprint("infra/root", i))
		for j := range 50 {
			res := resource(fmt.Sprint("aws_security_group.g", j), drift.InSync)
			if j%every == 0 {
				res = resource(res.Address, drift.Modified, add("ingress", openPort(22)), change("tags.Team", "web", "ops"))
			}
			results[i].Resources = append(results[i].Resources, res)
		}
	}
	return scanned(false, results...)
}

// atSizes runs a benchmark on estates of three sizes.
func atSizes(b *testing.B, run func(*testing.B, *drift.Report)) {
	for _, size := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			rep := estate(size, 10)
			b.ReportAllocs()
			run(b, rep)
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, format := range report.Formats() {
		b.Run(format.Name, func(b *testing.B) {
			atSizes(b, func(b *testing.B, rep *drift.Report) {
				for b.Loop() {
					must(b, format.Write(io.Discard, rep, nil))
				}
			})
		})
	}
}

func BenchmarkReadJSON(b *testing.B) {
	atSizes(b, func(b *testing.B, rep *drift.Report) {
		saved := jsonOf(b, rep)
		for b.Loop() {
			_, err := report.ReadJSON(strings.NewReader(saved))
			must(b, err)
		}
	})
}

func BenchmarkAudit(b *testing.B) {
	for _, spots := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(spots), func(b *testing.B) {
			audit := &drift.Audit{Targets: spots}
			for i := range spots {
				audit.BlindSpots = append(audit.BlindSpots, drift.BlindSpot{
					Kind: drift.IgnoredChanges, Address: "aws_instance.web", Attributes: []string{"ami"}, Targets: []string{fmt.Sprint("root", i)},
				})
			}
			for b.Loop() {
				must(b, report.Audit(io.Discard, audit, nil))
				must(b, report.AuditJSON(io.Discard, audit))
			}
		})
	}
}
