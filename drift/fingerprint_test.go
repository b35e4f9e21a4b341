package drift_test

import (
	"testing"

	"github.com/driftscan/driftscan/drift"
)

func TestFingerprint(t *testing.T) {
	db := func(port int, password string) drift.Resource {
		return modified("r", added("db", map[string]any{"port": port, "password": password}))
	}
	noisy := db(1, "a")
	noisy.ID, noisy.Notes, noisy.Suppressed = "i-0a1b", []string{"note"}, []drift.Difference{added("size", 1)}
	tests := []struct {
		name string
		a, b drift.Resource
		same bool
	}{
		{"a withheld part", db(1, "a"), db(1, "longer"), true},
		{"a withheld value", modified("r", changed("value", 1, 2)), modified("r", changed("value", "", "x")), true},
		{"a sensitive value", modified("r", added("name", drift.Sensitive("a"))), modified("r", added("name", drift.Sensitive("b"))), true},
		{"what is not drift", db(1, "a"), noisy, true},
		{"the order of differences", modified("r", added("a", 1), added("b", 2)), modified("r", added("b", 2), added("a", 1)), true},
		{"a shown part", db(1, "a"), db(2, "a"), false},
		{"the path", modified("r", added("token", "x")), modified("r", added("password", "x")), false},
		{"the address", deleted("a"), deleted("b"), false},
		{"the status", deleted("a"), modified("a"), false},
	}
	for _, tt := range tests {
		for _, showValues := range []bool{false, true} {
			a, b := reported(t, false, tt.a), reported(t, showValues, tt.b)
			equal(t, "same despite "+tt.name, a.Fingerprint == b.Fingerprint, tt.same)
		}
	}
	equal(t, "in sync", reported(t, false, inSync("r")).Fingerprint, "")
}

func TestFingerprintDependsOnTheTarget(t *testing.T) {
	engine, _ := answering([]drift.Result{part("prod", nil, deleted("r")), part("staging", nil, deleted("r"))})
	results := scan(t, drift.Scanner{}, engine).Results
	equal(t, "same", results[0].Resources[0].Fingerprint == results[1].Resources[0].Fingerprint, false)
}
