package drift_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/attrpath"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

// Names that the allow-list treats in different ways.
var keys = rapid.SampledFrom(strings.Fields(
	`name description tags Key Value Statement Condition Action port type environment password other a/b 0`))

var scalars = rapid.OneOf(
	rapid.SampledFrom([]any{nil, true, "", "tcp", "0.0.0.0/0", "<a&b>", json.Number("1e400"), `{"Statement": [{"Sid": "x", "y": "z"}]}`}),
	rapid.Int64().AsAny(),
	rapid.String().AsAny(),
)

// drawTree draws a JSON tree that holds leaf somewhere.
func drawTree(t *rapid.T, leaf any) any {
	for range rapid.IntRange(0, 3).Draw(t, "depth") {
		if rapid.Bool().Draw(t, "list") {
			leaf = append(rapid.SliceOfN(scalars, 0, 2).Draw(t, "elements"), leaf)
		} else {
			object := rapid.MapOfN(keys, scalars, 0, 3).Draw(t, "members")
			object[keys.Draw(t, "key")] = leaf
			leaf = object
		}
	}
	return leaf
}

func drawPath(t *rapid.T) string {
	path := rapid.SampledFrom([]string{"", "/"}).Draw(t, "form")
	for _, key := range rapid.SliceOfN(keys, 1, 3).Draw(t, "path") {
		path = attrpath.Key(path, key)
	}
	return path
}

func TestKnownSecretAppearsInNoRendering(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const core = "zq7391zq" // survives any quoting of the rest
		planted := core + rapid.StringOf(rapid.RuneFrom([]rune(`ab"\/<&% é`))).Draw(t, "secret") + "."
		text := rapid.String().Draw(t, "before") + planted + rapid.String().Draw(t, "after")
		var secrets drift.Secrets
		secrets.Collect(drift.ValueOf(drawTree(t, drift.Sensitive(planted))))

		r := modified(fmt.Sprintf("thing.all[%q]", text),
			changed(drawPath(t), drawTree(t, text), drawTree(t, map[string]any{text: 1})),
			added(attrpath.Key(drawPath(t), text), 1),
			added(drawPath(t), marshal(t, map[string]any{"Statement": drawTree(t, text)})))
		r.ID, r.Notes, r.Suppressed = text, []string{text}, r.Differences
		result := part("t", drift.Errorf(drift.ErrRead, "%s %q", text, text), r)
		secrets.ScrubResult(&result)
		noLeak(t, result, core)

		engine, _ := answering([]drift.Result{result})
		noLeak(t, scan(t, drift.Scanner{ShowValues: rapid.Bool().Draw(t, "show values")}, engine), core)
	})
}

// Two reports that differ only in a withheld value are the same, fingerprints
// included, so nothing in them is derived from it.
func TestWithheldValueLeavesNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path, marked := drawPath(t), rapid.Bool().Draw(t, "marked")
		holder := map[string]any{}
		value := drawTree(t, holder)
		report := func() string {
			if leaf := rapid.StringMatching(`[ -~]{0,12}`).Draw(t, "secret"); marked {
				holder["name"] = drift.Sensitive(leaf)
			} else {
				holder["db_password"] = leaf
			}
			return marshal(t, reported(t, marked, modified("r", added(path, value))))
		}
		equal(t, "record", report(), report())
	})
}

func TestReportSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := func() drift.Value { return drift.ValueOf(drawTree(t, scalars.Draw(t, "leaf"))) }
		engine, _ := answering([]drift.Result{part("t", denied(), unread("a", drift.ReasonStale), modified("b",
			drift.Difference{Path: drawPath(t), Kind: drift.Add, Actual: side()},
			drift.Difference{Path: drawPath(t), Kind: drift.Remove, Expected: side()},
			drift.Difference{Path: drawPath(t), Kind: drift.NotEqual, Expected: side(), Actual: side()}))})
		report := scan(t, drift.Scanner{ShowValues: rapid.Bool().Draw(t, "show values")}, engine)

		var decoded drift.Report
		if err := json.Unmarshal([]byte(marshal(t, report)), &decoded); err != nil {
			t.Fatal(err)
		}
		equal(t, "written again", marshal(t, decoded), marshal(t, report))
		equal(t, "results", decoded.Results, report.Results)
	})
}
