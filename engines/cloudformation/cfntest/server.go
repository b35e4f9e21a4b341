// Package cfntest simulates CloudFormation's drift detection on a loopback
// port, for the real AWS SDK to talk to.
//
// A test adds stacks, changes their resources behind CloudFormation's back and
// injects faults. The simulator follows AWS's API reference and published
// replies; its delays, page size and rate limit are whatever the test says.
// It checks no signature and reads only the key and the region from it.
// It also serves AssumeRole and GetCallerIdentity of STS, which lead to other accounts.
//
// Everything is safe for concurrent use. As in net/http/httptest, a mistake in
// setting a test up, such as malformed JSON or an unknown resource, panics.
package cfntest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/time/rate"
)

// The dummy credentials of [Server.Config] and [Server.Env].
const (
	AccessKeyID     = "cfntest-access-key"
	SecretAccessKey = "cfntest-signing-key"
)

// Options configure a [Server]. Nil means the defaults.
type Options struct {
	// Account is that of the dummy credentials, and of stacks that name none.
	// The default is 123456789012.
	Account string
	// AccountOf, if set, names the account of an access key that the server did not
	// issue, such as one from another mock's STS. The empty string means Account.
	AccountOf func(accessKeyID string) string
	// DelegatedAdmins are the accounts that may act on Account's service-managed StackSets.
	DelegatedAdmins []string
	// SessionLength, if set, ends the session of a role after this time, whatever
	// AssumeRole said that it would last.
	SessionLength time.Duration
	// InProcess opens no port, so only [Server.Config] reaches the server. It then
	// works inside a bubble of testing/synctest.
	InProcess bool
	// Region is that of [Server.Config], and of stacks that name none.
	// The default is us-east-1.
	Region string
	// PageSize is the most items in one reply. The default is 100.
	PageSize int
	// RateLimit is the requests a second that each account and region serves before it
	// answers Throttling. Zero means no limit.
	RateLimit float64
	// Burst is how many requests may come at once under RateLimit.
	// The default is 10.
	Burst int
	// Latency delays every reply.
	Latency time.Duration
	// ClockSkew is added to every time that the server reports.
	ClockSkew time.Duration
	// OnCall runs before each request is served, and may use the server.
	OnCall func(Call)
}

// A Call is one request that the server received.
type Call struct {
	Action  string
	Account string
	Region  string
	// Stack is the name of the stack or StackSet that the call is about, if it exists.
	Stack string
	// Resources are the logical ids to which a detection was limited.
	Resources []string
	// ExternalID is that of an AssumeRole, whose Account is the role's.
	ExternalID string
	// ErrorCode is empty if the call succeeded, and in [Options.OnCall].
	ErrorCode string
}

// A Server is a simulated CloudFormation for every account and region.
type Server struct {
	// URL is the endpoint, in the form that AWS_ENDPOINT_URL takes.
	URL string

	opts Options
	http *httptest.Server

	mu       sync.Mutex
	stacks   []*LiveStack
	sets     []*LiveStackSet
	sessions map[string]session
	runs     map[string]*run
	faults   []*Fault
	limiters map[string]*rate.Limiter
	calls    []Call
	serial   int
	clock    time.Time
}

// NewServer starts a server with no stacks. The caller must close it.
func NewServer(opts *Options) *Server {
	s := &Server{runs: map[string]*run{}, sessions: map[string]session{}, limiters: map[string]*rate.Limiter{}}
	if opts != nil {
		s.opts = *opts
	}
	if s.opts.PageSize < 0 || s.opts.RateLimit < 0 || s.opts.Burst < 0 {
		panic("cfntest: PageSize, RateLimit and Burst must not be negative")
	}
	s.opts.Account = cmp.Or(s.opts.Account, "123456789012")
	s.opts.Region = cmp.Or(s.opts.Region, "us-east-1")
	s.opts.PageSize = cmp.Or(s.opts.PageSize, 100)
	s.opts.Burst = cmp.Or(s.opts.Burst, 10)
	s.URL = "http://cfntest.invalid"
	if !s.opts.InProcess {
		s.http = httptest.NewServer(http.HandlerFunc(s.serve))
		s.URL = s.http.URL
	}
	return s
}

// Close stops the server.
func (s *Server) Close() {
	if s.http != nil {
		s.http.Close()
	}
}

// inProcess is an HTTP client that hands each request to the server.
type inProcess struct{ server *Server }

func (c inProcess) Do(r *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	c.server.serve(reply, r)
	return reply.Result(), r.Context().Err()
}

// Config returns an SDK configuration that reaches only this server. It takes
// nothing from the environment.
func (s *Server) Config() aws.Config {
	cfg := aws.Config{
		Region:       s.opts.Region,
		BaseEndpoint: aws.String(s.URL),
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: AccessKeyID, SecretAccessKey: SecretAccessKey}, nil
		}),
	}
	if s.opts.InProcess {
		cfg.HTTPClient = inProcess{s}
	}
	return cfg
}

// Env returns the variables that send a subprocess's AWS calls to this server.
// A process that uses another mock for other services needs only
// AWS_ENDPOINT_URL_CLOUDFORMATION set to [Server.URL].
func (s *Server) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + s.URL,
		"AWS_ENDPOINT_URL_CLOUDFORMATION=" + s.URL,
		"AWS_ENDPOINT_URL_STS=" + s.URL, // the SDK assumes a profile's role without looking at AWS_ENDPOINT_URL
		"AWS_REGION=" + s.opts.Region,
		"AWS_ACCESS_KEY_ID=" + AccessKeyID,
		"AWS_SECRET_ACCESS_KEY=" + SecretAccessKey,
		"AWS_SESSION_TOKEN=",
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Calls returns the requests for one action, such as "DetectStackDrift", in
// the order in which they were served. The empty action means all of them.
func (s *Server) Calls(action string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	var calls []Call
	for _, c := range s.calls {
		if action == "" || c.Action == action {
			calls = append(calls, c)
		}
	}
	return calls
}

// now never repeats a time, although the wire has only milliseconds: a row of
// one run must not look as new as the start of the next.
func (s *Server) now() time.Time {
	t := time.Now().Add(s.opts.ClockSkew).UTC().Truncate(time.Millisecond)
	if !t.After(s.clock) {
		t = s.clock.Add(time.Millisecond)
	}
	s.clock = t
	return t
}

func (s *Server) newID() string {
	s.serial++
	return fmt.Sprintf("%08x-0000-4000-8000-%012x", s.serial, s.serial)
}
