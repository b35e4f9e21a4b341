package terraform

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// This file gathers a root's secrets as they come into view, so that their
// copies can be scrubbed from ids, keys, values and errors.

func (s *session) learnEnv(env tfcli.Env) {
	named := map[string]any{}
	for name, value := range env {
		if name != "PWD" && name != "OLDPWD" {
			named[name] = value
		}
	}
	s.secrets.Collect(drift.ValueOf(named))
}

func (s *session) learnVariables() {
	plain, sensitive := s.module.Variables(s.inputs)
	for _, values := range sensitive {
		s.secrets.Add(config.Strings(cty.TupleVal(values))...)
	}
	for name, values := range plain {
		for _, value := range values {
			s.learnByName(name, value)
		}
	}
}

// learnByName learns the parts of a value whose names say that they are secret.
func (s *session) learnByName(name string, value cty.Value) {
	if data, err := (ctyjson.SimpleJSONValue{Value: value}).MarshalJSON(); err == nil {
		s.secrets.Collect(drift.ValueOf(map[string]any{name: json.RawMessage(data)}))
	}
}

// backendLocation matches the backend settings that only say where the state is.
var backendLocation = regexp.MustCompile(`^(?:bucket|key|region|path|prefix|profile|acl|workspace_\w+|\w+_(?:name|table|arn|id)|namespace|assume_role|endpoints?)$`)

func (s *session) learnBackend(settings map[string]cty.Value) {
	for name, value := range settings {
		if backendLocation.MatchString(name) {
			s.learnByName(name, value)
		} else {
			s.secrets.Add(config.Strings(value)...)
		}
	}
}

func (s *session) learnState(state *tfout.State, declared *config.Declarations) {
	s.secrets.Collect(drift.Sensitive(state.SensitiveOutputs))
	for _, object := range state.Objects {
		s.learnObject(object.Attributes, declared.Blocks[addr.Block(object.Address)], func(name string) bool {
			return slices.Contains(object.Marked, name)
		})
		s.secrets.Collect(drift.Sensitive(object.Sensitive))
		for _, name := range []string{"id", "arn"} {
			if id, ok := object.Attributes[name].(string); ok && object.Managed {
				s.secrets.Publish(id)
			}
		}
	}
}

// learnObject learns the attributes with secret names, and those that only the
// code marks sensitive. Where Terraform has a mark, that one is more exact.
func (s *session) learnObject(attributes any, block *config.Declared, isMarked func(name string) bool) {
	var mask diff.Mask
	if block != nil {
		mask = mask.With(slices.DeleteFunc(slices.Clone(block.Sensitive), isMarked))
	}
	s.secrets.Collect(mask.Value(attributes))
}

func (s *session) learnPlan(plan *tfout.Plan, declared *config.Declarations) {
	s.learnPlannedValues(plan, declared)
	for _, resource := range plan.Resources() {
		var mask any
		_ = json.Unmarshal(resource.SensitiveValues, &mask) // it has been decoded once already
		s.secrets.Collect(drift.Sensitive(diff.Marked(resource.AttributeValues, mask)))
	}
	for _, entry := range plan.Drift {
		change := entry.Change
		marks := diff.MaskOf(change.AfterSensitive)
		s.learnObject(change.After, declared.Blocks[addr.Block(entry.Address)], func(name string) bool { return marks.Member(name).Any() })
		s.secrets.Collect(drift.Sensitive(diff.Marked(change.Before, change.BeforeSensitive)))
		s.secrets.Collect(drift.Sensitive(diff.Marked(change.After, change.AfterSensitive)))
	}
}
