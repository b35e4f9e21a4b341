// Package lookuptest serves, on loopback, the calls that attribution and inventories
// make, by their documented protocols. Its accounts are told apart by access key.
package lookuptest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// Account is that of any access key that is not itself an account's id.
const Account = "123456789012"

// A World is what a server holds.
type World struct {
	Events    []Event
	Resources []Resource
	// Refuse returns the code of the error that a call gets, or "". Calls take turns in it.
	Refuse func(Call) string
	// Rest is the URL that gets the calls to other services, such as moto's.
	Rest string
}

// A Call is one request. Name is what a lookup asked for.
type Call struct {
	Action, Account, Region, Name string
	At                            time.Time
}

// A Server is a running simulator.
type Server struct {
	*httptest.Server
	world World
	mu    sync.Mutex
	calls []Call
}

// Start starts a server, which the caller must close.
func Start(w World) *Server {
	s := &Server{world: w}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Calls returns the calls of one action so far.
func (s *Server) Calls(action string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return c.Action != action })
}

// Config reaches any account. Its retries do not wait.
func (s *Server) Config(_ context.Context, account, region string) (aws.Config, error) {
	return aws.Config{
		Region: region, BaseEndpoint: &s.URL, HTTPClient: s.Client(),
		Credentials: credentials.NewStaticCredentialsProvider(account, "testing", ""),
		Retryer:     func() aws.Retryer { return retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Millisecond) },
	}, nil
}

var signature = regexp.MustCompile(`Credential=(?:(\d{12})|[^/]*)/\d+/([^/]+)/([^/]+)/`)

// A request has the members of all the inputs.
type request struct {
	LookupAttributes             []struct{ AttributeKey, AttributeValue string }
	EndTime                      float64
	MaxResults, ResourcesPerPage int
	NextToken, PaginationToken   string
	Filters                      struct{ FilterString string }
}

type object = map[string]any

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	signed := signature.FindStringSubmatch(r.Header.Get("Authorization"))
	if signed == nil {
		refuse(w, "MissingAuthenticationToken")
		return
	}
	c := Call{Account: cmp.Or(signed[1], Account), Region: signed[2], At: time.Now()}
	_, target, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	switch service := signed[3]; {
	case service == "sts":
		c.Action = "GetCallerIdentity"
	case service == "cloudtrail", service == "tagging", service == "resource-explorer-2":
		c.Action = cmp.Or(target, r.URL.Path[1:])
	case s.world.Rest != "":
		rest, _ := url.Parse(s.world.Rest)
		httputil.NewSingleHostReverseProxy(rest).ServeHTTP(w, r)
		return
	default:
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `<Response><Errors><Error><Code>UnauthorizedOperation</Code></Error></Errors></Response>`)
		return
	}
	var in request
	body, _ := io.ReadAll(r.Body)
	if _ = json.Unmarshal(body, &in); len(in.LookupAttributes) > 0 {
		c.Name = in.LookupAttributes[0].AttributeValue
	}
	if code := s.record(c); code != "" {
		refuse(w, code)
		return
	}
	var out object
	switch c.Action {
	case "GetCallerIdentity":
		fmt.Fprintf(w, `<GetCallerIdentityResponse><GetCallerIdentityResult><Account>%[1]s</Account>
			<Arn>arn:aws:iam::%[1]s:user/scanner</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>`, c.Account)
		return
	case "LookupEvents":
		out = s.lookupEvents(c, in)
	case "GetResources":
		out = s.getResources(c, in)
	case "GetIndex":
		out = object{"State": "ACTIVE", "Type": "LOCAL"}
	case "ListResources":
		out = s.listResources(in)
	}
	if out == nil {
		refuse(w, "ValidationException")
		return
	}
	_ = json.NewEncoder(w).Encode(out)
}

func (s *Server) record(c Call) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls = append(s.calls, c); s.world.Refuse == nil {
		return ""
	}
	return s.world.Refuse(c)
}

// Secret is in every request's parameters, and in the message of every error.
const Secret = "canary-horse-staple"

func refuse(w http.ResponseWriter, code string) {
	w.Header().Set("X-Amzn-Errortype", code)
	w.WriteHeader(cmp.Or(map[string]int{"UnauthorizedException": 401, "ResourceNotFoundException": 404}[code], 400))
	_ = json.NewEncoder(w).Encode(object{"__type": code, "message": Secret})
}

func page(all []object, token string, size int) (items []object, next string) {
	from, _ := strconv.Atoi(token)
	if from+size < len(all) {
		return all[from : from+size], strconv.Itoa(from + size)
	}
	return all[from:], ""
}
