package explain

import (
	"slices"
	"strings"
)

const whyMoves = "it changes by itself"

// whyMoved says why a change to a top-level attribute is no drift, whatever its
// parts are, or returns "".
func (j *judgement) whyMoved(name string) string {
	if !j.changed[name] {
		return ""
	}
	qualified := j.Type + "." + name
	if why := j.whyScaled(name); why != "" {
		return why
	}
	leader := slices.IndexFunc(leaders[qualified], j.hasReallyChanged)
	switch {
	case j.Code.Sets(name):
		return ""
	case selfMoving[qualified], movingName.MatchString(name) && !meaningful[qualified]:
		return whyMoves
	case statusName.MatchString(name) && settles(text(j.Before[name]), text(j.After[name])):
		return "the cloud's own work on it has begun or ended"
	case leader >= 0:
		return "it follows from " + leaders[qualified][leader]
	case j.Before[name] == nil && slices.Contains(j.NewAttributes, name):
		return "the state was written by a provider that did not have this attribute"
	}
	return ""
}

func (j *judgement) hasReallyChanged(name string) bool {
	return meaning(j.Type, name, j.Before[name]) != meaning(j.Type, name, j.After[name])
}

func settles(before, after string) bool {
	spell := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	before, after = spell(strings.ToLower(before)), spell(strings.ToLower(after))
	return (startingStates[before] || routineStates[before] || readyStates[before]) && routineStates[after] ||
		(startingStates[before] || routineStates[before]) && readyStates[after]
}

// whyScaled explains a number that stays within the bounds of what scales it.
func (j *judgement) whyScaled(name string) string {
	value := integer(j.After[name])
	for _, s := range scalings {
		if s.parent != j.Type || s.attribute != name {
			continue
		}
		within := func(a attrs) bool { return integer(a[s.least]) <= value && value <= integer(a[s.most]) }
		switch {
		case s.dimension != "":
			for _, l := range j.estate.find(scalingTarget, "resource_id", s.resourceID(j.After)) {
				if l.is && l.now["scalable_dimension"] == any(s.dimension) && livesBeside(j.object, l.object) && within(l.now) {
					return "scaled by " + l.Address
				}
			}
		case s.least == name: // it can only grow
			if value > integer(j.Before[name]) && within(j.After) {
				return "it grows by itself up to " + s.most
			}
		case within(j.After):
			if j.leavesUnset(name) {
				return "the code leaves it to scaling"
			}
			for _, r := range s.scalers {
				for _, l := range j.estate.siblings(j.object, r) {
					if l.is {
						return "scaled by " + l.Address
					}
				}
			}
		}
	}
	return ""
}

// isControllerRule reports whether an element is a security group rule that a
// controller has marked. Anyone can write the mark, so a rule that admits
// addresses, or a group of another account, never counts.
func isControllerRule(typ string, value any) bool {
	rule, _ := value.(attrs)
	if !strings.HasSuffix(typ, "_security_group") || !controllerMark.MatchString(text(rule["description"])) {
		return false
	}
	groups := texts(rule, "security_groups")
	return rule["self"] == true || len(groups) == 1 && strings.HasPrefix(groups[0], "sg-")
}
