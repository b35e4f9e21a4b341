package tfout

import (
	"errors"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/driftscan/driftscan/internal/jsontree"
)

// Plan is the part of show -json that a scan uses. tfjson.Plan would round the
// numbers of the prior state, and fails on those beyond a float64.
type Plan struct {
	FormatVersion string                                      `json:"format_version"`
	Drift         []*tfjson.ResourceChange                    `json:"resource_drift"`
	Changes       []*tfjson.ResourceChange                    `json:"resource_changes"`
	Outputs       map[string]struct{ Actions tfjson.Actions } `json:"output_changes"`
	// Refreshed is the state after the refresh. It also holds what was not read.
	Refreshed struct {
		Values struct {
			Root tfjson.StateModule `json:"root_module"`
		}
	} `json:"prior_state"`
}

// ParsePlan decodes the output of show -json.
func ParsePlan(data []byte) (*Plan, error) {
	var plan Plan
	if jsontree.Unmarshal(data, &plan) != nil || len(plan.FormatVersion) < 2 || plan.FormatVersion[:2] != "1." {
		return nil, errors.New("the plan is not in a known format")
	}
	return &plan, nil
}

// Resources returns the resources and data sources of the refreshed state.
func (p *Plan) Resources() []*tfjson.StateResource { return resourcesOf(&p.Refreshed.Values.Root) }

func resourcesOf(module *tfjson.StateModule) []*tfjson.StateResource {
	all := module.Resources
	for _, child := range module.ChildModules {
		all = append(all, resourcesOf(child)...)
	}
	return all
}
