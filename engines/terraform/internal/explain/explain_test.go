package explain_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/explain"
)

const (
	inside  = `'cidr_blocks':['10.0.0.0/8']`
	marked  = `'description':'elbv2.k8s.aws/targetGroupBinding=shared',`
	readAll = `'Effect':'Allow','Action':['s3:Get*','s3:List*'],'Resource':'*'`
	doAll   = `'Effect':'Allow','Action':'*','Resource':'*'`
	arnP    = `'arn:aws:iam::111111111111:policy/p'`
)

var (
	postgres   = rule(5432, 5432, inside)
	managed    = groupRule("ingress", 5432, "10.0.0.0/8")
	role       = res{typ: "aws_iam_role", before: `'id':'deploy','name':'deploy'`, after: `'managed_policy_arns':[` + arnP + `]`}
	attachment = res{typ: "aws_iam_role_policy_attachment", before: `'role':'deploy','policy_arn':` + arnP}
)

// A verdict is what must remain on the first resource of an estate.
type verdicts map[string]struct {
	want   string
	estate []res
}

func (v verdicts) check(t *testing.T) {
	t.Helper()
	for name, tt := range v {
		f := judge(tt.estate...)[0]
		if got := left(f); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
		if slices.ContainsFunc(f.Suppressed, func(d drift.Difference) bool { return d.Why == "" }) {
			t.Errorf("%s: something is suppressed without a reason", name)
		}
	}
}

func TestSecurityGroups(t *testing.T) {
	t.Parallel()
	described := rule(5432, 5432, `'description':'new',`+inside)
	verdicts{
		"a sibling's rule":             {"", []res{group("", postgres), managed}},
		"a sibling that was not read":  {"", []res{group("", postgres), managed.notRead()}},
		"a sibling that is gone":       {"ADD ingress", []res{group("", postgres), managed.deleted()}},
		"the mirror of an egress rule": {"ADD ingress", []res{group("", postgres), groupRule("egress", 5432, "10.0.0.0/8")}},
		"a wider range":                {"ADD ingress", []res{group("", postgres+","+rule(0, 5432, inside)), managed}},
		"another group's rule": {"ADD ingress", []res{group("", postgres), managed.with(func(r *res) {
			r.before = strings.Replace(r.before, "sg-00000001", "sg-00000002", 1)
		})}},
		"absorbed":                      {"ADD ingress, absorbed", []res{group(postgres, postgres)}},
		"inline":                        {"", []res{group(postgres, postgres).setting("ingress")}},
		"absorbed under ignore_changes": {"", []res{group(postgres, postgres).ignoring("ingress")}},
		"a parent that was not read":    {"", []res{group(postgres, postgres).notRead()}},
		"destroyed by the last apply":   {"", []res{group(postgres, "")}},
		"reported on the sibling":       {"", []res{group(postgres, ""), managed.deleted()}},
		"gone, and the sibling unread":  {"REMOVE ingress", []res{group(postgres, ""), managed.notRead()}},
		"an inline rule is gone":        {"REMOVE ingress", []res{group(postgres, "").setting("ingress")}},
		"gone under ignore_changes":     {"REMOVE ingress", []res{group(postgres, "").ignoring("ingress")}},
		"described anew":                {"NOT_EQUAL ingress[0].description", []res{group(postgres, described).setting("ingress")}},
		"merged":                        {"", []res{group(rule(1, 1, inside)+","+rule(1, 1, `'self':true`), rule(1, 1, `'self':true,`+inside)).setting("ingress")}},
		"a controller's rule":           {"", []res{group("", rule(80, 80, marked+`'security_groups':['sg-00000002']`))}},
		"a forged mark":                 {"ADD ingress", []res{group("", rule(80, 80, marked+`'security_groups':['sg-00000002'],`+inside))}},
		"a mark, and another account":   {"ADD ingress", []res{group("", rule(80, 80, marked+`'security_groups':['222222222222/sg-00000002']`))}},
	}.check(t)
}

func TestTheRogueElementIsShownAlone(t *testing.T) {
	t.Parallel()
	f := judge(group("", rule(5432, 5432, `'cidr_blocks':['0.0.0.0/0','10.0.0.0/8']`)).ignoring("ingress"), managed)[0]
	if d := f.Differences[0]; len(f.Differences) != 1 || actual(d) != `{'cidr_blocks':['0.0.0.0/0'],'from_port':5432,'protocol':'tcp','to_port':5432}` ||
		d.Note != explain.NoteIgnored+"; "+explain.NoteKeyed {
		t.Errorf("got %s with the note %q", actual(d), d.Note)
	}
	f = judge(res{typ: "aws_iam_policy", before: `'policy':` + doc(readAll), after: `'policy':` + doc(doAll, readAll)})[0]
	if left(f) != "ADD policy.Statement" || actual(f.Differences[0]) != `{'Action':'*','Effect':'Allow','Resource':'*'}` {
		t.Errorf("got %s: %s", left(f), actual(f.Differences[0]))
	}
}

func TestIdentities(t *testing.T) {
	t.Parallel()
	policy := func(before, after string) res {
		return res{typ: "aws_iam_policy", before: `'id':` + arnP + `,'attachment_count':` + before, after: `'attachment_count':` + after}
	}
	inline := role.with(func(r *res) { r.after = `'inline_policy':[{'name':'n','policy':` + doc(doAll) + `}]` })
	owner := func(statement string) res {
		return res{typ: "aws_iam_role_policy", before: `'role':'deploy','name':'n','policy':` + doc(statement), unread: true}
	}
	user := res{typ: "aws_iam_user_policy_attachment", before: `'user':'deploy','policy_arn':` + arnP}
	verdicts{
		"attached":                  {"", []res{role, attachment}},
		"a namesake's attachment":   {"ADD managed_policy_arns", []res{role.with(func(r *res) { r.account = "222222222222" }), attachment}},
		"a user of the same name":   {"ADD managed_policy_arns", []res{role, user}},
		"an inline policy":          {"", []res{inline, owner(doAll)}},
		"the same name, other text": {"ADD inline_policy", []res{inline, owner(readAll)}},
		"all attachments managed":   {"", []res{policy("0", "2"), attachment, user}},
		"attached to a stranger":    {"NOT_EQUAL attachment_count", []res{policy("0", "2"), attachment, role}},
		"a stranger in its place":   {"NOT_EQUAL attachment_count", []res{policy("0", "1"), attachment.deleted()}},
	}.check(t)
	if key := judge(inline, owner(readAll))[0].Differences[0].Key; key != "" {
		t.Errorf("the state's own claim to %s would hide the new text", key)
	}
}

func TestSettingsAndDefaults(t *testing.T) {
	t.Parallel()
	bucket := func(before, after string) res {
		return res{typ: "aws_s3_bucket", before: `'id':'b',` + before, after: after}
	}
	key := func(principal string) res {
		return res{typ: "aws_kms_key", before: `'id':'k','policy':` + doc(`'Effect':'Allow','Action':'kms:*','Resource':'*','Principal':{'AWS':'`+principal+`'}`)}
	}
	const (
		off, on = `'versioning':[{'enabled':false,'mfa_delete':false}]`, `'versioning':[{'enabled':true,'mfa_delete':false}]`
		own     = `{'id':'own','permissions':['FULL_CONTROL']}`
		public  = `{'uri':'http://acs.amazonaws.com/groups/global/AllUsers','permissions':['READ']}`
		logs    = `'logging':[{'target_bucket':'logs'}]`
	)
	versioning := res{typ: "aws_s3_bucket_versioning", before: `'bucket':'b','versioning_configuration':[{'status':'Enabled'}]`}
	logging := res{typ: "aws_s3_bucket_logging", before: `'bucket':'b','target_bucket':'logs'`}
	acl := func(canned string) res {
		return res{typ: "aws_s3_bucket_acl", before: `'bucket':'b','acl':'` + canned + `'`}
	}
	verdicts{
		"a new bucket": {"", []res{bucket(off+`,'request_payer':'BucketOwner','grant':[`+own+`],'server_side_encryption_configuration':`+
			`[{'rule':[{'bucket_key_enabled':false,'apply_server_side_encryption_by_default':[{'sse_algorithm':'AES256'}]}]}]`, "")}},
		"versioning":                 {"", []res{bucket(off, on), versioning}},
		"suspended, sibling unread":  {"NOT_EQUAL versioning", []res{bucket(on, off), versioning.notRead()}},
		"logging":                    {"", []res{bucket(off, logs), logging.notRead()}},
		"redirected, sibling unread": {"NOT_EQUAL logging", []res{bucket(logs, `'logging':[{'target_bucket':'x'}]`), logging.notRead()}},
		"a canned ACL":               {"", []res{bucket(`'grant':[`+own+`,`+public+`]`, ""), acl("public-read")}},
		"more than the canned ACL":   {"ADD grant, absorbed", []res{bucket(`'grant':[`+own+`,`+public+`]`, ""), acl("private")}},
		"the default key policy":     {"", []res{key("arn:aws:iam::111111111111:root")}},
		"another account's root":     {"ADD policy, absorbed", []res{key("arn:aws:iam::222222222222:root")}},
		"the local route":            {"", []res{{typ: "aws_route_table", before: `'id':'t','route':[{'cidr_block':'10.0.0.0/8','gateway_id':'local'}]`}}},
	}.check(t)
}

func TestPoliciesAreComparedByMeaning(t *testing.T) {
	t.Parallel()
	const get, list = `'Effect':'Allow','Action':'s3:get*','Resource':['*']`, `'Sid':'x','Effect':'Allow','Action':'s3:List*','Resource':'*'`
	deny := func(rest string) string { return `'Effect':'Deny','Resource':'*',` + rest }
	for _, tt := range []struct {
		before, after string
		same          bool
	}{
		{doc(readAll), doc(list, get), true},
		{doc(readAll), doc(get), false},
		{doc(deny(`'Principal':'*'`)), doc(deny(`'Principal':{'AWS':['*']}`)), true},
		{doc(deny(`'Principal':{'Service':'*'}`)), doc(deny(`'Principal':{'AWS':'*'}`)), false},
		{doc(deny(`'Action':'a'`)), doc(deny(`'NotAction':'a'`)), false},
		{doc(deny(`'NotAction':['a','b']`)), doc(deny(`'NotAction':'a'`), deny(`'NotAction':'b'`)), false},
		{doc(deny(`'Condition':{'Bool':{'aws:X':false}}`)), doc(deny(`'Condition':{'Bool':{'aws:x':['false']}}`)), true},
		{doc(deny(`'Condition':{'StringEquals':{'k':'A'}}`)), doc(deny(`'Condition':{'StringEquals':{'k':'a'}}`)), false},
		{doc(`'Action':'a','Resource':'X'`), doc(`'Action':'a','Resource':'x'`), false},
		{doc(`'Action':'a','Resource':'x'`, `'Action':'b','Resource':'y'`), doc(`'Action':['a','b'],'Resource':['x','y']`), false},
		{doc(`'Resource':'${aws:username}'`), strings.Replace(doc(`'Resource':'${aws:username}'`), "2012", "2008", 1), false},
	} {
		if got := left(judge(res{typ: "aws_iam_policy", before: `'policy':` + tt.before, after: `'policy':` + tt.after})[0]); (got == "") != tt.same {
			t.Errorf("%s to %s: got %q", tt.before, tt.after, got)
		}
	}
}

func TestClaimsMeetKeys(t *testing.T) {
	t.Parallel()
	elsewhere := func(r *res) { r.account = "222222222222" }
	unknown := func(r *res) { r.account = "unknown" }
	queue := res{typ: "aws_sqs_queue", before: `'id':'https://sqs/1/q'`, after: `'policy':` + doc(doAll)}
	policy := res{typ: "aws_iam_policy", before: `'id':` + arnP + `,'attachment_count':0`, after: `'attachment_count':1`}
	for name, tt := range map[string]struct {
		parent, owner res
		want          bool
	}{
		"a rule":             {group("", postgres), managed, true},
		"an unread rule":     {group("", postgres), managed.notRead(), true},
		"a deleted rule":     {group("", postgres), managed.deleted(), false},
		"a sensitive rule":   {group("", postgres), managed.with(func(r *res) { r.sensitive = "cidr_ipv4" }), false},
		"unknown accounts":   {group("", postgres).with(unknown), managed.with(unknown), false},
		"an attachment":      {role, attachment, true},
		"another account":    {role.with(elsewhere), attachment, false},
		"a queue's policy":   {queue, res{typ: "aws_sqs_queue_policy", before: `'queue_url':'https://sqs/1/q','policy':` + doc(doAll)}, true},
		"a count":            {policy, attachment, true},
		"a role's mere list": {policy, role, false},
		"a tag": {
			res{typ: "aws_subnet", before: `'id':'subnet-00000001'`, after: `'tags':{'k':'v'}`},
			res{typ: "aws_ec2_tag", before: `'resource_id':'subnet-00000001','key':'k','value':'v'`}, true,
		},
	} {
		key, claims := judge(tt.parent)[0].Differences[0].Key, judge(tt.owner)[0].Claims
		if slices.Contains(claims, key) != tt.want {
			t.Errorf("%s: the key is %q, and the claims are %q", name, key, claims)
		}
	}
}

// findingEngine hands a finding to the scanner, which alone discloses values.
type findingEngine struct{ explain.Finding }

func (findingEngine) Name() string { return "test" }

func (findingEngine) Targets(context.Context) ([]drift.Target, error) {
	return []drift.Target{{Engine: "test", ID: "t"}}, nil
}

func (e findingEngine) Detect(context.Context, drift.Target) ([]drift.Result, error) {
	r := drift.Resource{Address: "a", Status: drift.InSync, Differences: e.Differences, Suppressed: e.Suppressed, Claims: e.Claims}
	return []drift.Result{{Resources: []drift.Resource{r}}}, nil
}

func TestMasksSurvive(t *testing.T) {
	t.Parallel()
	secretRule := rule(1, 1, `'cidr_blocks':['10.77.0.0/16']`)
	mark := func(r res, name string) res { r.sensitive = name; return r }
	for name, estate := range map[string][]res{
		"split":            {mark(group("", secretRule), "ingress")},
		"absorbed":         {mark(group(secretRule, secretRule), "ingress")},
		"a sibling's mark": {group("", secretRule), mark(groupRule("ingress", 1, "10.77.0.0/16"), "cidr_ipv4")},
		"modified":         {mark(group(secretRule, strings.Replace(secretRule, "{", "{'description':'10.77',", 1)), "ingress")},
		"a name in a key":  {{typ: "aws_iam_role", before: `'id':'10.77','name':'10.77'`, after: role.after, sensitive: "name"}},
		"a statement":      {mark(res{typ: "aws_iam_policy", before: `'policy':` + doc(readAll), after: `'policy':` + doc(readAll, `'Resource':'10.77'`)}, "policy")},
		"tags_all":         {mark(res{typ: "aws_vpc", before: `'id':'v'`, after: `'tags':{'a':'10.77'},'tags_all':{'a':'10.77'}`}, "tags")},
	} {
		f := judge(estate...)[0]
		scanner := drift.Scanner{Engines: []drift.Engine{findingEngine{f}}, ShowValues: true}
		report, _ := scanner.Scan(t.Context())
		if data, _ := json.Marshal(report); strings.Contains(string(data), "10.77") || len(f.Differences)+len(f.Suppressed) == 0 {
			t.Errorf("%s: %s", name, data)
		}
	}
}
