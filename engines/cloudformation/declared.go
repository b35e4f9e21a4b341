package cloudformation

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// properties is a resource's properties, or one object among them. A value
// that is not known, or is secret, is opaque.
type properties map[string]any

// text returns a scalar member, or "".
func (p properties) text(name string) string { return textOf(p[name]) }

func textOf(node any) string {
	switch node.(type) {
	case nil, opaque, []any, map[string]any:
		return ""
	}
	return scalarText(node)
}

// first returns the first of these members that is there, or "".
func (p properties) first(names ...string) string {
	for _, name := range names {
		if p[name] != nil {
			return p.text(name)
		}
	}
	return ""
}

// texts returns a list's members, or a scalar as a list of one.
func (p properties) texts(name string) (texts []string) {
	list, ok := p[name].([]any)
	if !ok {
		return []string{p.text(name)}
	}
	for _, element := range list {
		texts = append(texts, textOf(element))
	}
	return texts
}

// declared returns what the stack means a resource to be. It never looks at the
// live side, or an attachment made by hand would excuse itself.
func (c *check) declared(r *record, t *template) properties {
	var all map[string]any
	if r.row != nil {
		all, _ = jsontree.Object(aws.ToString(r.row.ExpectedProperties))
	}
	if all == nil {
		// Policies and attachments are often of types that have no drift detection.
		all = map[string]any{}
		for name, node := range asMap(t.properties(r.Address)) {
			all[name] = c.evaluate(node, t)
		}
	}
	for name := range all {
		if t.secretAt(r.Address, []string{name}) {
			all[name] = opaque{}
		}
	}
	return all
}

// evaluate resolves the functions that name a parent: Ref, Fn::Sub, Fn::Join, and
// Fn::GetAtt for an attribute that is the physical id. Anything else is opaque.
func (c *check) evaluate(node any, t *template) any {
	switch node := node.(type) {
	case []any:
		list := make([]any, len(node))
		for i, element := range node {
			list[i] = c.evaluate(element, t)
		}
		return list
	case map[string]any:
		if text := c.call(node, t); text != "" && len(node) == 1 {
			return text
		}
		return opaque{}
	}
	return node
}

// call returns "" for a function whose result is not known.
func (c *check) call(function properties, t *template) string {
	known := true
	need := func(text string) string {
		known = known && text != ""
		return text
	}
	var result string
	switch join, _ := function["Fn::Join"].([]any); {
	case function["Ref"] != nil:
		result = c.lookUp(function.text("Ref"), t)
	case function["Fn::GetAtt"] != nil:
		result = c.lookUp(strings.Join(function.texts("Fn::GetAtt"), "."), t)
	case function["Fn::Sub"] != nil:
		result = substitution.ReplaceAllStringFunc(function.text("Fn::Sub"), func(name string) string {
			return need(c.lookUp(substitution.FindStringSubmatch(name)[1], t))
		})
	case len(join) == 2:
		parts := properties{"": c.evaluate(join[1], t)}.texts("")
		for _, part := range parts {
			need(part)
		}
		result = strings.Join(parts, textOf(join[0]))
	}
	if !known {
		return ""
	}
	return result
}

// idAttributes are the attributes whose value is the physical id.
var idAttributes = map[string]string{
	"AWS::EC2::SecurityGroup": "GroupId", "AWS::EC2::RouteTable": "RouteTableId",
	"AWS::SNS::Topic": "TopicArn", "AWS::SQS::Queue": "QueueUrl",
}

// lookUp takes a parameter's name, a logical id, or Resource.Attribute.
func (c *check) lookUp(reference string, t *template) string {
	name, attribute, _ := strings.Cut(reference, ".")
	if r := c.records[name]; r != nil {
		if attribute != "" && attribute != idAttributes[r.Type] {
			return ""
		}
		return r.shownID()
	}
	switch reference {
	case "AWS::AccountId":
		return c.account
	case "AWS::Region":
		return c.region
	case "AWS::Partition":
		return c.partition
	case "AWS::StackName":
		return c.name
	}
	return t.stack.inputs[reference]
}

// shownID returns the physical id, or "" if it is withheld.
func (r *record) shownID() string {
	if r.ID == drift.Withheld {
		return ""
	}
	return r.ID
}
