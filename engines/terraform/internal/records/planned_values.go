package records

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/engines/terraform/internal/remedy"
	"github.com/driftscan/driftscan/internal/attrpath"
)

const unknownValue = "(known after apply)"

// plannedDifferences compares what an apply would leave, as expected, with what was read.
func (b *builder) plannedDifferences(i instance) []drift.Difference {
	change := i.planned.Change
	live, _ := change.Before.(map[string]any)
	wanted, _ := withUnknowns(change.After, change.AfterUnknown).(map[string]any)
	if change.After == nil || live == nil {
		return nil
	}
	mask := diff.MaskOf(change.BeforeSensitive, change.AfterSensitive).With(i.Marked)
	if i.block != nil {
		mask = mask.With(i.block.Sensitive)
	}
	if mask.Member("tags").Any() { // the copy has no marks of its own
		mask = mask.With([]string{"tags_all"})
	}
	code := b.Attributes(i.Address)
	var all []drift.Difference
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		// What the cloud will choose anew is an effect of the change, and no part of it.
		if wanted[name] == unknownValue && !code.Sets(name) {
			continue
		}
		differences, _ := diff.Compare(attrpath.Key("", name), wanted[name], live[name], mask.Member(name))
		for _, d := range differences {
			d.Note = remedy.NoteCode
			if expected, _ := d.Expected.Raw(); expected == unknownValue {
				d.Note += ", with a value that is known only after an apply"
			}
			all = append(all, d)
		}
	}
	return all
}

// newDifferences returns the planned differences that say more than the drift does.
func (b *builder) newDifferences(i instance, drifted []drift.Difference) []drift.Difference {
	wanted, _ := i.planned.Change.After.(map[string]any)
	planned := b.plannedDifferences(i)
	return slices.DeleteFunc(slices.Clone(planned), func(d drift.Difference) bool {
		name := attrpath.Split(d.Path)[0].Key
		if name == "tags_all" && touches(planned, "tags"+strings.TrimPrefix(d.Path, name)) {
			return true
		}
		restoresState := touches(drifted, name) && wanted[name] != nil && diff.Key(wanted[name]) == diff.Key(i.Attributes[name])
		return restoresState || slices.ContainsFunc(drifted, func(known drift.Difference) bool {
			return known.Path == d.Path && keyOf(known.Expected) == keyOf(d.Expected) && keyOf(known.Actual) == keyOf(d.Actual)
		})
	})
}

func keyOf(v drift.Value) string {
	raw, _ := v.Raw()
	return diff.Key(raw)
}

// touches reports whether a difference is at, above or below a path.
func touches(differences []drift.Difference, path string) bool {
	steps := attrpath.Split(path)
	return slices.ContainsFunc(differences, func(d drift.Difference) bool {
		own := attrpath.Split(d.Path)
		shared := min(len(own), len(steps))
		return slices.Equal(own[:shared], steps[:shared])
	})
}

// withUnknowns returns a copy of a planned value, with unknownValue wherever marks has true.
func withUnknowns(value, marks any) any {
	switch marks := marks.(type) {
	case bool:
		if marks {
			return unknownValue
		}
	case []any:
		if list, ok := value.([]any); ok {
			list = slices.Clone(list)
			for n := range min(len(list), len(marks)) {
				list[n] = withUnknowns(list[n], marks[n])
			}
			return list
		}
	case map[string]any:
		if object, ok := value.(map[string]any); ok {
			object = maps.Clone(object)
			for key, mark := range marks {
				if member := withUnknowns(object[key], mark); member != nil {
					object[key] = member
				}
			}
			return object
		}
	}
	return value
}
