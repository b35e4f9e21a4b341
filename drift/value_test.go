package drift_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/netip"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

// secret is shaped like nothing in particular, so that no pattern catches it.
const secret = "correct-horse-battery"

func TestValueIsWithheldUntilDisclosed(t *testing.T) {
	for _, v := range []drift.Value{drift.ValueOf(secret), drift.Sensitive(secret), drift.ValueOf(map[string]any{secret: []string{secret}})} {
		d := drift.Difference{Path: "name", Kind: drift.Add, Actual: v}
		for _, holder := range []any{v, &v, []drift.Value{v}, map[string]drift.Value{"v": v}, d, part("t", nil, modified("r", d))} {
			noLeak(t, holder, secret)
		}
		equal(t, "printed", fmt.Sprintf("%#v %d", v, v), "(withheld) (withheld)")
		equal(t, "logged", v.LogValue().String(), drift.Withheld)
		equal(t, "JSON", marshal(t, v), `"(withheld)"`)
		_, ok := v.Shown()
		equal(t, "shown", ok, false)
	}
}

func TestDisclosedValueShowsOnlyItsAllowedParts(t *testing.T) {
	v := reported(t, false, modified("r", added("db", map[string]any{"port": 5432, "password": secret}))).Differences[0].Actual
	noLeak(t, v, secret)
	equal(t, "printed", fmt.Sprintf("%+v", v), `{"port":5432}`)
	raw, _ := v.Raw()
	equal(t, "raw", raw, tree(t, `{"port": 5432, "password": "`+secret+`"}`))
}

func TestRaw(t *testing.T) {
	tests := []struct {
		in   any
		want string
	}{
		{nil, `null`},
		{[]string(nil), `null`},
		{uint64(1<<53 + 1), `9007199254740993`},
		{json.Number("1e400"), `1e400`},
		{json.RawMessage(`{"a": 1}`), `{"a":1}`},
		{[]byte("hi"), `"aGk="`},
		{[]netip.Addr{netip.IPv6Loopback()}, `["::1"]`},
		{struct{ Port int }{22}, `{"Port":22}`},
		{math.NaN(), `"NaN"`},
		{[]drift.Value{drift.Sensitive("x")}, `["x"]`},
		{map[string][]map[string]any{"a": {{"b": drift.Sensitive("x")}}}, `{"a":[{"b":"x"}]}`},
	}
	for _, tt := range tests {
		raw, ok := drift.ValueOf(tt.in).Raw()
		equal(t, "ok", ok, true)
		equal(t, "raw", raw, tree(t, tt.want))
	}
}

func TestValueHoldsACopy(t *testing.T) {
	in := map[string]any{"port": "22"}
	v := drift.ValueOf(in)
	in["port"] = "23"
	out, _ := v.Raw()
	out.(map[string]any)["port"] = "24"
	out, _ = v.Raw()
	equal(t, "raw", out, tree(t, `{"port": "22"}`))
}

func TestDifferenceJSON(t *testing.T) {
	tests := []struct {
		diff     drift.Difference
		want     string
		complete [2]bool // whether each side has its raw value after decoding
	}{
		{added("port", 22), `{"path":"port","kind":"ADD","actual":22}`, [2]bool{false, true}},
		{changed("port", nil, 1<<53+1), `{"path":"port","kind":"NOT_EQUAL","expected":null,"actual":9007199254740993}`, [2]bool{true, true}},
		{changed("value", "a", "b"), `{"path":"value","kind":"NOT_EQUAL","withheld":["value"]}`, [2]bool{}},
		{changed("note", nil, "b"), `{"path":"note","kind":"NOT_EQUAL","expected":null,"withheld":["note"]}`, [2]bool{true, false}},
		{added("db", map[string]any{"port": 1, "password": "x"}), `{"path":"db","kind":"ADD","actual":{"port":1},"withheld":["db.password"]}`, [2]bool{}},
		{drift.Difference{Path: "token", Kind: drift.Remove, Expected: drift.ValueOf("x"), Why: "ignored"},
			`{"path":"token","kind":"REMOVE","withheld":["token"],"why":"ignored"}`, [2]bool{}},
	}
	for _, tt := range tests {
		d := reported(t, false, modified("r", tt.diff)).Differences[0]
		equal(t, "JSON", marshal(t, d), tt.want)
		var decoded drift.Difference
		if err := json.Unmarshal([]byte(tt.want), &decoded); err != nil {
			t.Fatal(err)
		}
		equal(t, "decoded", decoded, d)
		_, hasExpected := decoded.Expected.Raw()
		_, hasActual := decoded.Actual.Raw()
		equal(t, "raw values of "+tt.want, [2]bool{hasExpected, hasActual}, tt.complete)
	}
}
