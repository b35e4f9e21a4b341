package drift

import (
	"cmp"
	"strings"
)

// The bits of an exit code. Zero means no drift and no failure; 3 means both.
const (
	ExitFailed  = 1 // the detector failed somewhere
	ExitDrifted = 2 // drift was found
)

// FailOnNone is the [ExitOptions.FailOn] under which no drift sets [ExitDrifted].
const FailOnNone Severity = "none"

// ParseFailOn reads low, medium, high or none, in any case.
func ParseFailOn(text string) (Severity, error) {
	s := Severity(strings.ToLower(strings.TrimSpace(text)))
	if s.Rank() == 0 && s != FailOnNone {
		return "", Errorf(ErrConfiguration, "%q is not one of low, medium, high and none", text)
	}
	return s, nil
}

// ExitOptions adjusts [Report.ExitCode].
type ExitOptions struct {
	// Strict makes a resource that is NotChecked because of a limit, such as
	// an unsupported type, count as a failure.
	Strict bool
	// FailOn is the least severity that sets ExitDrifted, or FailOnNone. The
	// default is Low. A planned change that no drifted record stands for, such as
	// a resource to create, counts as Medium. Failures count whatever this says.
	FailOn Severity
}

func (o *ExitOptions) failsOn(s Severity) bool {
	return o.FailOn != FailOnNone && cmp.Or(s.Rank(), Medium.Rank()) >= o.FailOn.Rank()
}

// ExitCode returns the code that a program should exit with after this scan.
// A nil report counts as a failure, and nil options are the defaults.
func (r *Report) ExitCode(opts *ExitOptions) int {
	if r == nil {
		return ExitFailed
	}
	if opts == nil {
		opts = &ExitOptions{}
	}
	code := 0
	if r.Failed() {
		code = ExitFailed
	}
	for _, result := range r.Results {
		for _, res := range result.Resources {
			switch {
			case res.Status.Drifted() && opts.failsOn(res.Severity):
				code |= ExitDrifted
			case opts.Strict && res.Status == NotChecked && res.Reason.isLimit():
				code |= ExitFailed
			}
		}
		if result.OtherChanges() > 0 && opts.failsOn(Medium) {
			code |= ExitDrifted
		}
	}
	return code
}
