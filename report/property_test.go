package report_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	_ "github.com/driftscan/driftscan/internal/seeded"
	"github.com/driftscan/driftscan/report"
)

var hostile = rapid.Map(rapid.SliceOfN(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
	"\x1b[2J", "\x1b]8;;x\a", "\nIN_SYNC  x", "\r", "\t", "\u009b", "\u202e", "\u2028", " ::error::", "\n::stop-commands::x",
	"##[error]", "##vso[task]", "#", "[", " ", "名前", strings.Repeat("x", 70),
	"`", "\n```\n", "|", `\`, `"`, "%0A", ",", "{0}", "[a](b)", "@team", "</script>", "<!--", "<img src=x>", "]]>", "\uffff", "../",
})), 0, 4), func(parts []string) string { return strings.Join(parts, "") })

func genValue(t *rapid.T, depth int) any {
	child := rapid.Custom(func(t *rapid.T) any { return genValue(t, depth-1) })
	switch rapid.IntRange(0, 4+2*min(depth, 1)).Draw(t, "type") {
	case 0:
		return nil
	case 1:
		return rapid.Int64().Draw(t, "number")
	case 2:
		return hostile.Draw(t, "text")
	case 3:
		return drift.Sensitive(canary)
	case 4:
		return openPort(22)
	case 5:
		return rapid.SliceOfN(child, 0, 3).Draw(t, "list")
	}
	return rapid.MapOfN(genName, child, 0, 3).Draw(t, "object")
}

var genName = rapid.OneOf(hostile, rapid.SampledFrom([]string{"name", "tags", "ingress", "protocol", "token", "/SecurityGroupEgress/0"}))

var genDifference = rapid.Custom(func(t *rapid.T) drift.Difference {
	path, a, b := genName.Draw(t, "path"), genValue(t, 2), genValue(t, 2)
	d := []drift.Difference{add(path, a), remove(path, a), change(path, a, b)}[rapid.IntRange(0, 2).Draw(t, "kind")]
	d.Note = hostile.Draw(t, "note")
	return d
})

var genResource = rapid.Custom(func(t *rapid.T) drift.Resource {
	res := drift.Resource{
		Address: hostile.Draw(t, "address"), Type: hostile.Draw(t, "type"), ID: hostile.Draw(t, "id"),
		Status: rapid.SampledFrom([]drift.Status{drift.Modified, drift.InSync, drift.Deleted, drift.NotChecked}).Draw(t, "status"),
		Notes:  rapid.SliceOfN(hostile, 0, 2).Draw(t, "notes"),
	}
	res.Source.File = hostile.Draw(t, "file")
	switch res.Status {
	case drift.Modified:
		res.Differences = rapid.SliceOfN(genDifference, 0, 3).Draw(t, "differences")
		res.Attribution = &drift.Attribution{Events: []drift.AuditEvent{{Identity: hostile.Draw(t, "who")}}}
		res.Remedy.Revert = []drift.Step{{Text: hostile.Draw(t, "step"), Command: hostile.Draw(t, "command")}}
		res.Suppressed = []drift.Difference{{Path: hostile.Draw(t, "ignored"), Kind: drift.Add, Why: hostile.Draw(t, "why"), Ignored: true}}
	case drift.NotChecked:
		res.Reason = rapid.SampledFrom([]drift.Reason{drift.ReasonStale, drift.ReasonUnsupported}).Draw(t, "reason")
	}
	return res
})

var genReport = rapid.Custom(func(t *rapid.T) *drift.Report {
	results := make([]drift.Result, rapid.IntRange(1, 3).Draw(t, "targets"))
	for i := range results {
		results[i] = root(hostile.Draw(t, "id"), rapid.SliceOfN(genResource, 0, 4).Draw(t, "resources")...)
		results[i].Target.Labels = rapid.MapOfN(hostile, hostile, 0, 2).Draw(t, "labels")
		results[i].Notes = rapid.SliceOfN(hostile, 0, 1).Draw(t, "notes")
		if rapid.Bool().Draw(t, "failed") {
			results[i].Error = &drift.Error{Kind: drift.ErrRead, Message: hostile.Draw(t, "message"), Hint: hostile.Draw(t, "hint")}
		}
	}
	rep := scanned(rapid.Bool().Draw(t, "showValues"), results...)
	rep.RuleNotices = []drift.RuleNotice{{Problem: drift.RuleUnused, Source: "f:1", Match: hostile.Draw(t, "match"), Reason: hostile.Draw(t, "reason")}}
	return rep
})

var (
	logCommand = regexp.MustCompile(`(?m)##\w*\[|^\s*::`)
	sgr        = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// ownStart matches how the report's own lines begin.
	ownStart = regexp.MustCompile(`^(?:$|(?:DRIFTED|UNKNOWN|IN_SYNC|NOT_CHECKED)\b|Scanned \d|  (?:low|medium|high|error|hint|note|failed|unread|also|fix|muted|rule)\b` +
		`|Ignore rules to review$| {11}[-+~( ]| {11}(?:note|who|revert):| *\|(?: |$))`)
	finding = regexp.MustCompile(`^  (?:low|medium|high)`)
)

func wantInert(t *rapid.T, text string) {
	obeyed := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	if !utf8.ValidString(text) || strings.ContainsFunc(text, obeyed) || logCommand.MatchString(text) || strings.Contains(text, canary) {
		t.Fatalf("a control, a log command or the secret is in %q", text)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rep := genReport.Draw(t, "report")
		width := rapid.OneOf(rapid.Just(0), rapid.IntRange(40, 120)).Draw(t, "width")
		text := textOf(t, rep, &report.Options{Width: width})
		wantInert(t, text)
		findings := 0
		for line := range strings.SplitSeq(text, "\n") {
			if !ownStart.MatchString(line) || width > 0 && !strings.HasPrefix(strings.TrimSpace(line), "$ ") && utf8.RuneCountInString(line) > width {
				t.Fatalf("the line %q is forged or too long, in\n%s", line, text)
			}
			if finding.MatchString(line) {
				findings++
			}
		}
		if counts := rep.Counts(); findings != counts.Modified+counts.Deleted {
			t.Fatalf("%d findings for %+v in\n%s", findings, counts, text)
		}
		colored := textOf(t, rep, &report.Options{Width: width, Color: report.ColorAlways})
		if colored == text || sgr.ReplaceAllString(colored, "") != text {
			t.Fatalf("colour adds nothing, or more than colour: %q", colored)
		}
	})
}

func TestJSONReadsBack(t *testing.T) {
	schema := closedSchema(t)
	rapid.Check(t, func(t *rapid.T) {
		rep := genReport.Draw(t, "report")
		saved := jsonOf(t, rep)
		wantInert(t, saved)
		must(t, schema.Validate(tree(t, saved)))
		read, err := report.ReadJSON(strings.NewReader(saved))
		must(t, err)
		if diff := cmp.Diff(saved+textOf(t, rep, nil), jsonOf(t, read)+textOf(t, read, nil)); diff != "" {
			t.Fatalf("-scanned +read back:\n%s", diff)
		}
		if got, want := read.ExitCode(nil), rep.ExitCode(nil); got != want {
			t.Fatalf("exit code %d, want %d", got, want)
		}
	})
}
