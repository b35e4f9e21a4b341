package jsontree_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/driftscan/driftscan/internal/jsontree"
)

func TestObject(t *testing.T) {
	for text, want := range map[string]map[string]any{
		" {\"a\": 9007199254740993, \"b\": 1e400}\n": {"a": json.Number("9007199254740993"), "b": json.Number("1e400")},

		`{}`:          {},
		`{"a": 1} {}`: nil,
		`{"a": 1}}`:   nil,
		`{"a":`:       nil,
		`[{}]`:        nil,
		`null`:        nil,
		``:            nil,
	} {
		if got, ok := jsontree.Object(text); !reflect.DeepEqual(got, want) || ok != (want != nil) {
			t.Errorf("Object(%q) = %v, %t; want %v", text, got, ok, want)
		}
	}
}
