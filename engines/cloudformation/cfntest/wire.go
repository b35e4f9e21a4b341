package cfntest

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"golang.org/x/time/rate"

	"github.com/driftscan/driftscan/internal/pace"
)

const namespace = "http://cloudformation.amazonaws.com/doc/2010-05-15/"

var signature = regexp.MustCompile(`Credential=([^/]+)/\d{8}/([^/]+)/`)

type apiError struct {
	status        int
	code, message string
}

func invalid(format string, args ...any) *apiError {
	return &apiError{http.StatusBadRequest, "ValidationError", fmt.Sprintf(format, args...)}
}

// A request is a call with its parameters, and the stack if it names one.
type request struct {
	Call
	form    url.Values
	stack   *LiveStack
	expired bool
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	req := s.parse(r)
	if s.opts.OnCall != nil {
		s.opts.OnCall(req.Call)
	}
	result, failed, id := s.dispatch(req)
	if pace.Sleep(r.Context(), s.opts.Latency) != nil {
		return
	}
	w.Header().Set("Content-Type", "text/xml")
	w.Header().Set("X-Amzn-Requestid", id)
	root, body := req.Action+"Response", envelope{RequestID: id, Result: &named{req.Action + "Result", result}}
	if failed != nil {
		w.WriteHeader(failed.status)
		blame := "Sender"
		if failed.status >= http.StatusInternalServerError {
			blame = "Receiver"
		}
		root, body = "ErrorResponse", envelope{Error: &errorBody{blame, failed.code, failed.message}, FailedID: id}
	}
	// Writing fails only when the client has gone.
	_ = xml.NewEncoder(w).EncodeElement(body, xml.StartElement{Name: xml.Name{Space: namespace, Local: root}})
}

func (s *Server) parse(r *http.Request) request {
	req := request{form: r.Form, Call: Call{
		Action: r.Form.Get("Action"), Stack: r.Form.Get("StackSetName"),
		Resources: members(r.Form, "LogicalResourceIds"), ExternalID: r.Form.Get("ExternalId"),
	}}
	if m := signature.FindStringSubmatch(r.Header.Get("Authorization")); m != nil {
		req.Region = m[2]
		req.Account, req.expired = s.signer(m[1])
	}
	if role, err := arn.Parse(r.Form.Get("RoleArn")); err == nil {
		req.Account = role.AccountID
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	req.stack = s.find(req.Account, req.Region, r.Form.Get("StackName"))
	if run := s.runs[r.Form.Get("StackDriftDetectionId")]; run != nil && run.stack.in(req.Account, req.Region) {
		req.stack = run.stack
	}
	if req.stack != nil {
		req.Stack = req.stack.spec.Name
	}
	return req
}

func (s *Server) dispatch(req request) (result any, failed *apiError, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if req.Region == "" {
		failed = &apiError{http.StatusForbidden, "MissingAuthenticationToken", "Request is missing Authentication Token"}
	} else if req.expired {
		failed = (&Fault{Code: "ExpiredToken"}).reply(req.Account, req.Action)
	} else if !s.admit(req.Account + "/" + req.Region) {
		failed = (&Fault{Code: "Throttling"}).reply(req.Account, req.Action)
	} else if f := s.faultFor(req.Call); f != nil {
		if f.TakesEffect {
			_, _ = s.act(req)
		}
		failed = f.reply(req.Account, req.Action)
	} else {
		result, failed = s.act(req)
	}
	if failed != nil {
		req.ErrorCode = failed.code
	}
	s.calls = append(s.calls, req.Call)
	return result, failed, s.newID()
}

func (s *Server) admit(place string) bool {
	if s.opts.RateLimit == 0 {
		return true
	}
	if s.limiters[place] == nil {
		s.limiters[place] = rate.NewLimiter(rate.Limit(s.opts.RateLimit), s.opts.Burst)
	}
	return s.limiters[place].Allow()
}

func members(form url.Values, name string) (values []string) {
	for i := 1; form.Has(name + ".member." + strconv.Itoa(i)); i++ {
		values = append(values, form.Get(name+".member."+strconv.Itoa(i)))
	}
	return values
}

// page cuts out the items that a request's NextToken asks for.
func page[T any](req request, items []T, size int) (list[T], string, *apiError) {
	from := 0
	if token := req.form.Get("NextToken"); token != "" {
		if _, err := fmt.Sscanf(token, "from-%d", &from); err != nil || from < 0 {
			return list[T]{}, "", invalid("Invalid NextToken")
		}
	}
	items = items[min(from, len(items)):]
	if len(items) <= size {
		return list[T]{items}, "", nil
	}
	return list[T]{items[:size]}, fmt.Sprintf("from-%d", from+size), nil
}

func wireTime(t time.Time) string { return t.Format("2006-01-02T15:04:05.000Z") }

type envelope struct {
	Result    *named
	Error     *errorBody
	RequestID string `xml:"ResponseMetadata>RequestId,omitempty"`
	FailedID  string `xml:"RequestId,omitempty"`
}

type errorBody struct{ Type, Code, Message string }

// named is an element whose name depends on the action.
type named struct {
	name  string
	value any
}

func (n *named) MarshalXML(e *xml.Encoder, _ xml.StartElement) error {
	return e.EncodeElement(n.value, xml.StartElement{Name: xml.Name{Local: n.name}})
}

type list[T any] struct {
	Members []T `xml:"member"`
}

type keyValue struct{ Key, Value string }

type driftRow struct {
	StackID     string            `xml:"StackId"`
	LogicalID   string            `xml:"LogicalResourceId"`
	PhysicalID  string            `xml:"PhysicalResourceId"`
	Context     *list[keyValue]   `xml:"PhysicalResourceIdContext"`
	Type        string            `xml:"ResourceType"`
	Expected    string            `xml:"ExpectedProperties,omitempty"`
	Actual      string            `xml:"ActualProperties,omitempty"`
	Differences *list[Difference] `xml:"PropertyDifferences"`
	Status      string            `xml:"StackResourceDriftStatus"`
	Reason      string            `xml:"DriftStatusReason,omitempty"`
	Timestamp   string
}

type detectionStatus struct {
	StackID     string `xml:"StackId"`
	DetectionID string `xml:"StackDriftDetectionId"`
	Status      string `xml:"DetectionStatus"`
	Reason      string `xml:"DetectionStatusReason,omitempty"`
	StackStatus string `xml:"StackDriftStatus,omitempty"`
	Drifted     *int   `xml:"DriftedStackResourceCount"`
	Timestamp   string
}

type stackSummary struct {
	StackID                              string `xml:"StackId"`
	StackName, StackStatus, CreationTime string
	ParentID                             string `xml:"ParentId,omitempty"`
	RootID                               string `xml:"RootId,omitempty"`
	Parameters                           *list[parameter]
	Tags                                 *list[keyValue]
}

type parameter struct{ ParameterKey, ParameterValue string }

type resourceSummary struct {
	LogicalID                                          string `xml:"LogicalResourceId"`
	PhysicalID                                         string `xml:"PhysicalResourceId"`
	ResourceType, ResourceStatus, LastUpdatedTimestamp string
	DriftInformation                                   driftInformation
}

type driftInformation struct {
	StackResourceDriftStatus string
	LastCheckTimestamp       string `xml:",omitempty"`
}
