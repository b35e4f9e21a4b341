package cloudformation_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

const (
	ownAccount                   = "123456789012"
	accountA, accountB, accountC = "200000000000", "300000000000", "400000000000"
	inA, inB, inC                = accountA + "/us-east-1/", accountB + "/us-east-1/", accountC + "/us-east-1/"
)

func roles(accounts ...string) (arns []string) {
	for _, account := range accounts {
		arns = append(arns, "arn:aws:iam::"+account+":role/scan")
	}
	return arns
}

func (c *cloud) addIn(account, name string) *cfntest.LiveStack {
	return c.AddStack(cfntest.Stack{Account: account, Name: name, Resources: []cfntest.Resource{queue("A")}})
}

func TestRefusingAccountOrRegionIsOneFailure(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.add("own", queue("A"))
	modify(c.addIn(accountA, "app"), "A")
	c.addIn(accountB, "app")
	c.addIn(accountC, "app")
	c.Fail(cfntest.Fault{Action: assumeRole, Account: accountB, Code: "AccessDenied"})
	c.Fail(cfntest.Fault{Account: accountC, Region: "eu-west-1", Code: "AccessDenied"})
	c.opts.Roles = append(roles(accountA, accountB, accountC), "arn:aws:iam::"+accountA+":role/twin")
	c.opts.Regions, c.opts.ExternalID, c.opts.StackSets = []string{"eu-west-1", "us-east-1"}, canary, []string{"*"}
	rep := c.scan()
	c.want(rep, inA+"app DRIFTED: A=MODIFIED", accountB+" UNKNOWN !permission:", accountC+"/eu-west-1 UNKNOWN !permission:", inC+"app IN_SYNC: A=IN_SYNC")
	wantText(t, c.output(rep), roles(accountB)[0]+" could not be assumed", "sts:AssumeRole")
	wantNoText(t, c.output(rep), canary)
	c.wantCalls(assumeRole, 3)
	if c.Calls(assumeRole)[0].ExternalID != canary {
		t.Error("the external id was not sent")
	}
}

func TestNamesAcrossAccounts(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.addIn(accountA, "app")
	db, elsewhere := c.addIn(accountB, "db").ARN(), c.addIn(accountC, "db").ARN()
	c.opts.Roles, c.opts.Stacks = roles(accountA, accountB), []string{"app", db, elsewhere, "typo"}
	c.wantTargets(c.engine(), inA+"app "+inB+"db "+elsewhere+"!configuration typo!not_found")
}

func TestTargetsTakeTurnsAmongAccounts(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	for _, account := range []string{accountA, accountB} {
		c.addIn(account, "app")
		c.addIn(account, "db")
	}
	c.opts.Roles = roles(accountA, accountB)
	c.wantTargets(c.engine(), inA+"app "+inB+"app "+inA+"db "+inB+"db")
}

func TestProfiles(t *testing.T) {
	c := newCloud(t, &cfntest.Options{AccountOf: func(key string) string { return map[string]string{"key-a": accountA}[key] }})
	c.addIn(accountA, "app")
	c.addIn(accountB, "app")
	c.AddStack(cfntest.Stack{Account: accountA, Region: "eu-west-1", Name: "app", Resources: []cfntest.Resource{queue("A")}})
	c.AddStack(cfntest.Stack{Account: accountB, Region: "eu-west-1", Name: "db", Resources: []cfntest.Resource{queue("A")}})
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte(strings.Join([]string{
		"[profile a]", "aws_access_key_id=key-a", "aws_secret_access_key=" + canary, "region=us-east-1",
		"[profile again]", "aws_access_key_id=key-a", "aws_secret_access_key=" + canary,
		"[profile a-eu]", "aws_access_key_id=key-a", "aws_secret_access_key=" + canary, "region=eu-west-1",
		"[profile b]", "source_profile=a", "role_arn=" + roles(accountB)[0], "region=eu-west-1",
		"[profile mfa]", "source_profile=a", "role_arn=" + roles(accountC)[0], "mfa_serial=x",
	}, "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", file)
	t.Setenv("AWS_REGION", "")
	t.Setenv("AWS_ENDPOINT_URL_STS", c.URL)
	c.opts.Profiles, c.opts.Roles = []string{"a", "again", "a-eu", "b", "mfa", "typo"}, roles(accountB)
	rep := c.scan()
	c.want(rep, accountA+"/eu-west-1/app IN_SYNC: A=IN_SYNC", inA+"app IN_SYNC: A=IN_SYNC",
		accountB+"/eu-west-1/db IN_SYNC: A=IN_SYNC", inB+"app IN_SYNC: A=IN_SYNC",
		"profile:mfa UNKNOWN !configuration:", "profile:typo UNKNOWN !configuration:")
	wantNoText(t, c.output(rep), canary)

	c.opts.Profiles = []string{"a"}
	e := c.engine()
	if origin := e.Origin(must(e.Targets(t.Context()))); strings.Join(origin, " ") != accountA || rep.Scope.Origin != "" {
		t.Errorf("the origin is %v, and with profiles that fail %q", origin, rep.Scope.Origin)
	}
}

func TestAProfilesRoleIsAssumedAtTheEnginesEndpoint(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	role := stscreds.AssumeRoleOptions{Client: sts.New(sts.Options{})} // it is never called
	c.engine().KeepEndpoint(&role)
	if got := aws.ToString(role.Client.(*sts.Client).Options().BaseEndpoint); got != c.URL {
		t.Errorf("got %q, want %q", got, c.URL)
	}
}

func TestCredentialsRefreshDuringALongScan(t *testing.T) {
	each(t, map[string]time.Duration{"before they expire": 0, "when they expire early": 7 * time.Minute}, func(t *testing.T, length time.Duration) {
		synctest.Test(t, func(t *testing.T) {
			c := newCloud(t, &cfntest.Options{InProcess: true, SessionLength: length})
			for i := range 15 {
				c.addIn(accountA, fmt.Sprint("app", i)).SetDelay(10 * time.Minute)
			}
			c.opts = cloudformation.Options{Roles: roles(accountA), Concurrency: 1, PollInterval: time.Minute, MaxPollInterval: time.Minute}
			rep, expired := c.scan(), 0
			for _, call := range c.Calls("") {
				if call.ErrorCode == "ExpiredToken" {
					expired++
				}
			}
			if sessions := len(c.Calls(assumeRole)); rep.Counts().InSync != 15 || sessions < 3 || (expired > 0) != (length > 0) {
				t.Errorf("%d sessions, %d calls with an expired one:\n%s", sessions, expired, text(t, rep))
			}
		})
	})
}

func TestEachAccountHasItsOwnLimit(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := newCloud(t, &cfntest.Options{InProcess: true})
		for i := range 30 {
			c.addIn([]string{accountA, accountB, accountC}[i%3], fmt.Sprint("app", i))
		}
		c.opts.Roles, c.opts.RequestsPerSecond = roles(accountA, accountB, accountC), 1
		began := time.Now()
		// Each account takes 51 calls, of every kind.
		if rep := c.scan(); rep.Counts().InSync != 30 || time.Since(began) < 50*time.Second || time.Since(began) > 60*time.Second {
			t.Errorf("%+v after %v", rep.Counts(), time.Since(began))
		}
	})
}

func TestEngineForgetsAnAccountThatIsGone(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.opts.Roles = roles(accountA, accountB)
	e := c.engine()
	c.wantTargets(e, "")
	c.addIn(accountA, "new")
	c.Fail(cfntest.Fault{Account: accountB, Code: "AccessDenied"})
	if c.wantTargets(e, inA+"new "+accountB+"!permission"); e.Pacers() != 1 {
		t.Errorf("%d pacers", e.Pacers())
	}
}

func TestConfig(t *testing.T) {
	type testCase struct {
		roles   []string
		account string
		want    error
	}
	each(t, map[string]testCase{
		"the own account":            {account: ownAccount},
		"another, with no way in":    {account: accountA, want: drift.ErrConfiguration},
		"by a role":                  {roles: roles(accountA, accountB), account: accountA},
		"by a role that refuses":     {roles: roles(accountA, accountB), account: accountB, want: drift.ErrPermission},
		"the own, which is left out": {roles: roles(accountA), account: ownAccount, want: drift.ErrConfiguration},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, nil)
		c.Fail(cfntest.Fault{Account: accountB, Code: "AccessDenied"})
		c.opts.Roles = tc.roles
		cfg, err := c.engine().Config(t.Context(), tc.account, "eu-west-1")
		if !errors.Is(err, tc.want) {
			t.Fatalf("got %v", err)
		}
		if err == nil {
			who, err := sts.NewFromConfig(cfg).GetCallerIdentity(t.Context(), nil)
			if err != nil || aws.ToString(who.Account) != tc.account || cfg.Region != "eu-west-1" {
				t.Errorf("%+v in %s: %v", who, cfg.Region, err)
			}
		}
	})
}
