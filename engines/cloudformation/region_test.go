package cloudformation_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

// The Scanner runs here too, so the count of calls shows that only one layer retries.
func TestFailedCalls(t *testing.T) {
	type testCase struct {
		code   string
		status int
		kind   drift.ErrorKind
		calls  int
	}
	each(t, map[string]testCase{
		"throttled":   {"Throttling", 0, drift.ErrThrottled, 10},
		"HTTP 429":    {"Busy", 429, drift.ErrThrottled, 10},
		"internal":    {"InternalFailure", 0, drift.ErrRead, 10},
		"gateway":     {"GatewayTimeout", 504, drift.ErrNetwork, 10},
		"denied":      {"AccessDenied", 0, drift.ErrPermission, 1},
		"expired":     {"ExpiredToken", 0, drift.ErrCredentials, 1},
		"new refusal": {"ValidationError", 0, drift.ErrRead, 1},
	}, func(t *testing.T, tc testCase) {
		c := newCloud(t, nil)
		c.add("app", queue("A"))
		c.Fail(cfntest.Fault{Action: start, Code: tc.code, HTTPStatus: tc.status, Message: "bad value " + canary})
		rep := c.scan()
		c.want(rep, "app UNKNOWN !"+string(tc.kind)+": A=not_reached")
		c.wantCalls(start, tc.calls)
		wantNoText(t, c.output(rep), canary)
		if rep.Results[0].Error.Hint == "" {
			t.Error("no hint")
		}
	})
}

func TestConfiguredAttemptsAreKept(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.cfg = loadConfig(t, c.URL, config.WithRetryMaxAttempts(2), config.WithRetryMode(aws.RetryModeAdaptive))
	c.Fail(cfntest.Fault{Code: "Throttling"})
	c.want(c.scan(), "us-east-1 UNKNOWN !throttled:")
	c.wantCalls("", 2)
}

func TestRetriesDoNotRunOutInALargeScan(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	for i := range 25 {
		name := fmt.Sprint("app", i)
		c.add(name, queue("A"))
		c.Fail(cfntest.Fault{Stack: name, Times: 6})
	}
	if rep := c.scan(); rep.Failed() || rep.Counts().InSync != 25 {
		t.Error(text(t, rep))
	}
}

func TestEachRegionHasItsOwnPace(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.add("app", queue("A"))
	c.Fail(cfntest.Fault{Region: "eu-west-1", Code: "Throttling", Times: 3})
	c.opts.Regions, c.opts.RequestsPerSecond = []string{"eu-west-1", "us-east-1"}, 1000
	e := c.engine()
	c.want(c.scanWith(t.Context(), e), "app IN_SYNC: A=IN_SYNC")
	if throttled, other := e.Rate("eu-west-1"), e.Rate("us-east-1"); throttled > 600 || other != 1000 {
		t.Errorf("rates: %v in the throttled region, %v in the other", throttled, other)
	}
}

func TestPaceFindsTheRateLimit(t *testing.T) {
	t.Parallel()
	synctest.Test(t, findTheRateLimit)
}

func findTheRateLimit(t *testing.T) {
	c := newCloud(t, &cfntest.Options{RateLimit: 40, Burst: 5, InProcess: true})
	for i := range 20 {
		c.add(fmt.Sprint("app", i), queue("A"))
	}
	c.opts.RequestsPerSecond, c.opts.PollInterval = 0, 100*time.Millisecond
	e := c.engine()
	initial := e.Rate("us-east-1")
	rep := c.scanWith(t.Context(), e)
	throttled := 0
	for _, call := range c.Calls("") {
		if call.ErrorCode != "" {
			throttled++
		}
	}
	if rep.Counts().InSync != 20 || throttled > 25 || e.Rate("us-east-1") <= initial {
		t.Errorf("%+v, %d calls throttled, rate from %v to %v", rep.Counts(), throttled, initial, e.Rate("us-east-1"))
	}
}

func TestInfiniteRate(t *testing.T) {
	t.Parallel()
	c := newCloud(t, nil)
	c.add("app", queue("A"))
	c.Fail(cfntest.Fault{Code: "Throttling", Times: 3})
	c.opts.RequestsPerSecond = math.Inf(1)
	c.want(c.scan(), "app IN_SYNC: A=IN_SYNC")
}

func TestBrokenEndpoints(t *testing.T) {
	type testCase struct {
		serve   http.HandlerFunc
		timeout time.Duration
		says    string
	}
	each(t, map[string]testCase{
		"drops the connection": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, time.Minute, "did not reach"},
		"never answers": {func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}, 30 * time.Millisecond, "no reply within"},
		"is a web page": {func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "<html><body>"+canary+"</body></html>")
		}, time.Minute, "not from CloudFormation"},
	}, func(t *testing.T, tc testCase) {
		var calls atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			tc.serve(w, r)
		}))
		defer server.Close()
		c := newCloud(t, nil)
		c.cfg = loadConfig(t, server.URL)
		e := c.engine()
		e.SetReplyTimeout(tc.timeout)
		rep := c.scanWith(t.Context(), e)
		c.want(rep, "us-east-1 UNKNOWN !network:")
		wantText(t, c.output(rep), tc.says)
		wantNoText(t, c.output(rep), canary)
		if calls.Load() > 4 {
			t.Errorf("%d attempts", calls.Load())
		}
	})
}

func TestReplyCutShortIsRetriedQuietly(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.Header().Set("Content-Length", "1000")
		}
		_, _ = io.WriteString(w, "<DescribeStacksResponse><DescribeStacksResult/></DescribeStacksResponse>")
	}))
	defer server.Close()
	c := newCloud(t, nil)
	c.cfg = loadConfig(t, server.URL, config.WithLogger(logging.NewStandardLogger(&c.log)))
	if _, err := c.engine().Targets(t.Context()); err != nil || calls.Load() != 2 || c.log.Len() > 0 {
		t.Errorf("%d calls, the error %v and the log %q", calls.Load(), err, &c.log)
	}
}

func TestMissingCredentials(t *testing.T) {
	each(t, map[string]aws.CredentialsProvider{
		"none": nil,
		"failing": aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{}, errors.New("the process printed " + canary)
		}),
	}, func(t *testing.T, provider aws.CredentialsProvider) {
		c := newCloud(t, nil)
		c.cfg.Credentials = provider
		rep := c.scan()
		c.want(rep, "us-east-1 UNKNOWN !credentials:")
		wantNoText(t, c.output(rep), canary)
		c.wantCalls("", 0)
	})
}
