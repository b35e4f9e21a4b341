// Package jsontree decodes JSON into nil, bool, string, json.Number, []any and
// map[string]any, so that numbers stay exact.
package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// Unmarshal is json.Unmarshal with numbers kept as json.Number.
func Unmarshal[T any](data []byte, into *T) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(into); err != nil {
		return err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return errors.New("text follows the JSON value")
	}
	return nil
}

// Object decodes text that holds one JSON object, such as a policy kept in a
// string attribute.
func Object(text string) (map[string]any, bool) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil, false
	}
	var object map[string]any
	if Unmarshal([]byte(text), &object) != nil {
		return nil, false
	}
	return object, true
}
