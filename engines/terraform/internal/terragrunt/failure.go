package terragrunt

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

var (
	noOutputs  = regexp.MustCompile(`([^/\s]+)/terragrunt\.hcl is a dependency of .* but detected no outputs`)
	diagnostic = regexp.MustCompile(`([^/\s]+\.hcl):(\d+),[\d,-]+: ([A-Z][A-Za-z -]+);`)
	knownWords = regexp.MustCompile(`(?i)flag provided but not defined|not a valid flag|downloading source url|dependency cycle|` +
		`did not find any \w+ files|could not find a \S+ in any of the parent folders|does not exist|error running hook|must define a backend block`)
)

// failure says why Terragrunt ended before the plan. Its log can quote values
// that are not yet known to be secret, so only fixed words and places are kept.
func failure(log string, succeeded bool, scrub func(string) string) *drift.Error {
	if succeeded {
		return drift.Errorf(drift.ErrUnsupported, "Terragrunt skipped this unit").
			WithHint("It has an exclude block that applies to plan. Exclude it from the scan too.")
	}
	if match := noOutputs.FindStringSubmatch(log); match != nil {
		return drift.Errorf(drift.ErrNoState, "the dependency %s has no outputs", match[1]).
			WithHint("A scan does not use mock outputs. Apply the dependency, or if its outputs are not needed, set skip_outputs.")
	}
	summary := "the unit could not be prepared"
	if match := diagnostic.FindStringSubmatch(log); match != nil {
		summary = fmt.Sprintf("%s (%s:%s)", match[3], match[1], match[2])
	} else if words := knownWords.FindString(log); words != "" {
		summary += ": " + strings.ToLower(words)
	}
	err := tfout.Failure("terragrunt", []tfout.Diagnostic{{Severity: "error", Summary: summary, Detail: log}}, scrub)
	if err.Kind == drift.ErrConfiguration {
		err.Hint = "Run terragrunt plan in the unit to see the whole error. A scan needs Terragrunt 1.0, and uses no mock outputs and by default no hooks."
	}
	return err
}
