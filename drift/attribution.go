package drift

import "time"

// An Attribution is what an audit log says about a drifted resource. Its events
// are candidates: any of them, or none, may have caused the drift.
type Attribution struct {
	// Events holds the latest writes that name the resource, newest first. That
	// there is none does not mean that nobody changed it.
	Events []AuditEvent `json:"events,omitempty"`
	// Incomplete says why the lookup was not made or not finished, if so.
	Incomplete string `json:"incomplete,omitempty"`
}

// An AuditEvent is one successful write. It holds nothing of the request's parameters.
type AuditEvent struct {
	// ID finds the whole event in the log.
	ID   string    `json:"id,omitempty"`
	Time time.Time `json:"time"`
	// Name is the call, such as AuthorizeSecurityGroupIngress.
	Name string `json:"name"`
	// Identity is the caller's ARN, or else what the log knows it by.
	Identity string `json:"identity"`
	// SourceIdentity is the person behind a role's session, if the role records that.
	SourceIdentity string `json:"source_identity,omitempty"`
	// SourceAddress is an IP address, or the name of the service that made the call.
	SourceAddress string `json:"source_address,omitempty"`
	// Console is set if the call came from a console session.
	Console bool `json:"console"`
	// Deploy is set if one of the estate's own deploy roles, or CloudFormation, made the call.
	Deploy bool `json:"deploy,omitempty"`
}
