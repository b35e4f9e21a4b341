package cloudformation

import (
	"cmp"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsname"
	"github.com/driftscan/driftscan/internal/lists"
)

// Options configure an [Engine]. Nil, and each zero field, means the default.
type Options struct {
	// Stacks are names, ARNs or globs such as "prod-*". A name is looked for in
	// every account and region, and an ARN in its own. A glob matches top-level
	// stacks. The default is every top-level stack.
	Stacks []string
	// Tags keeps only the stacks and StackSets that have all of these tags. A
	// value may be a glob.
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
	// The default is 100.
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

// withDefaults shares nothing with o, which the caller may go on to change.
func (o Options) withDefaults() Options {
	for _, names := range []*[]string{&o.Stacks, &o.StackSets, &o.TagLabels, &o.Regions, &o.Profiles, &o.Roles} {
		*names = distinct(*names)
	}
	if org := o.Organization; org != nil {
		o.Organization = &Organization{Role: strings.Trim(org.Role, "/ \t\r\n"), Units: distinct(org.Units), Exclude: distinct(org.Exclude)}
	}
	o.Tags = maps.Clone(o.Tags)
	o.Concurrency = cmp.Or(o.Concurrency, 100)
	o.PollInterval = cmp.Or(o.PollInterval, 2*time.Second)
	o.MaxPollInterval = cmp.Or(o.MaxPollInterval, 10*o.PollInterval)
	o.StackTimeout = cmp.Or(o.StackTimeout, 15*time.Minute)
	o.StackSetTimeout = cmp.Or(o.StackSetTimeout, 45*time.Minute)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return o
}

var (
	roleName = regexp.MustCompile(`^[\w+=,.@/-]+$`)
	roleARN  = regexp.MustCompile(`^arn:aws[a-z-]*:iam::(\d{12}):role/\S+$`)
	unitID   = regexp.MustCompile(`^(r-[0-9a-z]+|ou-[0-9a-z]+-[0-9a-z]+)$`)
	nonEmpty = regexp.MustCompile(`.`)
)

func (o *Options) validate() *drift.Error {
	switch {
	case o.Concurrency < 0, !(o.RequestsPerSecond >= 0), min(o.PollInterval, o.MaxPollInterval, o.StackTimeout, o.StackSetTimeout) < 0:
		return failf(drift.ErrConfiguration,
			"the options Concurrency, RequestsPerSecond, PollInterval, MaxPollInterval, StackTimeout and StackSetTimeout must not be negative")
	case len(o.StackSets) == 0 && (o.SkipStacks || o.DelegatedAdmin):
		return failf(drift.ErrConfiguration, "the options SkipStacks and DelegatedAdmin need StackSets").WithHint(`"*" stands for every StackSet.`)
	case o.SkipStacks && len(o.Stacks) > 0:
		return failf(drift.ErrConfiguration, "the options Stacks and SkipStacks contradict each other")
	case o.ExternalID != "" && len(o.Roles) == 0 && o.Organization == nil:
		return failf(drift.ErrConfiguration, "the option ExternalID needs Roles or Organization").WithHint("A profile takes external_id from its file.")
	}
	err := cmp.Or(
		mustMatch(roleARN.MatchString, "the ARN of a role, such as arn:aws:iam::123456789012:role/driftscan", o.Roles...),
		mustMatch(nonEmpty.MatchString, "the name of a profile", o.Profiles...),
		mustMatch(nonEmpty.MatchString, "the key of a tag", slices.Concat(o.TagLabels, slices.Collect(maps.Keys(o.Tags)))...))
	if org := o.Organization; org != nil {
		err = cmp.Or(err,
			mustMatch(roleName.MatchString, "the name of a role to assume in each account of the organization", org.Role),
			mustMatch(unitID.MatchString, "the id of an organizational unit, such as ou-ab12-cd34ef56", org.Units...),
			mustMatch(awsname.IsAccount, "an account's id of 12 digits", org.Exclude...))
	}
	return err
}

func mustMatch(fits func(string) bool, what string, values ...string) *drift.Error {
	for _, value := range values {
		if !fits(value) {
			return failf(drift.ErrConfiguration, "%q is not %s", value, what)
		}
	}
	return nil
}

func (o *Options) excludes(account string) bool {
	return o.Organization != nil && slices.Contains(o.Organization.Exclude, account)
}

func (o *Options) waits() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval:     min(o.PollInterval, o.MaxPollInterval),
		RandomizationFactor: 0.2,
		Multiplier:          1.5,
		MaxInterval:         o.MaxPollInterval,
	}
}

func distinct(names []string) []string {
	names = slices.Clone(names)
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	return lists.Distinct(names)
}
