package report_test

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

func written(t fatal, name string, rep *drift.Report) string {
	t.Helper()
	format, err := report.FormatNamed(name)
	must(t, err)
	var out strings.Builder
	must(t, format.Write(&out, rep, nil))
	return out.String()
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%.5000s", part, text)
		}
	}
}

func driftedIn(rep *drift.Report) int { return rep.Counts().Modified + rep.Counts().Deleted }

func TestDifferenceLine(t *testing.T) {
	for want, d := range map[string]drift.Difference{
		`+ ingress tcp 22 from 0.0.0.0/0`:                add("ingress", openPort(22)),
		`- tags.Team "a\nb"`:                             remove("tags.Team", "a\nb"),
		`~ size 1 -> 2`:                                  change("size", 1, 2),
		`~ password (withheld) -> (withheld)`:            change("password", "a", canary),
		`+ config {timeout: 3} (withheld: config.token)`: add("config", object{"timeout": 3, "token": canary}),
	} {
		rep := scanned(false, root("app", resource("a.b", drift.Modified, d)))
		if got := report.DifferenceLine(rep.Results[0].Resources[0].Differences[0]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		line := report.DifferenceLine(genDifference.Draw(t, "difference"))
		if wantInert(t, line); strings.Contains(line, "\n") {
			t.Fatalf("%q is not one line", line)
		}
	})
}

func TestFormatsSayTheSame(t *testing.T) {
	attributed := scanned(false, root("app", resource("aws_vpc.a", drift.Deleted)))
	attributed.Results[0].Resources[0].Attribution = &drift.Attribution{Incomplete: "throttled", Events: []drift.AuditEvent{
		{Time: attributed.StartedAt, Name: "DeleteVpc", Identity: "ann", SourceAddress: "192.0.2.1", Console: true},
	}}
	for _, name := range []string{"text", "markdown", "github", "github-summary", "sarif", "junit", "html"} {
		t.Run(name, func(t *testing.T) {
			wantIn(t, written(t, name, attributed), "2027-01-02 06:17:00 UTC DeleteVpc by ann from 192.0.2.1, in the console", "incomplete: throttled")
			wantIn(t, written(t, name, sample()), "tcp 22 from 0.0.0.0/0", "may own this", "config.token", "Queue",
				"AccessDenied: kms:DescribeKey", "Allow kms:DescribeKey.", "the scan was cancelled")
			wantIn(t, written(t, name, ruled(t)), "terraform apply", "also reverts a suppressed", "the tagger",
				"expired on 2020-03-01", "1 planned change", "so an apply would change it", "the command is in the JSON report")
		})
	}
}

func TestAShardSaysThatItIsOne(t *testing.T) {
	whole, shard := sample(), sample()
	shard.Scope = &drift.Scope{Shard: drift.Shard{Index: 1, Count: 4}}
	for _, name := range []string{"text", "markdown", "github", "github-summary", "sarif", "junit", "html"} {
		wantIn(t, written(t, name, shard), "1/4", "merge")
		if strings.Contains(written(t, name, whole), "shard") {
			t.Errorf("a whole scan is called a shard in %s", name)
		}
	}
}

func TestInvalidBytesLeaveValidText(t *testing.T) {
	rep := scanned(true, root("a\xff", resource("b\xff", drift.Modified, add("c\xff", "d\xff"))))
	for _, format := range report.Formats() {
		if out := written(t, format.Name, rep); !utf8.ValidString(out) {
			t.Errorf("%s wrote %q", format.Name, out)
		}
	}
}

var (
	ownWords = regexp.MustCompile(`^[\w ,.:;·-]*$`)
	ownHTML  = regexp.MustCompile(`^(?:<details><summary>[\w ]+</summary>|</details>)\n$`)
)

func TestMarkdownKeepsForeignTextInCode(t *testing.T) {
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	rapid.Check(t, func(t *rapid.T) {
		rep := genReport.Draw(t, "report")
		source, findings := []byte(written(t, "markdown", rep)), 0
		wantInert(t, string(source))
		must(t, ast.Walk(parser.Parse(text.NewReader(source)), func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
			switch node := node.(type) {
			case *ast.CodeSpan:
				return ast.WalkSkipChildren, nil
			case *ast.FencedCodeBlock:
				if isEntering && string(node.Language(source)) == "diff" {
					findings++
				}
			case *ast.Text:
				if !ownWords.Match(node.Value(source)) {
					t.Fatalf("%q is outside code in\n%s", node.Value(source), source)
				}
			case *ast.HTMLBlock:
				if !ownHTML.Match(node.Lines().Value(source)) {
					t.Fatalf("foreign HTML is in\n%s", source)
				}
			case *ast.Link, *ast.AutoLink, *ast.Image, *ast.RawHTML, *ast.List:
				t.Fatalf("a %s is in\n%s", node.Kind(), source)
			}
			return ast.WalkContinue, nil
		}))
		if findings != driftedIn(rep) {
			t.Fatalf("%d findings in\n%s", findings, source)
		}
	})
}

func TestMarkdownKeepsToItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1000, 4000).Draw(t, "limit")
		var out strings.Builder
		must(t, report.Markdown(&out, genReport.Draw(t, "report"), &report.Options{MaxBytes: limit}))
		if out.Len() > limit || !strings.HasPrefix(out.String(), "## ") {
			t.Fatalf("%d bytes:\n%s", out.Len(), &out)
		}
	})
}

func TestGitHubLimits(t *testing.T) {
	rep := estate(10_000, 1)
	for i := range 30 {
		rep.Results = append(rep.Results, failedRoot(fmt.Sprint("broken", i), drift.Errorf(drift.ErrRead, "%d %s", i, strings.Repeat("é", 3000))))
	}
	rep.Results[0].Resources[0].Source = drift.Source{File: "a,b/main.tf", Line: 7}
	summary := written(t, "github-summary", rep)
	if len(summary) > 1<<20 || len(summary) < 1e6 {
		t.Errorf("the summary has %d bytes", len(summary))
	}
	wantIn(t, summary, "cut to fit", "of 10000 drifted resources", "broken29 could not", "`a,b/main.tf:7`")

	commands := written(t, "github", rep)
	wantIn(t, commands, ",file=a%2Cb/main.tf,line=7::aws_security_group.g0 was modified", "10010 more findings", "broken0 could not")
	if strings.Count(commands, "::error ") != 10 || strings.Count(commands, "::warning ") != 10 {
		t.Errorf("want ten of each level:\n%s", commands)
	}
	for line := range strings.Lines(commands) {
		if _, message, _ := strings.Cut(line[2:], "::"); len(message) > 4096 {
			t.Errorf("a message has %d bytes", len(message))
		}
	}
}

var annotation = regexp.MustCompile(`^::(?:error|warning|notice) title=[^:,]+(?:,file=[^:,]+)?::((?:[^%]|%25|%0A)+)\n$`)

func TestAnnotationsCannotBeForged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for line := range strings.Lines(written(t, "github", genReport.Draw(t, "report"))) {
			if !annotation.MatchString(line) {
				t.Fatalf("%q is no annotation", line)
			}
			wantInert(t, strings.ReplaceAll(line[2:], "%0A", "\n"))
		}
	})
}

func TestJUnit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rep := genReport.Draw(t, "report")
		var got struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Errors   int `xml:"errors,attr"`
			Cases    []struct {
				Failure *string `xml:"failure"`
			} `xml:"testsuite>testcase"`
		}
		out, failures := written(t, "junit", rep), 0
		wantInert(t, out)
		must(t, xml.Unmarshal([]byte(out), &got))
		for _, c := range got.Cases {
			if c.Failure != nil {
				failures++
			}
		}
		if got.Tests != len(got.Cases) || got.Failures != failures || failures != driftedIn(rep) || (got.Errors > 0) != rep.Failed() {
			t.Fatalf("the counts are wrong in\n%s", out)
		}
	})
}

func TestPrometheus(t *testing.T) {
	wantIn(t, written(t, "prometheus", sample()),
		"driftscan_scan_finished_timestamp_seconds 1798870662\n",
		`driftscan_drifted_resources{engine="terraform",target="infra/network#prod",severity="high"} 1`,
		`driftscan_target_failed{engine="terraform",target="infra/dns"} 0`, `label_workspace="prod"} 1`)
	rapid.Check(t, func(t *rapid.T) {
		rep := genReport.Draw(t, "report")
		out, parser := written(t, "prometheus", rep), expfmt.NewTextParser(model.LegacyValidation)
		wantInert(t, out)
		families, err := parser.TextToMetricFamilies(strings.NewReader(out))
		must(t, err)
		sums, seen := map[string]int{}, map[string]bool{}
		for name, family := range families {
			for _, metric := range family.GetMetric() {
				series := fmt.Sprint(name, metric.GetLabel())
				if seen[series] {
					t.Fatalf("%s is there twice", series)
				}
				seen[series] = true
				sums[name] += int(metric.GetGauge().GetValue())
			}
		}
		if sums["driftscan_drifted_resources"] != driftedIn(rep) || sums["driftscan_not_checked_resources"] != rep.Counts().NotChecked ||
			(sums["driftscan_scan_failed"] == 1) != rep.Failed() {
			t.Fatalf("the sums are wrong in\n%s", out)
		}
	})
}

func TestPageHasOnlyItsOwnElements(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page := written(t, "html", genReport.Draw(t, "report"))
		if strings.Count(page, "</script>") != 2 || strings.Contains(page, "<img") || strings.Contains(page, "<!--") || strings.Contains(page, canary) {
			t.Fatalf("foreign markup or the secret is in\n%s", page)
		}
	})
}
