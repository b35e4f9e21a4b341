package cfntest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

func decode[T any](text string) (v T) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	if err := d.Decode(&v); err != nil || !json.Valid([]byte(text)) {
		panic(fmt.Sprintf("cfntest: %q is not JSON of the right type (a string needs its quotes)", text))
	}
	return v
}

func encode(v any) string {
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// wireText is how a difference carries a value: a string bare, the rest as JSON.
func wireText(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return encode(v)
}

// edit sets or removes what a JSON Pointer names.
func edit(doc object, path string, value any, remove bool) {
	var walk func(node any, keys []string) any
	walk = func(node any, keys []string) any {
		if len(keys) == 0 {
			return value
		}
		key, last := strings.NewReplacer("~1", "/", "~0", "~").Replace(keys[0]), len(keys) == 1
		switch node := node.(type) {
		case object:
			if _, found := node[key]; remove && last && found {
				delete(node, key)
				return node
			} else if found || (last && !remove) {
				node[key] = walk(node[key], keys[1:])
				return node
			}
		case []any:
			if key == "-" && last && !remove {
				return append(node, value)
			}
			if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(node) {
				if remove && last {
					return slices.Delete(node, i, i+1)
				}
				node[i] = walk(node[i], keys[1:])
				return node
			}
		}
		panic(fmt.Sprintf("cfntest: the resource has no %q on the path %s", key, path))
	}
	walk(doc, strings.Split(strings.TrimPrefix(path, "/"), "/"))
}

// declared leaves out the live properties that the template does not set.
func declared(actual, expected object) object {
	kept := maps.Clone(actual)
	maps.DeleteFunc(kept, func(key string, _ any) bool {
		_, ok := expected[key]
		return !ok
	})
	return kept
}

func compare(path string, expected, actual any) []Difference {
	if reflect.DeepEqual(expected, actual) {
		return nil
	}
	switch want := expected.(type) {
	case object:
		if got, ok := actual.(object); ok {
			return compareObjects(path, want, got)
		}
	case []any:
		if got, ok := actual.([]any); ok {
			return compareLists(path, want, got)
		}
	}
	kind := "NOT_EQUAL"
	if expected == nil {
		kind = "ADD"
	} else if actual == nil {
		kind = "REMOVE"
	}
	return []Difference{{Path: path, Type: kind, Expected: wireText(expected), Actual: wireText(actual)}}
}

func compareObjects(path string, expected, actual object) (diffs []Difference) {
	both := object{}
	maps.Copy(both, expected)
	maps.Copy(both, actual)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		diffs = append(diffs, compare(path+"/"+key, expected[key], actual[key])...)
	}
	return diffs
}

// compareLists ignores order. It pairs equal elements, then tags by their key
// and the rest in turn. As on AWS, an index points into the expected list.
func compareLists(path string, expected, actual []any) (diffs []Difference) {
	rest := slices.Clone(actual)
	partners := map[int]any{}
	sameKey := func(a, b any) bool { return tagKey(a) == tagKey(b) }
	for _, match := range []func(a, b any) bool{reflect.DeepEqual, sameKey} {
		for i, want := range expected {
			if _, paired := partners[i]; paired {
				continue
			}
			if j := slices.IndexFunc(rest, func(got any) bool { return match(want, got) }); j >= 0 {
				partners[i] = rest[j]
				rest = slices.Delete(rest, j, j+1)
			}
		}
	}
	for i, want := range expected {
		diffs = append(diffs, compare(path+"/"+strconv.Itoa(i), want, partners[i])...)
	}
	for i, got := range rest {
		diffs = append(diffs, compare(path+"/"+strconv.Itoa(len(expected)+i), nil, got)...)
	}
	return diffs
}

func tagKey(element any) string {
	tag, _ := element.(object)
	key, _ := tag["Key"].(string)
	return key
}
