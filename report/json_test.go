package report_test

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/encoding/unicode"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// storedReport must never be regenerated: it stands for the files that users keep.
const storedReport = "testdata/schema-v1.json"

func readFile(t fatal, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

func tree(t fatal, text string) any {
	t.Helper()
	node, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	must(t, err)
	return node
}

// closedSchema is the published schema with unlisted fields forbidden, so that
// a new field fails the tests until it is described.
func closedSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	doc := tree(t, readFile(t, "../docs/report.schema.json")).(object)
	doc["additionalProperties"] = false
	for _, def := range doc["$defs"].(object) {
		def.(object)["additionalProperties"] = false
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource("report.schema.json", doc))
	schema, err := compiler.Compile("report.schema.json")
	must(t, err)
	return schema
}

func TestSchema(t *testing.T) {
	schema, good := closedSchema(t), jsonOf(t, sample())
	for _, text := range []string{good, jsonOf(t, scanned(false)), readFile(t, storedReport)} {
		must(t, schema.Validate(tree(t, text)))
	}
	for from, to := range map[string]string{
		`"MODIFIED"`: `"CHANGED"`, `"ADD"`: `"PLUS"`, `"reason": "not_applied"`: `"id": "x"`, `"lineage"`: `"origin"`, `06:17:00Z`: ``,
	} {
		if schema.Validate(tree(t, strings.Replace(good, from, to, 1))) == nil {
			t.Errorf("the schema allows %s in place of %s", to, from)
		}
	}
}

func TestSchemaListsEveryField(t *testing.T) {
	doc := tree(t, readFile(t, "../docs/report.schema.json")).(object)
	defs := doc["$defs"].(object)
	defs["Report"] = doc
	for _, record := range []any{
		drift.Report{}, drift.Result{}, drift.Target{}, drift.State{}, drift.Error{}, drift.Resource{}, drift.Difference{},
		drift.Remedy{}, drift.Source{}, drift.Step{}, drift.RuleNotice{}, drift.Attribution{}, drift.AuditEvent{}, drift.Inventory{},
	} {
		recordType := reflect.TypeOf(record)
		listed := defs[recordType.Name()].(object)["properties"].(object)
		for field := range recordType.Fields() {
			name, _, _ := strings.Cut(cmp.Or(field.Tag.Get("json"), strings.ToLower(field.Name)), ",")
			if field.IsExported() && name != "-" && listed[name] == nil {
				t.Errorf("the schema's %s lacks %q", recordType.Name(), name)
			}
		}
	}
}

// lost returns the paths at which got lacks something that want has.
func lost(path string, want, got any) (paths []string) {
	switch want := want.(type) {
	case object:
		members, _ := got.(object)
		for key := range want {
			if member, ok := members[key]; ok {
				paths = append(paths, lost(path+"."+key, want[key], member)...)
			} else {
				paths = append(paths, path+"."+key)
			}
		}
	case []any:
		list, _ := got.([]any)
		if len(list) != len(want) {
			return []string{path}
		}
		for i := range want {
			paths = append(paths, lost(fmt.Sprintf("%s[%d]", path, i), want[i], list[i])...)
		}
	default:
		if want != got {
			return []string{path}
		}
	}
	return paths
}

func TestStoredReportOpensWhole(t *testing.T) {
	stored := readFile(t, storedReport)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(stored)
	must(t, err)
	for name, text := range map[string]string{
		"as written":         stored,
		"BOM and CRLF":       "\ufeff" + strings.ReplaceAll(stored, "\n", "\r\n"),
		"UTF-16":             utf16,
		"with a later field": strings.ReplaceAll(stored, `"status":`, `"later": [1], "status":`),
	} {
		t.Run(name, func(t *testing.T) {
			rep, err := report.ReadJSON(strings.NewReader(text))
			must(t, err)
			if paths := lost("", tree(t, stored), tree(t, jsonOf(t, rep))); len(paths) > 0 {
				t.Errorf("lost or changed: %q", paths)
			}
			if code := rep.ExitCode(nil); code != 3 {
				t.Errorf("exit code %d, want 3", code)
			}
		})
	}
}

func TestReadJSONRefuses(t *testing.T) {
	good := readFile(t, storedReport)
	edit := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	for want, text := range map[string]string{
		"is empty":                        " \n",
		"is not JSON":                     "DRIFTED: 1 resource",
		"is truncated":                    good[:len(good)/2],
		"not an object":                   "[]",
		"no schema_version":               `{"format_version": "1.2"}`,
		"not a whole number":              `{"schema_version": "1"}`,
		"use a newer driftscan":           `{"schema_version": 2}`,
		"a file holds one report":         good + good,
		"no results":                      `{"schema_version": 1, "status": "IN_SYNC"}`,
		"cannot be a JSON number":         edit(`"Queue"`, "7"),
		`unknown status "GONE"`:           edit(`"DELETED"`, `"GONE"`),
		"is IN_SYNC and has differences":  edit(`"MODIFIED"`, `"IN_SYNC"`),
		"but its records make it DRIFTED": edit(`"DRIFTED"`, `"IN_SYNC"`),
	} {
		if rep, err := report.ReadJSON(strings.NewReader(text)); rep != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got a report: %t, and %v; want only an error with %q", rep != nil, err, want)
		}
	}
}
