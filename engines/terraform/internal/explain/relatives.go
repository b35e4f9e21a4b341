package explain

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/internal/lists"
)

// This file is the general rule, for the attributes and providers that the
// tables do not know. Something that appears in an attribute which the code
// leaves unset is explained by a relative: a resource that names the parent, is
// of a type named after the attribute, and holds all of what appeared.

// relatives finds objects by what they hold. Only attributes that have not
// changed count, so that two changes never excuse each other.
type relatives struct {
	// byLeaf holds the objects under each of their strings and numbers.
	byLeaf map[string][]*object
	stable map[*object]attrs
}

func (e *estate) family() *relatives {
	if e.relatives != nil {
		return e.relatives
	}
	e.relatives = &relatives{byLeaf: map[string][]*object{}, stable: map[*object]attrs{}}
	for _, o := range e.objects {
		stable := without(o.now, "tags", "tags_all", "labels")
		for name := range o.changed {
			delete(stable, name)
		}
		e.relatives.stable[o] = stable
		for _, leaf := range lists.Distinct(leaves(stable)) {
			e.relatives.byLeaf[leaf] = append(e.relatives.byLeaf[leaf], o)
		}
	}
	return e.relatives
}

// explainByRelative suppresses the difference if a relative accounts for it.
func (j *judgement) explainByRelative(attribute string, d drift.Difference) bool {
	before, value := sides(d)
	if !diff.IsEmpty(before) || d.Path != attribute || !j.leavesUnset(attribute) {
		return false
	}
	wanted := leaves(value)
	if len(wanted) == 0 {
		return false
	}
	family := j.estate.family()
	// A relative holds a name of the parent and every leaf, so the shortest list will do.
	var candidates [][]*object
	size := 0
	for _, name := range texts(j.After, parentNames) {
		candidates, size = append(candidates, family.byLeaf[name]), size+len(family.byLeaf[name])
	}
	for _, leaf := range wanted {
		if holders := family.byLeaf[leaf]; len(holders) < size {
			candidates, size = [][]*object{holders}, len(holders)
		}
	}
	for _, o := range slices.Concat(candidates...) {
		own := family.stable[o]
		if o != j.object && j.isNamedBy(o, own) && isAbout(o, own, j.Type, attribute, value) && holdsAll(own, value) {
			j.suppressCopy(d, o)
			return true
		}
	}
	return false
}

// isNamedBy reports whether an argument of another object names this one.
func (j *judgement) isNamedBy(o *object, own attrs) bool {
	provider, kind, _ := strings.Cut(j.Type, "_")
	if !strings.HasPrefix(o.Type, provider+"_") {
		return false
	}
	nearby := livesBeside(j.object, o) && !slices.ContainsFunc(words(placeNames), func(place string) bool {
		a, b := text(j.After[place]), text(own[place])
		return a != "" && b != "" && a != b
	})
	names := texts(j.After, parentNames)
	for field := range own {
		for _, name := range texts(own, field) {
			if !slices.Contains(names, name) || slices.Contains(words(parentNames), field) {
				continue
			}
			if worldwide.MatchString(name) || strings.Count(name, "/") > 2 || nearby && sharesWord(field, kind) {
				return true
			}
		}
	}
	return false
}

// isAbout reports whether an object's type suggests that it fills the attribute,
// or the value is the object itself.
func isAbout(o *object, own attrs, parentType, attribute string, value any) bool {
	if s := text(value); s != "" && slices.Contains(texts(own, "id arn self_link"), s) {
		return true
	}
	parentWords := strings.Split(parentType, "_")
	ownWords := strings.Split(o.Type, "_")
	if len(ownWords) > 2 && ownWords[0] == "aws" {
		ownWords = ownWords[2:] // the name of a service says nothing: a Lambda permission is no lambda_config
	}
	ownWords = slices.DeleteFunc(ownWords, func(w string) bool { return slices.Contains(parentWords, w) })
	return sharesWord(attribute, strings.Join(ownWords, "_"))
}

func sharesWord(a, b string) bool {
	stem := func(word string) string { return strings.TrimRight(word, "iesy") }
	for x := range strings.SplitSeq(a, "_") {
		for y := range strings.SplitSeq(b, "_") {
			if stem(x) == stem(y) && !vagueWords[x] && y != "" {
				return true
			}
		}
	}
	return false
}

// holdsAll reports whether an object has every part of a value, and has it
// under the same name if it has that name at all.
func holdsAll(own attrs, value any) bool {
	all := leaves(own)
	block, ok := value.(attrs)
	if !ok {
		return isAmong(leaves(value), all)
	}
	for field, member := range block {
		namesake, has := own[field]
		switch {
		case has && diff.Key(namesake) == diff.Key(member), !has && isZero(member):
		case has || !isAmong(leaves(member), all):
			return false
		}
	}
	return true
}
