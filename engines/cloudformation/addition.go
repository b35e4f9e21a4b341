package cloudformation

import (
	"path"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awscli"
	"github.com/driftscan/driftscan/internal/claim"
)

// An addition is an element that turned up on a parent, and that a resource of
// its own could be managing.
type addition struct {
	key string
	// noun says what it is, and removal holds the arguments of the aws command that takes it off.
	noun    string
	removal []string
}

// additionOf returns the zero addition for any other difference.
func additionOf(s claim.Scope, r *record, d drift.Difference) addition {
	if d.Kind != drift.Add || !isElement(d.Path) {
		return addition{}
	}
	element, _ := d.Actual.Raw()
	id, list := r.shownID(), strings.TrimPrefix(path.Dir(d.Path), "/")
	kind, isIdentity := identities[strings.TrimPrefix(r.Type, "AWS::IAM::")]
	holder, listsHolders := identities[strings.TrimSuffix(list, "s")]
	switch {
	case r.Type == "AWS::EC2::SecurityGroup" && strings.HasPrefix(id, "sg-") && (list == "SecurityGroupIngress" || list == "SecurityGroupEgress"):
		rule := ruleOf(asMap(element), list == "SecurityGroupEgress")
		return addition{s.SecurityGroupRule(id, rule), "rule", awscli.RevokeRule(id, rule)}
	case isIdentity && list == "Policies":
		name := textOf(asMap(element)["PolicyName"])
		return addition{s.InlinePolicy(kind, id, name), "inline policy", awscli.DeleteInlinePolicy(kind, id, name)}
	case isIdentity && list == "ManagedPolicyArns":
		return attachment(s, kind, id, textOf(element))
	case r.Type == "AWS::IAM::ManagedPolicy" && listsHolders:
		return attachment(s, holder, textOf(element), id)
	}
	return addition{}
}

func attachment(s claim.Scope, kind claim.Identity, name, policyARN string) addition {
	return addition{s.AttachedPolicy(kind, name, policyARN), "attachment", awscli.DetachPolicy(kind, name, policyARN)}
}

// keyAdditions sets the keys of a record's differences, and returns their
// additions by position. An identifier that may be secret gives none.
func (c *check) keyAdditions(r *record, t *template) map[int]addition {
	additions := map[int]addition{}
	for i, d := range r.Differences {
		a := additionOf(c.scope(), r, d)
		if a.key != "" && t != nil && !t.secretAt(r.Address, strings.Split(d.Path, "/")[1:]) {
			r.Differences[i].Key, additions[i] = a.key, a
		}
	}
	return additions
}
