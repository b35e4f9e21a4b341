package cloudformation

import (
	"path"
	"reflect"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// suppressEquivalent suppresses the differences that are only respellings.
func (r *record) suppressEquivalent(s stack) {
	table := equivalences[r.Type]
	// If a part of the read failed, the rest cannot make the resource IN_SYNC.
	if table == nil || r.partlyRead {
		return
	}
	declared, _ := jsontree.Object(aws.ToString(r.row.ExpectedProperties))
	explain := func(where string, expected, actual drift.Value) string {
		n := normalizer{table: table, in: &subject{s, declared}}
		want, _ := expected.Raw()
		got, _ := actual.Raw()
		if reflect.DeepEqual(n.canonical(where, want), n.canonical(where, got)) {
			return n.why
		}
		return ""
	}
	diffs := r.Differences
	for i := range diffs {
		d := &diffs[i]
		if d.Why == "" {
			d.Why = explain(d.Path, d.Expected, d.Actual)
		}
		// A respelled element of a list can come as one removed and one added.
		for j := 0; j < len(diffs) && d.Why == "" && d.Kind == drift.Remove && isElement(d.Path); j++ {
			if other := &diffs[j]; other.Why == "" && other.Kind == drift.Add && path.Dir(other.Path) == path.Dir(d.Path) {
				d.Why = explain(d.Path, d.Expected, other.Actual)
				other.Why = d.Why
			}
		}
	}
	r.Suppressed = slices.DeleteFunc(slices.Clone(diffs), func(d drift.Difference) bool { return d.Why == "" })
	r.Differences = slices.DeleteFunc(diffs, func(d drift.Difference) bool { return d.Why != "" })
	if len(r.Differences) == 0 && len(r.Suppressed) > 0 {
		r.Status = drift.InSync
	}
}

func isElement(where string) bool {
	_, err := strconv.Atoi(path.Base(where))
	return err == nil
}

// A normalizer respells the parts of a value that a table names.
type normalizer struct {
	table []equivalence
	in    *subject
	why   string // of the last equivalence that changed something
}

func (n *normalizer) canonical(where string, node any) any {
	for _, e := range n.table {
		if !e.path.MatchString(where) {
			continue
		}
		if respelled := e.canonical(node, n.in); !reflect.DeepEqual(respelled, node) {
			node, n.why = respelled, e.why
		}
	}
	switch node := node.(type) {
	case []any:
		for i := range node {
			node[i] = n.canonical(where+"/"+strconv.Itoa(i), node[i])
		}
	case map[string]any:
		for key := range node {
			node[key] = n.canonical(where+"/"+key, node[key])
		}
	}
	return node
}
