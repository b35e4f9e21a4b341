package cloudformation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/drift"
)

// A template is a stack's template as a tree of maps, lists and strings, with
// every function in its long form.
type template struct {
	parameters, resources map[string]any
	mappings              any
	// literals holds the strings that are written out among the resources.
	literals map[string]bool
	// secretInput reports whether the value given for a parameter is secret.
	secretInput func(name string) bool
	// verdicts remembers which references lead to a secret.
	verdicts map[string]bool
}

// opaque stands for a part of a template that is not understood. It may hold anything.
type opaque struct{}

// template fetches the template as it is after macros, such as SAM, have run.
func (r *region) template(ctx context.Context, arn string) (*template, *drift.Error) {
	s, failure := r.stack(ctx, arn)
	if failure != nil {
		return nil, failure
	}
	out, err := r.api.GetTemplate(ctx, &cfn.GetTemplateInput{StackName: &arn, TemplateStage: types.TemplateStageProcessed})
	if err != nil {
		return nil, r.explain(ctx, err)
	}
	t := parseTemplate(aws.ToString(out.TemplateBody))
	if t == nil {
		// A parser's message would quote the template.
		return nil, failf(drift.ErrRead, "it does not parse as a template")
	}
	// A parent can hand a secret to a parameter that is not itself NoEcho.
	parent := sync.OnceValue(func() *template {
		parent, _ := r.template(ctx, s.parent) // nil withholds
		return parent
	})
	t.secretInput = func(name string) bool {
		return slices.Contains(s.secretInputs, name) || s.parent != "" && (parent() == nil || parent().passesSecret(name))
	}
	return t, nil
}

func parseTemplate(body string) *template {
	var document yaml.Node
	if yaml.Unmarshal([]byte(body), &document) != nil || len(document.Content) != 1 {
		return nil
	}
	root := asMap(treeOf(document.Content[0]))
	t := &template{
		parameters: asMap(root["Parameters"]), resources: asMap(root["Resources"]), mappings: root["Mappings"],
		literals: map[string]bool{}, verdicts: map[string]bool{},
	}
	if t.resources == nil {
		return nil
	}
	eachScalar(t.resources, func(text string) { t.literals[text] = true })
	return t
}

func treeOf(n *yaml.Node) any {
	var node any = opaque{}
	switch n.Kind {
	case yaml.ScalarNode:
		node = n.Value
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, element := range n.Content {
			list[i] = treeOf(element)
		}
		node = list
	case yaml.MappingNode:
		members := map[string]any{}
		for i := 0; i+1 < len(n.Content); i += 2 {
			key := n.Content[i].Value
			if key == "<<" {
				return opaque{}
			}
			if _, twice := members[key]; twice {
				members[key] = opaque{}
			} else {
				members[key] = treeOf(n.Content[i+1])
			}
		}
		node = members
	}
	switch function, short := strings.CutPrefix(n.Tag, "!"); {
	case !short || strings.HasPrefix(function, "!"):
		return node
	case function == "Ref":
		return map[string]any{"Ref": node}
	default:
		return map[string]any{"Fn::" + function: node}
	}
}

func asMap(node any) map[string]any {
	m, _ := node.(map[string]any)
	return m
}

func scalarText(node any) string { return fmt.Sprint(node) }

func eachScalar(node any, visit func(string)) {
	switch node := node.(type) {
	case nil, opaque:
	case map[string]any:
		for _, member := range node {
			eachScalar(member, visit)
		}
	case []any:
		for _, element := range node {
			eachScalar(element, visit)
		}
	default:
		visit(scalarText(node))
	}
}
