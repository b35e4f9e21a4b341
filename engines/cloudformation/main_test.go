package cloudformation_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	_ "github.com/driftscan/driftscan/internal/seeded"
	"github.com/driftscan/driftscan/report"
)

// TestMain replaces the machine's AWS settings, so that no call can leave it.
func TestMain(m *testing.M) {
	nowhere := httptest.NewServer(http.NotFoundHandler())
	defer nowhere.Close()
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": cfntest.AccessKeyID, "AWS_SECRET_ACCESS_KEY": cfntest.SecretAccessKey,
		"AWS_REGION": "us-east-1", "AWS_ENDPOINT_URL": nowhere.URL, "AWS_EC2_METADATA_DISABLED": "true",
		"HTTPS_PROXY": nowhere.URL, "NO_PROXY": "", "no_proxy": "", // for a call that ignores the endpoint
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		if err := os.Setenv(name, value); err != nil {
			log.Panic(err)
		}
	}
	m.Run()
}

const (
	prefix = "123456789012/us-east-1/"

	listStacks    = "DescribeStacks"
	listResources = "ListStackResources"
	start         = "DetectStackDrift"
	poll          = "DescribeStackDriftDetectionStatus"
	readRows      = "DescribeStackResourceDrifts"
	getTemplate   = "GetTemplate"
	assumeRole    = "AssumeRole"
	startSet      = "DetectStackSetDrift"
	readInstance  = "ListStackInstanceResourceDrifts"
)

var harmless = []string{
	listStacks, listResources, start, poll, readRows, getTemplate, assumeRole, "GetCallerIdentity",
	"ListStackSets", "DescribeStackSet", "ListStackInstances", "DescribeStackInstance",
	startSet, "DescribeStackSetOperation", "ListStackSetOperationResults", readInstance,
}

// tester is what testing.T, testing.B and rapid.T have in common.
type tester interface {
	Helper()
	Cleanup(func())
	Context() context.Context
	Errorf(string, ...any)
	Fatalf(string, ...any)
}

func loadConfig(t tester, url string, more ...func(*config.LoadOptions) error) aws.Config {
	cfg, err := config.LoadDefaultConfig(t.Context(), append(more, config.WithBaseEndpoint(url))...)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return cfg
}

// A cloud is a simulator, and the settings for scanning it without long waits.
type cloud struct {
	*cfntest.Server
	t          tester
	cfg        aws.Config
	opts       cloudformation.Options
	showValues bool
	log        bytes.Buffer
}

// newCloud also holds every test to the promise that a scan changes nothing.
func newCloud(t tester, opts *cfntest.Options) *cloud {
	c := &cloud{Server: cfntest.NewServer(opts), t: t}
	if c.cfg = c.Config(); c.cfg.HTTPClient == nil {
		c.cfg = loadConfig(t, c.URL)
	}
	c.opts = cloudformation.Options{
		PollInterval: time.Millisecond, RequestsPerSecond: 1e6,
		Logger: slog.New(slog.NewTextHandler(&c.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	t.Cleanup(func() {
		c.Close()
		for _, call := range c.Calls("") {
			if !slices.Contains(harmless, call.Action) {
				t.Errorf("the engine called %s, which is not known to be harmless", call.Action)
			}
		}
	})
	return c
}

func queue(id string) cfntest.Resource {
	return cfntest.Resource{LogicalID: id, Type: "AWS::SQS::Queue", Properties: `{"DelaySeconds":5}`}
}

func queues(n int) (resources []cfntest.Resource) {
	for i := range n {
		resources = append(resources, queue(fmt.Sprintf("Q%03d", i)))
	}
	return resources
}

func unsupported(id string) cfntest.Resource {
	return cfntest.Resource{LogicalID: id, Type: "AWS::CloudFormation::WaitCondition", Unsupported: true}
}

func nested(id string, resources ...cfntest.Resource) cfntest.Resource {
	return cfntest.Resource{LogicalID: id, Nested: &cfntest.Stack{Resources: resources}}
}

func (c *cloud) add(name string, resources ...cfntest.Resource) *cfntest.LiveStack {
	return c.AddStack(cfntest.Stack{Name: name, Resources: resources})
}

func modify(st *cfntest.LiveStack, id string) { st.SetProperty(id, "/DelaySeconds", "9") }

func (c *cloud) engine() *cloudformation.Engine { return cloudformation.New(c.cfg, &c.opts) }

func (c *cloud) scan() *drift.Report { return c.scanWith(c.t.Context(), c.engine()) }

func (c *cloud) scanWith(ctx context.Context, e *cloudformation.Engine) *drift.Report {
	scanner := drift.Scanner{Engines: []drift.Engine{e}, ShowValues: c.showValues, RetryDelay: time.Millisecond}
	rep, _ := scanner.Scan(ctx) // the report has the error too
	return rep
}

// want checks a report, with one line for each result:
//
//	name VERDICT !error_kind: Address=STATUS Address=reason
func (c *cloud) want(rep *drift.Report, lines ...string) {
	c.t.Helper()
	var got []string
	for _, result := range rep.Results {
		line := strings.TrimPrefix(result.Target.ID, prefix) + " " + string(result.Status())
		if result.Error != nil {
			line += " !" + string(result.Error.Kind)
		}
		line += ":"
		for _, r := range result.Resources {
			line += " " + r.Address + "=" + cmp.Or(string(r.Reason), string(r.Status))
		}
		got = append(got, line)
	}
	if !slices.Equal(got, lines) {
		c.t.Errorf("got\n\t%s\nwant\n\t%s\nreport:\n%s", strings.Join(got, "\n\t"), strings.Join(lines, "\n\t"), text(c.t, rep))
	}
}

// wantTargets checks a discovery: the ids, then scope!kind for each error.
func (c *cloud) wantTargets(e *cloudformation.Engine, want string) {
	c.t.Helper()
	targets, err := e.Targets(c.t.Context())
	var got []string
	for _, target := range targets {
		got = append(got, strings.TrimPrefix(target.ID, prefix))
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			got = append(got, drift.AsError(part).Scope+"!"+string(drift.AsError(part).Kind))
		}
	} else if err != nil {
		got = append(got, err.Error())
	}
	if got := strings.Join(got, " "); got != want {
		c.t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func (c *cloud) wantCalls(action string, n int) {
	c.t.Helper()
	if got := len(c.Calls(action)); got != n {
		c.t.Errorf("%d calls of %s, want %d", got, action, n)
	}
}

func text(t tester, rep *drift.Report) string {
	var b strings.Builder
	if err := report.Text(&b, rep, nil); err != nil {
		t.Fatalf("%v", err)
	}
	return b.String()
}

// output returns all that a user could come to see of a scan.
func (c *cloud) output(rep *drift.Report) string {
	var b strings.Builder
	if err := report.JSON(&b, rep); err != nil {
		c.t.Fatalf("%v", err)
	}
	fmt.Fprintf(&b, "%s %+v %#v %s", text(c.t, rep), rep, rep, &c.log)
	for _, result := range rep.Results {
		if result.Error != nil {
			fmt.Fprintf(&b, "%+v", result.Error.Cause)
		}
	}
	return b.String()
}

func wantText(t tester, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from %s", part, got)
		}
	}
}

func wantNoText(t tester, got, part string) {
	t.Helper()
	if i := strings.Index(strings.ToLower(got), strings.ToLower(part)); i >= 0 {
		t.Errorf("%q shows in ...%s...", part, got[max(0, i-200):min(len(got), i+100)])
	}
}

// each runs a parallel subtest for each case.
func each[T any](t *testing.T, cases map[string]T, run func(*testing.T, T)) {
	t.Parallel()
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, tc)
		})
	}
}
