package drift

import "slices"

// A Remedy says what to do about a finding. Nothing in it is ever run.
type Remedy struct {
	// Revert makes the cloud match the code again. Its steps are taken in order.
	Revert []Step `json:"revert,omitempty"`
	// Accept makes the code and the state match the cloud.
	Accept []Step `json:"accept,omitempty"`
}

// A Step is one thing to do.
type Step struct {
	// Text is a sentence that makes sense without the command.
	Text string `json:"text"`
	// Command is one line, quoted for a POSIX shell. It holds identifiers only,
	// never a value that disclosure could withhold. Scrubbing removes a command
	// that it would have had to alter.
	Command string `json:"command,omitempty"`
	// For holds the Number of each difference that the step acts on. The Scanner
	// removes the step once all of them are suppressed. Without any, the step
	// acts on the whole resource.
	For []int `json:"for,omitempty"`
	// Caution is set by the Scanner on a step that also acts on a difference that
	// a claim or an ignore rule has suppressed.
	Caution string `json:"caution,omitempty"`
}

// IsZero reports whether the remedy has no steps.
func (r Remedy) IsZero() bool { return len(r.Revert)+len(r.Accept) == 0 }

// without returns the remedy for a resource that is left with the differences
// in kept, after those in gone were suppressed.
func (r Remedy) without(gone, kept []Difference) Remedy {
	narrowed := func(steps []Step, caution string) []Step {
		var left []Step
		for _, step := range steps {
			if slices.ContainsFunc(gone, step.actsOn) {
				step.Caution = caution
			}
			if slices.ContainsFunc(kept, step.actsOn) {
				left = append(left, step)
			}
		}
		return left
	}
	return Remedy{
		Revert: narrowed(r.Revert, "This also reverts a suppressed difference, which is ignored or managed elsewhere."),
		Accept: narrowed(r.Accept, "This also accepts a suppressed difference, which is ignored or managed elsewhere."),
	}
}

func (s Step) actsOn(d Difference) bool { return len(s.For) == 0 || slices.Contains(s.For, d.Number) }
