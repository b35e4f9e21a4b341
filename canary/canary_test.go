package canary_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/driftscan/driftscan/canary"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/internal/taggingtest"
	"github.com/driftscan/driftscan/report/notify"
)

// A trial is a canary that would succeed.
type trial struct {
	canary.Canary
	cloud  *taggingtest.Cloud
	cancel context.CancelFunc
	// status is the webhook's answer.
	status int
	heard  chan string
}

func newTrial(t testing.TB) *trial {
	tr := &trial{cloud: taggingtest.New(t), status: http.StatusOK, heard: make(chan string, 10)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		tr.heard <- string(body)
		w.WriteHeader(tr.status)
	}))
	t.Cleanup(server.Close)
	sink, err := notify.NewWebhook(server.URL, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	cfg := tr.cloud.Config()
	cfg.BaseEndpoint = &tr.cloud.URL
	engine := cloudformation.New(cfg, &cloudformation.Options{PollInterval: time.Millisecond})
	tr.Canary = canary.Canary{
		ARN: taggingtest.Topic, Config: cfg, Confirm: func(context.Context, string) bool { return true },
		Scanner:  &drift.Scanner{Engines: []drift.Engine{engine}, Retries: -1},
		FollowUp: &notify.FollowUp{Notifier: notify.Notifier{Routes: []notify.Route{{Name: "pager", Sink: sink, Severity: drift.High}}}},
	}
	return tr
}

const setAndRemoved = "TagResources UntagResources"

func TestThePipeFires(t *testing.T) {
	t.Parallel()
	for _, history := range []string{"", t.TempDir()} {
		tr := newTrial(t)
		tr.FollowUp.History = history
		for i := range 2 { // a history must not take the second canary for old news
			outcome, err := tr.Run(t.Context())
			if err != nil || outcome.Address != "Topic" || !slices.Equal(outcome.Routes, []string{"pager"}) {
				t.Fatalf("history %q, run %d: %v, %v", history, i, outcome, err)
			}
			if alert := <-tr.heard; !strings.Contains(alert, canary.TagKey) {
				t.Errorf("the alert lacks the tag: %s", alert)
			}
		}
		report, _ := tr.Scanner.Scan(t.Context())
		if tr.cloud.Writes() != setAndRemoved+" "+setAndRemoved || report.Status() != drift.VerdictInSync {
			t.Errorf("after %s the stack is %s", tr.cloud.Writes(), report.Status())
		}
	}
}

func TestItSaysWhyNot(t *testing.T) {
	t.Parallel()
	refusing := func(action string) func(*trial) {
		return func(tr *trial) {
			tr.cloud.Answer(action, http.StatusOK, fmt.Sprintf(`{"FailedResourcesMap": {%q: {"StatusCode": 403, "ErrorCode": "AccessDenied"}}}`, tr.ARN))
		}
	}
	for name, tc := range map[string]struct {
		arrange      func(*trial)
		says, writes string
	}{
		"an ignore rule": {func(tr *trial) {
			tr.Scanner.Rules.Ignore = []drift.IgnoreRule{{Match: drift.Match{Path: "tags"}, Reason: "tags are noisy"}}
		}, "suppressed: ignored: tags are noisy", setAndRemoved},
		"a type that is not checked": {func(tr *trial) { tr.ARN = taggingtest.Hook }, "Custom::Hook has no drift detection", setAndRemoved},
		"not managed":                {func(tr *trial) { tr.ARN += "-other" }, "no scanned target manages", setAndRemoved},
		"a blind read": {func(tr *trial) {
			tr.cloud.Stack.ForceRow("Topic", cfntest.Row{Status: "IN_SYNC"})
		}, "IN_SYNC, without the tag", setAndRemoved},
		"a failed scan": {func(tr *trial) {
			tr.cloud.Fail(cfntest.Fault{Action: "DetectStackDrift", Code: "AccessDenied"})
		}, "could not be read", setAndRemoved},
		"no route":         {func(tr *trial) { tr.FollowUp.Routes[0].Only = notify.Failures }, "no route takes drift", setAndRemoved},
		"a failed alert":   {func(tr *trial) { tr.status = http.StatusForbidden }, "pager", setAndRemoved},
		"an interrupt":     {func(tr *trial) { tr.Scanner.Progress = func(drift.Event) { tr.cancel() } }, "cancelled", setAndRemoved},
		"no confirmation":  {func(tr *trial) { tr.Confirm = func(context.Context, string) bool { return false } }, "not confirmed", ""},
		"a pattern":        {func(tr *trial) { tr.ARN = "arn:aws:s3:::*" }, "not the ARN of one resource", ""},
		"another account":  {func(tr *trial) { tr.ARN = strings.Replace(tr.ARN, "1234", "9999", 1) }, "credentials are for 123456789012", ""},
		"tagging refused":  {refusing("TagResources"), "tag:TagResources failed for this resource with AccessDenied", ""},
		"removal refused":  {refusing("UntagResources"), "may still be on the resource", "TagResources"},
		"an unsure answer": {func(tr *trial) { tr.cloud.Answer("TagResources", http.StatusOK, "<html>") }, "tag:TagResources", "UntagResources"},
		"a tag of its own": {func(tr *trial) {
			tr.cloud.Answer("GetResources", http.StatusOK,
				fmt.Sprintf(`{"ResourceTagMappingList": [{"ResourceARN": %q, "Tags": [{"Key": "drift-canary", "Value": "ours"}]}]}`, tr.ARN))
		}, "of its own", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t)
			var ctx context.Context
			ctx, tr.cancel = context.WithCancel(t.Context())
			defer tr.cancel()
			tc.arrange(tr)
			_, err := tr.Run(ctx)
			if _, classified := errors.AsType[*drift.Error](err); !classified || !strings.Contains(err.Error(), tc.says) || tr.cloud.Writes() != tc.writes {
				t.Errorf("got %v after the writes %q, want %q after %q", err, tr.cloud.Writes(), tc.says, tc.writes)
			}
		})
	}
}

func TestTheTagGoesAfterARetry(t *testing.T) {
	t.Parallel()
	type answer struct {
		carriedOut bool
		status     int
		code       string
	}
	for action, answers := range map[string][]answer{
		"TagResources":   {{true, http.StatusServiceUnavailable, "InternalServiceException"}, {false, http.StatusBadRequest, "ExpiredTokenException"}},
		"UntagResources": {{false, http.StatusBadRequest, "ConcurrentModificationException"}},
	} {
		tr := newTrial(t)
		tr.Config.Retryer = func() aws.Retryer { return retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Millisecond) }
		tr.Config.HTTPClient = smithyhttp.ClientDoFunc(func(req *http.Request) (*http.Response, error) {
			if !strings.HasSuffix(req.Header.Get("X-Amz-Target"), "."+action) || len(answers) == 0 {
				return http.DefaultClient.Do(req)
			}
			next := answers[0]
			if answers = answers[1:]; next.carriedOut {
				if resp, err := http.DefaultClient.Do(req); err == nil {
					_ = resp.Body.Close()
				}
			}
			reply := httptest.NewRecorder()
			http.Error(reply, fmt.Sprintf(`{"__type": %q}`, next.code), next.status)
			return reply.Result(), nil
		})
		if _, err := tr.Run(t.Context()); tr.cloud.Writes() != setAndRemoved || len(answers) > 0 {
			t.Errorf("%s: the writes are %q, with %v", action, tr.cloud.Writes(), err)
		}
	}
}

func TestOnlyTheProgramImportsTheCanary(t *testing.T) {
	t.Parallel()
	const module = "github.com/driftscan/driftscan/"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{range .Deps}}{{if eq . "`+module+`canary"}}{{$.ImportPath}}{{end}}{{end}}`, module+"...").Output()
	if got := strings.Fields(string(out)); err != nil || !slices.Equal(got, []string{module + "examples/driftscan"}) {
		t.Errorf("the canary is imported by %v (%v)", got, err)
	}
}

// BenchmarkRun makes a trial beside resources that are in sync.
func BenchmarkRun(b *testing.B) {
	for _, records := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			var others drifttest.Engine
			for i := range records {
				others.Add(fmt.Sprint("root", i/50), "thing", fmt.Sprint("thing.r", i), nil)
			}
			tr := newTrial(b)
			tr.Scanner.Engines = append(tr.Scanner.Engines, &others)
			for b.Loop() {
				if _, err := tr.Run(b.Context()); err != nil {
					b.Fatal(err)
				}
				<-tr.heard
			}
		})
	}
}
