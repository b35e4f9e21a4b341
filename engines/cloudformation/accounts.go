package cloudformation

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsname"
)

const (
	// sessionLength is the most that AWS gives a role that another role assumes.
	sessionLength = time.Hour
	// renewalLead is how long before its end a session is replaced. CloudFormation
	// reads resources as the caller, so a detection should not outlast its session.
	renewalLead = 15 * time.Minute
)

// An account is the way into one AWS account.
type account struct {
	// id is empty for the engine's own identity, if that is the only account:
	// the ARNs of its stacks then say which it is.
	id          string
	cfg         aws.Config
	credentials *credentials
	regions     []string
}

func (e *Engine) newAccount(id string, cfg aws.Config) *account {
	a := &account{id: id, cfg: cfg, credentials: &credentials{source: cfg.Credentials}, regions: e.opts.Regions}
	a.cfg.Credentials = a.credentials
	if len(a.regions) == 0 && cfg.Region != "" {
		a.regions = []string{cfg.Region}
	}
	return a
}

// home is the region in which STS and Organizations are called.
func (a *account) home() string {
	return cmp.Or(append([]string{a.cfg.Region}, a.regions...)...)
}

func (a *account) as(id string) *account {
	same := *a
	same.id = id
	return &same
}

// An entry is an attempt to get into an account. Its error has a scope.
type entry struct {
	*account
	err *drift.Error
	// byProfile is set if a profile led there, or failed to.
	byProfile bool
}

func refusedAt(scope string, err *drift.Error) entry { return entry{err: scoped(scope, err)} }

// A door is a role to assume, or the engine's own identity if role is empty.
type door struct{ account, role string }

// enter finds the accounts afresh, and gets into each once: by a profile, else
// by one of the roles, else through the organization. The way that is taken
// covers the regions of the others too.
func (e *Engine) enter(ctx context.Context) []entry {
	o := &e.opts
	if len(o.Profiles) == 0 && len(o.Roles) == 0 && o.Organization == nil {
		return []entry{{account: e.base}}
	}
	regions := map[string][]string{}
	again := func(id string, via *account) bool {
		known, was := regions[id]
		regions[id] = distinct(slices.Concat(known, via.regions))
		return was
	}
	entries := inParallel(e.Concurrency(), o.Profiles, func(name string) entry {
		en := e.enterProfile(ctx, name)
		en.byProfile = true
		return en
	})
	entries = slices.DeleteFunc(entries, func(en entry) bool { return en.err == nil && again(en.id, en.account) })
	doors, failures := e.doors(ctx)
	doors = slices.DeleteFunc(doors, func(d door) bool { return again(d.account, e.base) })
	entries = slices.Concat(entries, failures, inParallel(e.Concurrency(), doors, func(d door) entry { return e.enterRole(ctx, d) }))
	for _, en := range entries {
		if en.err == nil {
			en.regions = regions[en.id]
		}
	}
	return entries
}

// doors returns those of the roles, then those of the organization.
func (e *Engine) doors(ctx context.Context) (doors []door, failures []entry) {
	o := &e.opts
	if e.base.home() == "" && (len(o.Roles) > 0 || o.Organization != nil) {
		return nil, []entry{refusedAt(noRegion, errNoRegion())}
	}
	for _, role := range o.Roles {
		doors = append(doors, door{roleARN.FindStringSubmatch(role)[1], role})
	}
	if o.Organization == nil {
		return doors, nil
	}
	members, failures := e.members(ctx)
	return append(doors, members...), failures
}

func (e *Engine) enterProfile(ctx context.Context, name string) entry {
	scope := "profile:" + name
	cfg, err := config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(name), config.WithDefaultRegion(e.base.home()),
		config.WithBaseEndpoint(aws.ToString(e.base.cfg.BaseEndpoint)), config.WithAPIOptions(e.base.cfg.APIOptions),
		config.WithAssumeRoleCredentialOptions(e.keepEndpoint))
	if _, missing := errors.AsType[config.SharedConfigProfileNotExistError](err); missing {
		return refusedAt(scope, failf(drift.ErrConfiguration, "the profile %q does not exist", name).
			WithHint("`aws configure list-profiles` shows those that do."))
	}
	if err != nil {
		// The SDK's message can quote the files.
		return refusedAt(scope, failf(drift.ErrConfiguration, "the profile %q could not be loaded", name).
			WithHint("`aws sts get-caller-identity`, with that profile, shows what is wrong. One that asks for an MFA code cannot be used."))
	}
	a := e.newAccount("", cfg)
	id, failure := e.identify(ctx, a)
	if failure != nil {
		return refusedAt(scope, failure)
	}
	return entry{account: a.as(id)}
}

// keepEndpoint sends a profile's AssumeRole to the endpoint that every other call
// goes to. The SDK builds that client before it has resolved the endpoint.
func (e *Engine) keepEndpoint(role *stscreds.AssumeRoleOptions) {
	if client, ok := role.Client.(*sts.Client); ok {
		role.Client = sts.New(client.Options(), func(o *sts.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, e.base.cfg.BaseEndpoint) })
	}
}

// enterRole assumes the role at once, so that an account that refuses fails
// once and not in every region.
func (e *Engine) enterRole(ctx context.Context, d door) entry {
	if d.role == "" {
		return entry{account: e.base.as(d.account)}
	}
	provider := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(e.clientConfig(e.base, e.base.home())), d.role, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration = "driftscan", sessionLength
		if e.opts.ExternalID != "" {
			o.ExternalID = &e.opts.ExternalID
		}
	})
	cfg := e.base.cfg
	cfg.Credentials = aws.NewCredentialsCache(provider, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = renewalLead })
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		failure := e.base.credentials.explain(ctx, e.base.home(), err)
		if failure.Message = d.role + " could not be assumed: " + failure.Message; failure.Kind == drift.ErrPermission {
			failure.Hint = "Check that the role exists and trusts the scanning identity, and that this may assume it. Check any external id."
		}
		return refusedAt(d.account, failure)
	}
	return entry{account: e.newAccount(d.account, cfg)}
}

func (e *Engine) identify(ctx context.Context, a *account) (string, *drift.Error) {
	if a.home() == "" {
		return "", errNoRegion()
	}
	out, err := sts.NewFromConfig(e.clientConfig(a, a.home())).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", a.credentials.explain(ctx, a.home(), err)
	}
	id := aws.ToString(out.Account)
	if !awsname.IsAccount(id) {
		return "", failf(drift.ErrRead, "GetCallerIdentity named no account")
	}
	return id, nil
}

const noRegion = "(no region)"

func errNoRegion() *drift.Error {
	return failf(drift.ErrConfiguration, "no AWS region is configured").
		WithHint("Name a region to scan, set AWS_REGION, or give the profile a region.")
}
