package cloudformation

import (
	"log/slog"
	"time"
)

// Options configure an [Engine]. Nil, and each zero field, means the default.
type Options struct {
	// Stacks are names, ARNs or globs such as "prod-*". A name is looked for in
	// every account and region, and an ARN in its own. A glob matches top-level
	// stacks. The default is every top-level stack.
	Stacks []string
	// Tags keeps only the stacks and StackSets that have all of these tags. In a
	// value, * stands for any text.
	Tags map[string]string
	// TagLabels are the keys of the tags that become labels, as tag.KEY.
	TagLabels []string
	// SkipNested leaves out nested stacks, other than those named in Stacks.
	SkipNested bool

	// StackSets are the names or globs of StackSets to scan; "*" is all of them.
	// They are looked for in every account and region. The default is none.
	StackSets []string
	// DelegatedAdmin also looks among the organization's StackSets, from the
	// accounts that are delegated administrators for them.
	DelegatedAdmin bool
	// SkipStacks scans StackSets only.
	SkipStacks bool

	// Regions defaults to the region of the AWS configuration, or of each profile.
	Regions []string
	// Profiles are names in the shared AWS files, each of which leads to an account.
	// With no Profiles, Roles or Organization, the account is that of the AWS configuration.
	Profiles []string
	// Roles are the ARNs of IAM roles to assume, one for each account.
	Roles []string
	// Organization, if set, adds the active accounts that AWS Organizations lists.
	Organization *Organization
	// ExternalID is sent when one of Roles, or the role of Organization, is assumed.
	ExternalID string

	// Concurrency is the most stacks checked at once, nested ones included.
	// The default is 64.
	Concurrency int
	// RequestsPerSecond caps the calls to each account and region, to leave room
	// for deployments. By default the engine finds the rate that AWS allows.
	RequestsPerSecond float64
	// PollInterval is the first wait for a detection, 2 seconds by default.
	// Waits grow to MaxPollInterval, by default ten times as long. The waits
	// before retries scale with the two.
	PollInterval, MaxPollInterval time.Duration
	// StackTimeout limits the wait for one stack's detections, including one
	// that somebody else started. The default is 15 minutes.
	StackTimeout time.Duration
	// StackSetTimeout is the same for a whole StackSet. The default is 45 minutes.
	StackSetTimeout time.Duration
	// Logger receives progress at debug level. It is never handed a value.
	Logger *slog.Logger
}

// An Organization says which accounts of AWS Organizations to scan, and how to get in.
type Organization struct {
	// Role is the name, with any path, of the role to assume in each account other
	// than the caller's own. It is required: the role that AWS provides,
	// OrganizationAccountAccessRole, is an administrator.
	Role string
	// Units are the ids of organizational units, each taken with the units below
	// it. The default is the whole organization.
	Units []string
	// Exclude are the ids of accounts to leave out.
	Exclude []string
}
