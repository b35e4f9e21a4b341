package drift

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"strings"

	"github.com/driftscan/driftscan/internal/jsontree"
)

// Withheld is the text that stands in for anything that may not be shown.
const Withheld = "(withheld)"

// A Value is one side of a difference: a JSON value, or, as the zero Value,
// nothing at all. Absent differs from null.
//
// A Value is safe by construction. It prints, marshals and logs as [Withheld]
// until the Scanner has disclosed it, and after that it shows only the parts
// that disclosure allowed. Only [Value.Raw] gives the rest.
type Value struct {
	// A closure, because reflection (fmt on an unexported field, a debug
	// dumper) can follow a pointer but cannot look inside a function.
	open func() content
}

type content struct {
	raw      any // a JSON tree, in which nodes may be sensitive
	hasRaw   bool
	shown    any // a JSON tree without the withheld parts
	isShown  bool
	withheld []string // the paths left out of shown
}

// sensitive marks a node of a raw tree as never to be shown.
type sensitive struct{ node any }

func (c content) value() Value { return Value{open: func() content { return c }} }

func (v Value) content() content {
	if v.open == nil {
		return content{}
	}
	return v.open()
}

// ValueOf returns a Value that holds a copy of v, which may be anything that
// encoding/json can marshal. Numbers stay exact. Inside slices and maps,
// parts may be marked with [Sensitive].
func ValueOf(v any) Value { return content{raw: toTree(v), hasRaw: true}.value() }

// Sensitive is like [ValueOf], for a value that no option may ever show.
func Sensitive(v any) Value { return content{raw: sensitive{toTree(v)}, hasRaw: true}.value() }

func toTree(v any) any {
	switch v := v.(type) {
	case nil, bool, string, json.Number:
		return v
	case Value:
		if c := v.content(); c.hasRaw || v.IsZero() {
			return c.raw
		}
		return sensitive{}
	case []any, map[string]any:
		return mapChildren(v, toTree)
	}
	if node, ok := asContainer(v); ok {
		return toTree(node)
	}
	var tree any
	data, err := json.Marshal(v)
	if err != nil || jsontree.Unmarshal(data, &tree) != nil {
		return sensitive{fmt.Sprint(v)}
	}
	return tree
}

// asContainer returns a slice or map of another type, such as []Value, as a
// []any or a map[string]any. Marshalling it would lose the marks inside.
func asContainer(v any) (any, bool) {
	rv := reflect.ValueOf(v)
	switch kind := rv.Kind(); {
	case kind != reflect.Slice && kind != reflect.Map, rv.IsNil(), rv.NumMethod() > 0:
	case kind == reflect.Slice && rv.Type().Elem().Kind() != reflect.Uint8:
		list := make([]any, rv.Len())
		for i := range list {
			list[i] = rv.Index(i).Interface()
		}
		return list, true
	case kind == reflect.Map && rv.Type().Key().Kind() == reflect.String:
		object := make(map[string]any, rv.Len())
		for key, member := range rv.Seq2() {
			object[key.String()] = member.Interface()
		}
		return object, true
	}
	return nil, false
}

// mapChildren copies a list or an object, passing each child through f. It
// returns any other node as it is.
func mapChildren(node any, f func(any) any) any {
	switch node := node.(type) {
	case []any:
		list := make([]any, len(node))
		for i, child := range node {
			list[i] = f(child)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(node))
		for key, child := range node {
			object[key] = f(child)
		}
		return object
	}
	return node
}

func unmarked(node any) any {
	if s, ok := node.(sensitive); ok {
		return unmarked(s.node)
	}
	return mapChildren(node, unmarked)
}

// IsZero reports whether the value is absent.
func (v Value) IsZero() bool { return v.open == nil }

// Raw returns a copy of the whole value, secrets included, made of nil, bool,
// string, json.Number, []any and map[string]any.
//
// ok is false for an absent value, and for one that was decoded from a report
// with parts withheld: those parts are gone.
func (v Value) Raw() (raw any, ok bool) {
	c := v.content()
	return unmarked(c.raw), c.hasRaw
}

// Shown returns a copy of the parts that disclosure allowed, in the types of
// [Value.Raw]. ok is false if the value is absent or withheld as a whole.
func (v Value) Shown() (shown any, ok bool) {
	c := v.content()
	return unmarked(c.shown), c.isShown
}

// Equal reports whether two values look the same to a reader of the report.
// It does not compare what is withheld.
func (v Value) Equal(other Value) bool {
	a, b := v.content(), other.content()
	return v.IsZero() == other.IsZero() && a.isShown == b.isShown && reflect.DeepEqual(a.shown, b.shown)
}

// String returns the parts that may be shown as JSON, or [Withheld], or
// "(absent)".
func (v Value) String() string {
	c := v.content()
	if v.IsZero() {
		return "(absent)"
	}
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	if !c.isShown || enc.Encode(c.shown) != nil {
		return Withheld
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Format prints the same as String for every verb.
func (v Value) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, v.String()) }

// LogValue logs the same as String.
func (v Value) LogValue() slog.Value { return slog.StringValue(v.String()) }

// MarshalJSON writes the parts that may be shown, or the string [Withheld].
func (v Value) MarshalJSON() ([]byte, error) {
	c := v.content()
	if !c.isShown && !v.IsZero() {
		return json.Marshal(Withheld)
	}
	return json.Marshal(c.shown)
}
