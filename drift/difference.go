package drift

import (
	"encoding/json"
	"slices"

	"github.com/driftscan/driftscan/internal/jsontree"
	"github.com/driftscan/driftscan/internal/lists"
)

// DifferenceKind says how the live value differs from the expected one.
type DifferenceKind string

// The kinds of difference.
const (
	Add      DifferenceKind = "ADD"       // only Actual is present
	Remove   DifferenceKind = "REMOVE"    // only Expected is present
	NotEqual DifferenceKind = "NOT_EQUAL" // both are present
)

// A Difference is one change to one attribute.
type Difference struct {
	// Path is in the engine's own form: tags.Owner, rule[0].port and
	// tags["a/b"] for Terraform, /Tags/0 for CloudFormation. For an element
	// added to or removed from a Terraform list, it is the path of the list. It
	// is empty on the suppressed difference that stands for a whole resource,
	// such as one whose deletion is ignored.
	Path     string
	Kind     DifferenceKind
	Expected Value
	Actual   Value
	// Why is set on a suppressed difference: it says why this is not drift.
	Why string
	// Ignored is set by the Scanner on a suppressed difference that an ignore rule accepts.
	Ignored bool
	// Note is a remark for people, such as that the code ignores this attribute.
	Note string
	// Key names an added element that another target may manage. If one has it
	// among its Claims, the Scanner suppresses the difference.
	Key string
	// Number is how the steps of a [Remedy] refer to the difference: 1 or more,
	// and unique within the resource. It is 0 if none does.
	Number int
}

// Withheld returns the paths that are left out of the two values, sorted.
func (d Difference) Withheld() []string {
	var paths []string
	for _, v := range []Value{d.Expected, d.Actual} {
		if c := v.content(); c.isShown {
			paths = append(paths, c.withheld...)
		} else if !v.IsZero() {
			paths = append(paths, d.Path)
		}
	}
	return lists.Distinct(paths)
}

type differenceJSON struct {
	Path     string          `json:"path"`
	Kind     DifferenceKind  `json:"kind"`
	Expected json.RawMessage `json:"expected,omitempty"`
	Actual   json.RawMessage `json:"actual,omitempty"`
	Withheld []string        `json:"withheld,omitempty"`
	Why      string          `json:"why,omitempty"`
	Ignored  bool            `json:"ignored,omitempty"`
	Note     string          `json:"note,omitempty"`
	Key      string          `json:"key,omitempty"`
	Number   int             `json:"number,omitempty"`
}

// MarshalJSON leaves out a side that is absent or withheld as a whole.
func (d Difference) MarshalJSON() ([]byte, error) {
	out := differenceJSON{
		Path: d.Path, Kind: d.Kind, Withheld: d.Withheld(),
		Why: d.Why, Ignored: d.Ignored, Note: d.Note, Key: d.Key, Number: d.Number,
	}
	var err error
	if out.Expected, err = encodeSide(d.Expected); err != nil {
		return nil, err
	}
	if out.Actual, err = encodeSide(d.Actual); err != nil {
		return nil, err
	}
	return json.Marshal(out)
}

func encodeSide(v Value) ([]byte, error) {
	if !v.content().isShown {
		return nil, nil
	}
	return v.MarshalJSON()
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *Difference) UnmarshalJSON(data []byte) error {
	var in differenceJSON
	err := json.Unmarshal(data, &in)
	if err != nil {
		return err
	}
	*d = Difference{Path: in.Path, Kind: in.Kind, Why: in.Why, Ignored: in.Ignored, Note: in.Note, Key: in.Key, Number: in.Number}
	if d.Expected, err = in.decodeSide(in.Expected, in.Kind != Add); err != nil {
		return err
	}
	d.Actual, err = in.decodeSide(in.Actual, in.Kind != Remove)
	return err
}

func (in differenceJSON) decodeSide(data []byte, kindHasSide bool) (Value, error) {
	if data == nil {
		if kindHasSide && slices.Contains(in.Withheld, in.Path) {
			return content{}.value(), nil
		}
		return Value{}, nil
	}
	c := content{isShown: true}
	if err := jsontree.Unmarshal(data, &c.shown); err != nil {
		return Value{}, err
	}
	// The list does not say which side a path was left out of, so any side
	// that has parts counts as incomplete.
	switch c.shown.(type) {
	case []any, map[string]any:
		c.withheld = slices.DeleteFunc(slices.Clone(in.Withheld), func(p string) bool { return p == in.Path })
	}
	if len(c.withheld) == 0 {
		c.raw, c.hasRaw = c.shown, true
	}
	return c.value(), nil
}
