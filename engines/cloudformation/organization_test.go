package cloudformation_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestOrganization has moto for STS and Organizations, and the simulator for the rest.
func TestOrganization(t *testing.T) {
	moto, ctx := testenv.Moto(t), t.Context()
	inMoto := loadConfig(t, moto)
	var owners sync.Map
	c := newCloud(t, &cfntest.Options{AccountOf: func(key string) string {
		owner, _ := owners.LoadOrStore(key, sync.OnceValue(func() string {
			as := func(o *sts.Options) { o.Credentials = credentials.NewStaticCredentialsProvider(key, "dummy", "") }
			return *must(sts.NewFromConfig(inMoto).GetCallerIdentity(ctx, nil, as)).Account
		}))
		return owner.(func() string)()
	}})
	t.Setenv("AWS_ENDPOINT_URL", moto)
	t.Setenv("AWS_ENDPOINT_URL_CLOUDFORMATION", c.URL)
	c.cfg = must(config.LoadDefaultConfig(ctx))
	c.opts.Organization = &cloudformation.Organization{Role: "audit/scan"}
	e := c.engine()
	c.wantTargets(e, "(organization)!configuration")

	api := organizations.NewFromConfig(inMoto)
	must(api.CreateOrganization(ctx, nil))
	root := must(api.ListRoots(ctx, nil)).Roots[0].Id
	unit := func(parent *string) *string {
		return must(api.CreateOrganizationalUnit(ctx, &organizations.CreateOrganizationalUnitInput{ParentId: parent, Name: aws.String("unit")})).OrganizationalUnit.Id
	}
	member := func(name string, parent *string) string {
		id := must(api.CreateAccount(ctx, &organizations.CreateAccountInput{AccountName: &name, Email: aws.String(name + "@example.com")})).CreateAccountStatus.AccountId
		if parent != root {
			must(api.MoveAccount(ctx, &organizations.MoveAccountInput{AccountId: id, SourceParentId: root, DestinationParentId: parent}))
		}
		c.addIn(*id, name)
		return *id
	}
	want := func(e *cloudformation.Engine, stacks string) {
		t.Helper()
		rep := c.scanWith(ctx, e)
		var got []string
		for _, r := range rep.Results {
			got = append(got, r.Target.Labels["stack"])
		}
		if slices.Sort(got); strings.Join(got, " ") != stacks || rep.Failed() {
			t.Errorf("got %v, want %s:\n%s", got, stacks, text(t, rep))
		}
	}
	upper := unit(root)
	c.add("own", queue("A"))
	high, closed := member("high", upper), member("closed", root)
	member("low", unit(upper))
	must(api.CloseAccount(ctx, &organizations.CloseAccountInput{AccountId: &closed}))
	want(e, "high low own")
	origin := e.Origin(nil)
	member("new", root)
	want(e, "high low new own")
	if now := e.Origin(nil); len(origin) != 1 || !slices.Equal(now, origin) {
		t.Errorf("a new member changed the origin from %v to %v", origin, now)
	}

	c.opts.Organization.Units = []string{*upper}
	want(c.engine(), "high low")
	c.opts.Organization.Exclude = []string{high}
	want(c.engine(), "low")
	c.opts.Organization.Units = []string{*upper, "ou-none-12345678"}
	if rep := c.scan(); len(rep.Results) != 2 || rep.Counts().InSync != 1 || rep.Results[1].Target.ID != "ou-none-12345678" || !rep.Failed() {
		t.Error(text(t, rep))
	}
}
