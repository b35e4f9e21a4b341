package explain

import (
	"reflect"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/attrpath"
	"github.com/driftscan/driftscan/internal/claim"
)

func isTagPath(path string) bool {
	name := attrpath.Split(path)[0].Key
	return name == "tags" || name == "tags_all"
}

func tagKey(s claim.Scope, id, key string) string { return s.Key(id, "tag", key) }

// judgeTag judges a difference in tags or in tags_all, which is tags together
// with the provider's default tags.
func (j *judgement) judgeTag(attribute string, d drift.Difference) {
	steps := attrpath.Split(d.Path)
	if len(steps) != 2 || steps[1].IsIndex {
		j.report(d)
		return
	}
	key := steps[1].Key
	tag := func(side attrs, name string) any {
		tags, _ := side[name].(attrs)
		return tags[key]
	}
	changed := func(name string) bool { return !reflect.DeepEqual(tag(j.Before, name), tag(j.After, name)) }
	// The copy in tags_all of a sensitive tag has no mark of its own.
	if j.Mask.Member("tags").Member(key).Any() {
		d = hidden(d)
	}
	switch {
	case attribute == "tags_all" && changed("tags"):
		j.suppress(d, "the same change is under tags")
	case attribute == "tags" && tag(j.After, "tags_all") != nil && !changed("tags_all"):
		j.suppress(d, "the tag is unchanged in tags_all")
	default:
		j.judgeOwnTag(key, tag(j.After, attribute), d)
	}
}

func (j *judgement) judgeOwnTag(key string, value any, d drift.Difference) {
	for _, r := range tagOwners {
		for _, l := range j.estate.siblings(j.object, r) {
			holds := l.is && l.now["key"] == any(key) && value != nil && text(l.now["value"]) == text(value)
			lost := l.was && !l.is && l.Before["key"] == any(key) && value == nil
			if holds || lost {
				j.suppressCopy(d, l.object)
				return
			}
		}
	}
	if id := text(j.After["id"]); d.Kind == drift.Add && strings.HasPrefix(j.Type, "aws_") && worldwide.MatchString(id) {
		d.Key = tagKey(j.scope, id, key)
	}
	j.report(d)
}

// suppressCopy suppresses a difference that copies a part of its owner.
func (j *judgement) suppressCopy(d drift.Difference, owner *object) {
	if owner.holdsSecret() {
		d = hidden(d)
	}
	j.suppress(d, managedBy(owner))
}

// hidden returns a difference with both of its values marked sensitive.
func hidden(d drift.Difference) drift.Difference {
	before, after := sides(d)
	if !d.Expected.IsZero() {
		d.Expected = wholeMask.Value(before)
	}
	if !d.Actual.IsZero() {
		d.Actual = wholeMask.Value(after)
	}
	return d
}
