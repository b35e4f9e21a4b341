package drift

import (
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/driftscan/driftscan/internal/accents"
)

// pinAccepts reports whether the live side of d is the pinned value. It goes by
// default disclosure alone: otherwise a report would confirm a guess at a secret.
func pinAccepts(pin Value, d Difference) (accepted, isShown bool) {
	want, _ := pin.Raw()
	if d.Actual.IsZero() {
		return want == nil, true
	}
	live := disclosed([]Difference{d}, false)[0].Actual.content()
	if !live.isShown || len(live.withheld) > 0 {
		return false, false
	}
	// The value of a tag in the form {Key, Value} is pinned like that of any other.
	tag, _ := live.shown.(map[string]any)
	if _, isWhole := want.(map[string]any); !isWhole && want != nil && tag != nil && tagElement.MatchString(d.Path) {
		return sameValue(want, tag["Value"]) || sameValue(want, tag["value"]), true
	}
	return sameValue(want, live.shown), true
}

// sameValue compares scalars as text, since neither YAML nor CloudFormation
// tells 30 from "30" reliably.
func sameValue(want, live any) bool {
	switch live := live.(type) {
	case nil:
		return want == nil
	case []any:
		list, ok := want.([]any)
		return ok && slices.EqualFunc(list, live, sameValue)
	case map[string]any:
		object, ok := want.(map[string]any)
		if text, isText := want.(string); isText {
			object, ok = parsePolicy(text)
		}
		return ok && len(object) == len(live) && maps.EqualFunc(composedKeys(object), composedKeys(live), sameValue)
	}
	switch want.(type) {
	case nil, []any, map[string]any:
		return false
	}
	return accents.Same(fmt.Sprint(want), fmt.Sprint(live))
}

func composedKeys(object map[string]any) map[string]any {
	composed := make(map[string]any, len(object))
	for key, member := range object {
		composed[norm.NFC.String(key)] = member
	}
	return composed
}
