package tfout

// A Run is the outcome of one plan, whether or not it succeeded.
type Run struct {
	// Normal is set for a plan that also compares the code with what was read.
	Normal bool
	Stream *Stream
	// Plan is nil if none was saved or it could not be shown.
	Plan *Plan
	// File is the saved plan, if that was asked for.
	File []byte
	// Failed is set if plan itself failed. The stream says why.
	Failed bool
	// Err is set if the run was cut short, or its plan could not be shown.
	Err error
}
