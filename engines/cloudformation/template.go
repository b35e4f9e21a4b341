package cloudformation

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// A template is a stack's template as a tree of maps, lists and scalars, with
// every function in its long form.
type template struct {
	parameters, resources map[string]any
	mappings              any
	// literals holds the strings that are written out among the resources.
	literals map[string]bool
	// stack is the stack that has this template, with its inputs and its parent.
	stack stack
	// parent returns the template of a nested stack's parent, or nil if it cannot be read.
	parent func() *template
	// verdicts remembers which references lead to a secret.
	verdicts map[string]bool
}

// opaque stands for a part of a template that is not understood. It may hold anything.
type opaque struct{}

// templates fetches each stack's template once, however many children ask for it.
type templates struct{ fetches sync.Map }

// put supplies the outcome for a stack whose template is not to be fetched.
func (ts *templates) put(arn string, t *template, err *drift.Error) {
	ts.fetches.Store(arn, func() (*template, *drift.Error) { return t, err })
}

// get returns a template for use on one goroutine.
func (ts *templates) get(ctx context.Context, r *region, s stack) (*template, *drift.Error) {
	fetch, _ := ts.fetches.LoadOrStore(s.arn, sync.OnceValues(func() (*template, *drift.Error) { return r.template(ctx, s) }))
	shared, err := fetch.(func() (*template, *drift.Error))()
	if err != nil {
		return nil, err
	}
	t := *shared
	t.verdicts = map[string]bool{}
	t.parent = sync.OnceValue(func() *template {
		parent, _ := ts.get(ctx, r, stack{arn: t.stack.parent}) // nil withholds
		return parent
	})
	return &t, nil
}

// template fetches the template as it is after macros, such as SAM, have run.
func (r *region) template(ctx context.Context, s stack) (*template, *drift.Error) {
	if !s.described {
		var err *drift.Error
		if s, err = r.stack(ctx, s.arn); err != nil {
			return nil, err
		}
	}
	out, err := r.api.GetTemplate(ctx, &cfn.GetTemplateInput{StackName: &s.arn, TemplateStage: types.TemplateStageProcessed})
	if err != nil {
		return nil, r.explain(ctx, err)
	}
	return newTemplate(parseTemplate(aws.ToString(out.TemplateBody)), s)
}

func newTemplate(root map[string]any, s stack) (*template, *drift.Error) {
	t := &template{
		parameters: asMap(root["Parameters"]), resources: asMap(root["Resources"]), mappings: root["Mappings"],
		literals: map[string]bool{}, stack: s,
	}
	if t.resources == nil {
		// A parser's message would quote the template.
		return nil, failf(drift.ErrRead, "it does not parse as a template")
	}
	eachScalar(t.resources, func(text string) { t.literals[text] = true })
	return t, nil
}

// parseTemplate tries JSON first, as the YAML parser refuses some of its escapes.
func parseTemplate(body string) map[string]any {
	body = strings.TrimPrefix(body, "\ufeff")
	if root, ok := jsontree.Object(body); ok {
		return root
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(body), &document) != nil || len(document.Content) != 1 {
		return nil
	}
	return asMap(treeOf(document.Content[0]))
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
