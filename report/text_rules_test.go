package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// ruled has remedies, planned changes, ignored drift and rules that need attention.
func ruled(t *testing.T) *drift.Report {
	apply := drift.Remedy{Revert: []drift.Step{{Text: "Apply.", Command: "terraform apply", For: []int{1, 2}}}}
	finding := func(address string, diffs ...drift.Difference) drift.Resource {
		r := resource(address, drift.Modified, diffs...)
		for i := range diffs {
			diffs[i].Number = i + 1
		}
		r.Remedy, r.Planned = apply, true
		return r
	}
	a := finding("aws_vpc.a", add("size", 1), add("tags.Owner", "ann"))
	a.Reason, a.Remedy.Accept = drift.ReasonDiffersFromCode, []drift.Step{{Text: "Edit the code."}, {Text: "Refresh.", Command: "echo '##[error]'"}}
	app := root("app", a, finding("aws_vpc.b", add("size", 1)), finding("aws_vpc.c", add("size", 1)), finding("aws_vpc.d", add("tags.Owner", "ann")))
	outputs := root("outputs", resource("aws_vpc.a", drift.InSync))
	app.Mode, app.Changes, outputs.Mode, outputs.Changes = drift.ModePlan, 4, drift.ModePlan, 1
	rep := scanned(false, app, outputs, root("old", resource("aws_vpc.a", drift.Deleted)))
	must(t, rep.Apply(drift.Rules{Ignore: []drift.IgnoreRule{
		{Match: drift.Match{Path: "tags"}, Reason: "the tagger"},
		{Match: drift.Match{Target: "old"}, Reason: "retired"},
		{Match: drift.Match{Path: "size"}, Reason: "a trial", Expires: time.Date(2020, 3, 1, 0, 0, 0, 0, time.UTC), Source: "f.yaml:3"},
		{Match: drift.Match{Type: "aws_eip"}, Reason: "gone", Source: "f.yaml:7"},
	}}))
	return rep
}

func TestRulesAndRemediesInText(t *testing.T) {
	const want = `DRIFTED: 3 resources drifted in 1 of 3 targets; 4 planned changes

DRIFTED  app                                  3 modified, 1 in sync, 3 planned changes, 2 suppressed
  medium ~ aws_vpc.a  (differs_from_code)
           + size  1
           note: it differs from the code, so an apply would change it
  medium ~ aws_vpc.b
           + size  1
  medium ~ aws_vpc.c
           + size  1
  muted  aws_vpc.a tags.Owner, aws_vpc.d tags.Owner  ignored: the tagger
  fix    aws_vpc.a
           revert: Apply.
                   caution: This also reverts a suppressed difference, which is ignored or managed
                   | elsewhere.
                   $ terraform apply
           accept: Edit the code.
                   caution: This also accepts a suppressed difference, which is ignored or managed
                   | elsewhere.
                   Refresh.
                   (the command is in the JSON report)
  fix    aws_vpc.b
           revert: Apply.
                   $ terraform apply
  fix    aws_vpc.c
           revert: as for aws_vpc.b

DRIFTED  outputs                                                         1 in sync, 1 planned change

IN_SYNC  old                                                                 1 in sync, 1 suppressed
  muted  aws_vpc.a (deleted)  ignored: retired

Ignore rules to review
  rule   f.yaml:3 expired on 2020-03-01: path size  (a trial)
  rule   f.yaml:7 matched nothing: type aws_eip  (gone)
`
	got, _, _ := strings.Cut(textOf(t, ruled(t), nil), "\nScanned")
	if got != want {
		t.Errorf("%s\ngot:\n%s", cmp.Diff(want, got), got)
	}
}

func TestASharedStepIsWrittenOnce(t *testing.T) {
	result := root("app")
	for _, address := range []string{"a.x", "a.y"} {
		res := resource(address, drift.Deleted)
		res.Remedy.Revert = []drift.Step{{Text: "Initialise.", Command: "init"}, {Text: "Apply.", Command: "apply " + address}}
		result.Resources = append(result.Resources, res)
	}
	wantIn(t, textOf(t, scanned(false, result), nil), "$ init\n", `  fix    a.y
           revert: as above: Initialise.
                   Apply.
                   $ apply a.y
`)
}

func TestACommandIsNeverWrapped(t *testing.T) {
	r, command := resource("a.b", drift.Deleted), "terraform apply"+strings.Repeat(" '-target=a  b'", 20)
	r.Remedy.Revert = []drift.Step{{Text: "Apply.", Command: command}}
	if text := textOf(t, scanned(false, root("app", r)), &report.Options{Width: 40}); !strings.Contains(text, "$ "+command+"\n") {
		t.Errorf("the command is not whole:\n%s", text)
	}
}

func TestRulesAndRemediesInJSON(t *testing.T) {
	written := jsonOf(t, ruled(t))
	must(t, closedSchema(t).Validate(tree(t, written)))
	rep, err := report.ReadJSON(strings.NewReader(written))
	must(t, err)
	if diff := cmp.Diff(written, jsonOf(t, rep)); diff != "" {
		t.Error(diff)
	}
}
