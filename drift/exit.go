package drift

// The bits of an exit code. Zero means no drift and no failure; 3 means both.
const (
	ExitFailed  = 1 // the detector failed somewhere
	ExitDrifted = 2 // drift was found
)

// ExitOptions adjusts [Report.ExitCode].
type ExitOptions struct {
	// Strict makes a resource that is NotChecked because of a limit, such as
	// an unsupported type, count as a failure.
	Strict bool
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
		if result.Changes > 0 {
			code |= ExitDrifted
		}
		for _, res := range result.Resources {
			switch {
			case res.Status.Drifted():
				code |= ExitDrifted
			case opts.Strict && res.Status == NotChecked && res.Reason.IsLimit():
				code |= ExitFailed
			}
		}
	}
	return code
}
