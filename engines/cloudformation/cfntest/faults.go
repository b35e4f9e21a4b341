package cfntest

import (
	"cmp"
	"net/http"
	"slices"
	"time"
)

// A Fault makes calls fail. An empty Action, Account, Region or Stack matches every call.
type Fault struct {
	Action, Account, Region, Stack string
	// Code is the error's code, such as "Throttling", "AccessDenied",
	// "ExpiredToken" or "InternalFailure", the default.
	Code string
	// Message and HTTPStatus default to what AWS sends with those codes.
	Message    string
	HTTPStatus int
	// After is how many matching calls succeed first.
	After int
	// Times is how many calls fail. Zero means all of them.
	Times int
	// TakesEffect serves the call and then loses the reply, so that a retried
	// DetectStackDrift collides with its own first attempt.
	TakesEffect bool
}

// Fail injects a fault until it is used up or the returned function is called.
func (s *Server) Fail(f Fault) (undo func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &f)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dropFault(&f)
	}
}

func (s *Server) dropFault(f *Fault) {
	s.faults = slices.DeleteFunc(s.faults, func(other *Fault) bool { return other == f })
}

func (s *Server) faultFor(c Call) *Fault {
	for _, f := range s.faults {
		if cmp.Or(f.Action, c.Action) != c.Action || cmp.Or(f.Account, c.Account) != c.Account ||
			cmp.Or(f.Region, c.Region) != c.Region || cmp.Or(f.Stack, c.Stack) != c.Stack {
			continue
		}
		if f.After > 0 {
			f.After--
			continue
		}
		if f.Times--; f.Times == 0 {
			s.dropFault(f)
		}
		return f
	}
	return nil
}

func (f *Fault) reply(account, action string) *apiError {
	code := cmp.Or(f.Code, "InternalFailure")
	status, message := http.StatusBadRequest, code
	switch code {
	case "Throttling":
		message = "Rate exceeded"
	case "AccessDenied":
		status = http.StatusForbidden
		message = "User: arn:aws:iam::" + account + ":user/cfntest is not authorized to perform: " + serviceOf(action) + ":" + action
	case "ExpiredToken":
		status, message = http.StatusForbidden, "The security token included in the request is expired"
	case "InvalidClientTokenId":
		status, message = http.StatusForbidden, "The security token included in the request is invalid."
	case "InternalFailure":
		status = http.StatusInternalServerError
	}
	return &apiError{cmp.Or(f.HTTPStatus, status), code, cmp.Or(f.Message, message)}
}

// A ReadStyle is one of the ways in which a detection reports a resource that
// it did not read. Unless it gets an UNKNOWN row, its older row stays.
type ReadStyle int

// The ways to report an unread resource.
const (
	// UnknownRow gives an UNKNOWN row with the reason, and DETECTION_COMPLETE.
	UnknownRow ReadStyle = iota
	// UnknownRowFailed gives the same row, and DETECTION_FAILED.
	UnknownRowFailed
	// FailedJSON gives DETECTION_FAILED, with resources and reasons as JSON.
	FailedJSON
	// FailedText gives DETECTION_FAILED, naming resources but no reason.
	FailedText
	// Skipped says nothing, as for a resource that a rollback skipped.
	Skipped
)

// A ReadFault keeps detections from reading a resource.
type ReadFault struct {
	Style ReadStyle
	// Reason defaults to "Internal Failure". Throttling is "Rate exceeded".
	Reason string
	// Times is how many reads fail. Zero means all of them.
	Times int
}

// FailRead makes later detections fail to read a resource.
func (st *LiveStack) FailRead(logicalID string, f ReadFault) {
	f.Reason = cmp.Or(f.Reason, "Internal Failure")
	st.withResource(logicalID, func(r *resource) { r.fault = &f })
}

// A Row is what a detection reports for a resource.
type Row struct {
	Status      string
	Differences []Difference
}

// A Difference is a changed property, in the text form of the wire.
type Difference struct {
	Path     string `xml:"PropertyPath"`
	Type     string `xml:"DifferenceType"`
	Expected string `xml:"ExpectedValue"`
	Actual   string `xml:"ActualValue"`
}

// ForceRow makes later detections report a row whatever the resource's state:
// MODIFIED with no differences, say, or a status that no SDK knows yet.
func (st *LiveStack) ForceRow(logicalID string, row Row) {
	row.Differences = slices.Clone(row.Differences)
	st.withResource(logicalID, func(r *resource) { r.forced = &row })
}

// A Verdict is the summary of a finished detection. Empty fields are computed.
type Verdict struct {
	DetectionStatus, StackDriftStatus, Reason string
}

// ForceVerdict makes later detections end with a summary whatever their rows say.
func (st *LiveStack) ForceVerdict(v Verdict) {
	st.update(func() { st.verdict = v })
}

// Occupy starts somebody else's detection, in place of any that is running.
// The stack refuses to start another until d has passed.
func (st *LiveStack) Occupy(d time.Duration) {
	st.update(func() { st.start(st.resources, d) })
}
