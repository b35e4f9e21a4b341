package drift_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

func TestScrubKnownSecrets(t *testing.T) {
	const odd = `p@ss "w<rd>/1`
	tests := []struct {
		secrets    []string
		text, want string
	}{
		{[]string{secret}, "a " + secret + ", " + secret, "a (withheld), (withheld)"},
		{[]string{"prod", "7 bytes"}, "prod has 7 bytes", "prod has 7 bytes"},
		{[]string{"8  bytes\n"}, "8  bytes", "(withheld)"},
		{[]string{"starting", "starting-longer"}, "starting-longer starting", "(withheld) (withheld)"},
		{[]string{"left-overlap", "overlap-right"}, "<left-overlap-right>", "<(withheld)>"},
		{[]string{odd}, `Go p@ss \"w<rd>/1.`, "Go (withheld)."},
		{[]string{odd}, `JSON p@ss \"w\u003crd\u003e/1.`, "JSON (withheld)."},
		{[]string{odd}, "?q=p%40ss+%22w%3Crd%3E%2F1", "?q=(withheld)"},
		{[]string{odd}, "/p@ss%20%22w%3Crd%3E%2F1", "/(withheld)"},
		{[]string{"hunter2hunter"}, "aHVudGVyMmh1bnRlcg==", "(withheld)=="},
		{[]string{`{"host": "db.internal", "password": "` + secret + `"}`}, "db.internal refused " + secret, "db.internal refused (withheld)"},
	}
	for _, tt := range tests {
		var s drift.Secrets
		s.Add(tt.secrets...)
		equal(t, "scrubbed", s.Scrub(tt.text), tt.want)
	}
}

func TestScrubCredentialShapes(t *testing.T) {
	// The part between bars must go. Joining the parts here keeps whole tokens,
	// which secret scanners would flag, out of the source.
	for _, text := range []string{
		"key AKIA|IOSFODNN7EXAMPLE| is inactive",
		"signed with |wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY|.",
		"-----BEGIN RSA PRIVATE KEY-----\n|MIIEow|\n-----END RSA PRIVATE KEY-----",
		"postgres://app:|hunter2|@db/app",
		"https://|0123456789abcdef0123|@git.example.com/infra",
		"app:|hunter2|@tcp(db:3306)/app",
		"eyJhbGciOiJub25lIn0.|eyJzdWIiOiJ4In0|.c2ln",
		"ghp_|abcdefghijklmnopqrstuvwxyz|", "glpat-|abcdefghijklmnopqrstuvwxyz|", "xoxb-|1234-5678-abcd|", "sk_live_|abcdefghijkl|",
		"https://hooks.slack.com/|services/T0/B0/abc|",
		"Authorization: Bearer |abcdefghijklmnop|", "Authorization: Basic |YTpi|",
		"AccountName=logs;AccountKey=|abc|;EndpointSuffix=core.windows.net",
		"https://a.blob.core.windows.net/c?sv=1&sig=|abc%2B|",
		"DB_PASSWORD=|hunter2|", `password = "two |words|"`, "password='two |words|'", `password="unclosed |quote|`,
		`{"client_secret": "two |words|"}`, `body "{\"token\":\"|hunter2|\"}"`,
		"db_password: |hunter2|", "x-api-key: |hunter2|",
	} {
		parts := strings.Split(text, "|")
		got := new(drift.Secrets).Scrub(strings.Join(parts, ""))
		if strings.Contains(got, parts[1]) || !strings.Contains(got, drift.Withheld) {
			t.Errorf("%s became %s", text, got)
		}
		equal(t, "scrubbed again", new(drift.Secrets).Scrub(got), got)
	}
}

func TestScrubKeepsOrdinaryText(t *testing.T) {
	for _, text := range []string{
		"ExpiredToken: The security token included in the request is expired",
		"not authorized to perform: secretsmanager:GetSecretValue on arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-Ab12Cd",
		"arn:aws:iam::aws:policy/service-role/AmazonEC2ContainerServiceforEC2Role",
		"arn:aws:iam::123456789012:role/AWSReservedSSO_AdministratorAccess_0a1b2c3d4e5f6a7b",
		"app-LogRetentionaae0aa3c5b4d4f87b02d85b201efdd8aServiceRole9741ECFB-1A2B3C4D5E6F",
		"/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/RG1/providers/Microsoft.Network/networkSecurityGroups/NSG1",
		"git::ssh://git@example.com/infra.git?ref=v1",
		"sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
	} {
		equal(t, "scrubbed", new(drift.Secrets).Scrub(text), text)
	}
}

func TestCollect(t *testing.T) {
	var s drift.Secrets
	s.Collect(drift.ValueOf(map[string]any{
		"marked": drift.Sensitive([]any{"gone-one", 12345678}),
		"typed":  []drift.Value{drift.Sensitive("gone-two")},
		"auth":   map[string]any{"password": "gone-three", "region": "eu-west-1"},
		"env":    tree(t, `[{"name": "API_TOKEN", "value": "gone-four"}, {"name": "STAGE", "value": "production"}]`),
		"Tags":   tree(t, `[{"Key": "DbPassword", "Value": "gone-five"}]`),
		"secret": "arn:aws:secretsmanager:eu-west-1:1:secret:db",
	}))
	equal(t, "secrets", s.Scrub("gone-one 12345678 gone-two gone-three gone-four gone-five"), strings.TrimSpace(strings.Repeat("(withheld) ", 6)))
	const harmless = "eu-west-1 production API_TOKEN arn:aws:secretsmanager:eu-west-1:1:secret:db"
	equal(t, "the rest", s.Scrub(harmless), harmless)
}

func TestPublishSparesOnlyCloudIDs(t *testing.T) {
	var s drift.Secrets
	s.Add("vpc-0a1b2c3d", "vpc-99999999", secret)
	s.Publish("vpc-0a1b2c3d")
	s.Publish(secret)
	equal(t, "scrubbed", s.Scrub("vpc-0a1b2c3d vpc-99999999 "+secret), "vpc-0a1b2c3d (withheld) (withheld)")
}

func TestSecretsNeverPrint(t *testing.T) {
	var s drift.Secrets
	s.Add(secret)
	noLeak(t, s, secret)
	noLeak(t, &s, secret)
}

func TestScrubResult(t *testing.T) {
	var s drift.Secrets
	s.Add(secret, "12345678", "/"+secret[1:])
	r := modified(`user.all["`+secret+`"]`,
		added("description", "copy of "+secret),
		added("tags."+secret, "x"),
		added(`["`+secret+`"]`, true),
		added("labels", map[string]any{secret: "x"}),
		added("port", json.Number("12345678")),
		added("policy", `{"Statement": [{"Resource": "\/`+secret[1:]+`"}]}`))
	r.ID, r.Notes, r.Suppressed = "user/"+secret, []string{secret}, []drift.Difference{{Why: secret}}
	original := part("t", drift.Errorf(drift.ErrRead, "%s", secret).WithHint(secret), r)
	original.Notes = []string{secret}

	result := original
	s.ScrubResult(&result)
	engine, _ := answering([]drift.Result{result})
	report := scan(t, drift.Scanner{ShowValues: true}, engine)
	noLeak(t, report, secret[1:])
	for _, d := range report.Results[0].Resources[0].Differences {
		equal(t, d.Path, d.Actual.String(), drift.Withheld)
	}
	equal(t, "the engine's own copy", original.Resources[0].ID, "user/"+secret)
}

func TestScrubbedAddressesStayDistinct(t *testing.T) {
	var s drift.Secrets
	s.Add("secret-one", "secret-two", "aws_iam_user")
	result := part("t", nil,
		inSync(`aws_iam_user.u["secret-one"]`), inSync(`aws_iam_user.u["secret-two"]`),
		inSync(`aws_iam_user.u["(withheld 2)"]`), inSync(`hook.h["https://hooks.slack.com/a"]`))
	s.ScrubResult(&result)
	equal(t, "addresses", result.Resources, []drift.Resource{
		inSync(`aws_iam_user.u["(withheld)"]`), inSync(`aws_iam_user.u["(withheld 3)"]`),
		inSync(`aws_iam_user.u["(withheld 2)"]`), inSync(`hook.h["https://hooks.slack.com/(withheld)"]`),
	})
}
