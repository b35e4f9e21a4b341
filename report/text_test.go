package report_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

var update = flag.Bool("update", false, "rewrite testdata/sample.txt")

func TestTextLayout(t *testing.T) {
	const golden = "testdata/sample.txt"
	got := textOf(t, sample(), nil)
	if *update {
		must(t, os.WriteFile(golden, []byte(got), 0o644))
	}
	want, err := os.ReadFile(golden)
	must(t, err)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestTextLeadsWithTheVerdict(t *testing.T) {
	clean, limited := resource("a.b", drift.InSync), unread("a.c", drift.ReasonUnsupported)
	for want, rep := range map[string]*drift.Report{
		"IN_SYNC: no drift in 1 resource":                   scanned(false, root("a", clean)),
		"IN_SYNC: no drift in 1 resource; 1 not checked":    scanned(false, root("a", clean, limited)),
		"NOT_CHECKED: nothing could be checked":             scanned(false, root("a", limited)),
		"DRIFTED: 1 resource drifted in 1 of 2 targets":     scanned(false, root("a", clean), root("b", resource("a.b", drift.Deleted))),
		"UNKNOWN: 1 of 1 target could not be fully scanned": scanned(false, root("a", clean, unread("a.c", drift.ReasonStale))),
		"UNKNOWN: the scan failed":                          scanned(false),
	} {
		if got, _, _ := strings.Cut(textOf(t, rep, nil), "\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTextDifferences(t *testing.T) {
	policy := func(action string) string {
		return `{"Statement":[{"Effect":"Allow","Action":"s3:ListBucket","Resource":"*"},{"Effect":"Allow","Action":"` + action + `","Resource":"*"}]}`
	}
	for _, test := range []struct {
		difference drift.Difference
		want       []string
	}{
		{add("ingress", []any{openPort(22), openPort(80)}), []string{"+ ingress  tcp 22 from 0.0.0.0/0", "+ ingress  tcp 80 from 0.0.0.0/0"}},
		{remove("egress", object{"protocol": "-1", "from_port": 0, "to_port": 0, "self": true}), []string{"- egress  all traffic to (this group)"}},
		{add("ingress", object{"protocol": "icmp", "from_port": 8, "to_port": -1, "description": "ping"}), []string{`+ ingress  icmp type 8 code -1  {description: "ping"}`}},
		{
			add("/SecurityGroupIngress/1", object{"IpProtocol": "udp", "FromPort": 1, "ToPort": 99, "CidrIpv6": "::/0"}),
			[]string{"+ ingress  udp 1-99 from ::/0  at /SecurityGroupIngress/1"},
		},
		{change("ingress[0]", openPort(443), openPort(22)), []string{"~ ingress[0]  tcp 443 from 0.0.0.0/0 -> tcp 22 from 0.0.0.0/0"}},
		{change("name", nil, "null"), []string{`~ name  null -> "null"`}},
		{change("name", "a", `b" -> "c`), []string{`~ name  "a" -> "b\" -> \"c"`}},
		{change("user_data", "a", "b"), []string{"~ user_data  (withheld) -> (withheld)"}},
		{change("config", object{"token": "a"}, object{"token": "b"}), []string{"~ config  {} -> {}", "withheld: config.token"}},
		{change("ports", []any{1, 2}, []any{2, 1}), []string{"~ ports  [1, 2] -> [2, 1]"}},
		{add("route", object{"cidr_block": "0.0.0.0/0", "a": nil, "b": nil, "c": []any{}}), []string{`+ route  {cidr_block: "0.0.0.0/0"} (and 3 empty fields)`}},
		{change("policy", policy("s3:GetObject"), policy("*")), []string{
			`- policy.Statement  {Action: "s3:GetObject", Effect: "Allow", Resource: "*"}`,
			`+ policy.Statement  {Action: "*", Effect: "Allow", Resource: "*"}`,
		}},
	} {
		text := textOf(t, scanned(false, root("a", resource("a.b", drift.Modified, test.difference))), nil)
		var got []string
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, "           ") {
				got = append(got, strings.TrimSpace(line))
			}
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

func TestTextCountsWhatItLeavesOut(t *testing.T) {
	var results []drift.Result
	var resources []drift.Resource
	for i := range 30 {
		results = append(results, failedRoot(fmt.Sprintf("root%02d", i), drift.Errorf(drift.ErrCredentials, "the token has expired")))
		resources = append(resources, unread(fmt.Sprintf("a.r%02d", i), drift.ReasonReadFailed, fmt.Sprint("error ", i)))
	}
	resources = append(resources, resource("a.long", drift.Modified, add("description", strings.Repeat("word ", 2000))))
	text := textOf(t, scanned(false, append(results, root("big", resources...))...), &report.Options{Width: 5000})
	for _, want := range []string{"the token has expired", "in 29 more targets: root01", "and 24 more", "20 read_failed: a.r10", "more bytes are in the JSON report"} {
		if strings.Count(text, want) != 1 {
			t.Errorf("want %q once in\n%s", want, text)
		}
	}
}

func TestTextEscapes(t *testing.T) {
	for name, want := range map[string]string{
		"a\x1b[2Jb":       `a\x1b[2Jb`,
		"a\r\nIN_SYNC":    `a\r\nIN_SYNC`,
		"a\u202eb\u200bc": `a\u202eb\u200bc`,
		"a\xffb":          `a\xffb`,
		"##[error]":       `#\x23[error]`,
		"##teamcity[x]":   `#\x23teamcity[x]`,
		"größe-名前":        "größe-名前",
	} {
		if text := textOf(t, scanned(false, root(name, resource(name, drift.Deleted))), nil); strings.Count(text, want) != 2 {
			t.Errorf("want %s twice in\n%s", want, text)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEveryFormat(t *testing.T) {
	for _, format := range report.Formats() {
		var out strings.Builder
		must(t, format.Write(&out, sample(), nil))
		drifted := "aws_security_group.app"
		if format.Name == "prometheus" { // it names no resource
			drifted = "driftscan_scan_drifted 1"
		}
		if !strings.Contains(out.String(), drifted) || strings.Contains(out.String(), canary) {
			t.Errorf("%s lacks the drift or has the secret:\n%s", format.Name, &out)
		}
		if err := format.Write(fullDisk{}, sample(), nil); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s on a full disk: %v", format.Name, err)
		}
		if format.Write(io.Discard, nil, nil) == nil {
			t.Errorf("%s wrote a nil report", format.Name)
		}
		if named, err := report.FormatNamed(strings.ToUpper(format.Name)); err != nil || named.Name != format.Name {
			t.Errorf("%s by name: %q, %v", format.Name, named.Name, err)
		}
	}
}
