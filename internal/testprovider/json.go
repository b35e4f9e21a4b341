package main

import (
	"encoding/json"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// decode reads an object as typ. Attributes that it lacks are null, and those
// that typ lacks are dropped.
func decode(data []byte, typ tftypes.Type) (tftypes.Value, error) {
	return tfprotov6.RawState{JSON: data}.UnmarshalWithOpts(typ, tfprotov6.UnmarshalOpts{
		ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true},
	})
}

// jsonValue encodes a known value with exact numbers, and null apart from empty.
type jsonValue struct{ tftypes.Value }

func (v jsonValue) MarshalJSON() ([]byte, error) {
	switch typ := v.Type(); {
	case v.IsNull():
		return []byte("null"), nil
	case typ.Is(tftypes.String):
		var s string
		return marshal(v.As(&s), &s)
	case typ.Is(tftypes.Bool):
		var b bool
		return marshal(v.As(&b), &b)
	case typ.Is(tftypes.Number):
		var n big.Float
		err := v.As(&n)
		return []byte(n.Text('f', -1)), err
	case typ.Is(tftypes.List{}), typ.Is(tftypes.Set{}):
		var elements []tftypes.Value
		err := v.As(&elements)
		out := make([]jsonValue, len(elements))
		for i, element := range elements {
			out[i] = jsonValue{element}
		}
		return marshal(err, out)
	default:
		var fields map[string]tftypes.Value
		err := v.As(&fields)
		out := make(map[string]jsonValue, len(fields))
		for key, field := range fields {
			out[key] = jsonValue{field}
		}
		return marshal(err, out)
	}
}

func marshal[T any](err error, v T) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(v)
}
