package diff_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/internal/jsontree"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

func decode(t *testing.T, text string) (tree any) {
	t.Helper()
	if err := jsontree.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

func spell(differences []drift.Difference) string {
	var parts []string
	for _, d := range differences {
		parts = append(parts, string(d.Kind)+" "+d.Path)
	}
	return strings.Join(parts, ", ")
}

func TestCompare(t *testing.T) {
	for _, test := range []struct{ before, after, mask, want, suppressed string }{
		{`null`, `[]`, `false`, "", "NOT_EQUAL x"},
		{`null`, `0`, `false`, "NOT_EQUAL x", ""},
		{`null`, `false`, `false`, "NOT_EQUAL x", ""},
		{`1`, `"1"`, `false`, "NOT_EQUAL x", ""},
		{`null`, `{"a/b":""}`, `false`, `ADD x["a/b"]`, ""},
		{`{"a":1,"b":1}`, `{"b":2,"c":1}`, `false`, "REMOVE x.a, NOT_EQUAL x.b, ADD x.c", ""},
		{`[]`, `[{}]`, `false`, "ADD x", ""},
		{`["a","b"]`, `["c","a"]`, `false`, "REMOVE x, ADD x", ""},
		{`["a"]`, `["a","a"]`, `false`, "ADD x", ""},
		{`["a","b"]`, `["b","a"]`, `false`, "NOT_EQUAL x", ""},
		{`[{"p":1}]`, `[{"p":2}]`, `false`, "NOT_EQUAL x[0].p", ""},
		{`[{"p":1,"d":null},{"p":2}]`, `[{"p":2},{"p":1,"d":""}]`, `false`, "", "NOT_EQUAL x[1].d"},
		// Two elements that stayed as they were cannot swap places in a set.
		{`[{"p":1},{"p":2},{"d":null}]`, `[{"p":2},{"p":1},{"d":""}]`, `false`, "NOT_EQUAL x", "NOT_EQUAL x[2].d"},
		{`{"key":1}`, `{"other":1}`, `true`, "NOT_EQUAL x", ""},
		{`["a","s"]`, `["b","a","s"]`, `[false,true]`, "NOT_EQUAL x", ""},
		{`[{"s":"s","d":null}]`, `[{"s":"s","d":""}]`, `[{"s":true}]`, "", "NOT_EQUAL x"},
	} {
		got, suppressed := diff.Compare("x", decode(t, test.before), decode(t, test.after), diff.MaskOf(decode(t, test.mask)))
		if spell(got) != test.want || spell(suppressed) != test.suppressed {
			t.Errorf("%+v: got %q, suppressed %q", test, spell(got), spell(suppressed))
		}
	}
}

// trees draws JSON trees from few leaves, so that two of them are often alike.
func trees(depth int, leaves ...any) *rapid.Generator[any] {
	leaf := rapid.SampledFrom(leaves)
	if depth == 0 {
		return leaf
	}
	child := trees(depth-1, leaves...)
	return rapid.OneOf(leaf, rapid.SliceOfN(child, 1, 3).AsAny(), rapid.MapOfN(rapid.SampledFrom([]string{"a", "b"}), child, 1, 2).AsAny())
}

var (
	values  = []any{"a", "b", false, json.Number("0")}
	empties = []any{nil, "", []any{}, map[string]any{}}
	anyTree = trees(3, slices.Concat(values, empties)...)
	masks   = trees(2, true, false)
)

func init() { _ = flag.Set("rapid.checks", "2000") }

func TestNoChangeGoesUnmentioned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after, mask := anyTree.Draw(t, "before"), anyTree.Draw(t, "after"), diff.MaskOf(masks.Draw(t, "mask"))
		got, suppressed := diff.Compare("x", before, after, mask)
		if (len(got)+len(suppressed) == 0) != reflect.DeepEqual(before, after) {
			t.Fatalf("got %q, suppressed %q", spell(got), spell(suppressed))
		}
		reversed, _ := diff.Compare("x", after, before, mask)
		unmasked, _ := diff.Compare("x", before, after, diff.Mask{})
		if len(reversed) != len(got) || (len(unmasked) == 0) != (len(got) == 0) {
			t.Fatalf("got %q, reversed %q, without the mask %q", spell(got), spell(reversed), spell(unmasked))
		}
	})
}

func TestChangeOfValuesIsNeverSuppressed(t *testing.T) {
	full := trees(3, values...)
	rapid.Check(t, func(t *rapid.T) {
		if _, suppressed := diff.Compare("x", full.Draw(t, "before"), full.Draw(t, "after"), diff.Mask{}); len(suppressed) > 0 {
			t.Fatalf("suppressed %q", spell(suppressed))
		}
	})
}

func TestNullAndEmptyNeverDiffer(t *testing.T) {
	var respell func(t *rapid.T, node any) any
	respell = func(t *rapid.T, node any) any {
		object, isObject := node.(map[string]any)
		switch {
		case diff.IsEmpty(node):
			return rapid.SampledFrom(empties).Draw(t, "empty")
		case !isObject:
			return node
		}
		object = maps.Clone(object)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			object[key] = respell(t, object[key])
		}
		return object
	}
	rapid.Check(t, func(t *rapid.T) {
		before := anyTree.Draw(t, "before")
		after := respell(t, before)
		if got, _ := diff.Compare("x", before, after, diff.Mask{}); len(got) > 0 || diff.Key(before) != diff.Key(after) {
			t.Fatalf("got %q", spell(got))
		}
	})
}

func BenchmarkCompare(b *testing.B) {
	for _, size := range []int{10, 1000} {
		rules := func(first int) map[string]any {
			var list []any
			for port := range size {
				list = append(list, map[string]any{"port": json.Number(strconv.Itoa(first + port)), "cidrs": []any{"10.0.0.0/8"}, "note": nil})
			}
			return map[string]any{"id": "sg-1", "ingress": list}
		}
		before, after := rules(0), rules(1)
		b.Run(fmt.Sprint(size, " rules"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				diff.Compare("", before, after, diff.Mask{})
			}
		})
	}
}
