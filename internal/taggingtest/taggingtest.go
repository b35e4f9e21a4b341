// Package taggingtest puts the tagging API in front of a simulated stack. Moto
// can list tags, but cannot set or remove them for most types.
package taggingtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

// The ARNs of the stack's resources: one that CloudFormation checks, and one that it does not.
const (
	Topic = "arn:aws:sns:us-east-1:123456789012:orders"
	Hook  = "arn:aws:lambda:us-east-1:123456789012:function:hook"
)

// A Cloud serves the tagging API, STS and CloudFormation at URL.
type Cloud struct {
	*cfntest.Server
	URL   string
	Stack *cfntest.LiveStack

	mu      sync.Mutex
	tags    map[string]string // the value of the one tag, by ARN
	writes  []string
	replies map[string]reply
}

type reply struct {
	status int
	body   string
}

// New starts a cloud with the stack "shop".
func New(t testing.TB) *Cloud {
	c := &Cloud{Server: cfntest.NewServer(nil), tags: map[string]string{}, replies: map[string]reply{}}
	t.Cleanup(c.Close)
	c.Stack = c.AddStack(cfntest.Stack{Name: "shop", Resources: []cfntest.Resource{
		{LogicalID: "Topic", Type: "AWS::SNS::Topic", PhysicalID: Topic, Properties: `{"Tags": [{"Key": "team", "Value": "shop"}]}`},
		{LogicalID: "Hook", Type: "Custom::Hook", PhysicalID: Hook, Unsupported: true},
	}})
	behind, err := url.Parse(*c.Config().BaseEndpoint)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(behind)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, action, ok := strings.Cut(r.Header.Get("X-Amz-Target"), "."); ok {
			c.serve(w, r, action)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	c.URL = front.URL
	return c
}

// Answer has an action reply with this, and do nothing.
func (c *Cloud) Answer(action string, status int, body string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replies[action] = reply{status, body}
}

// Writes returns the actions that changed a tag.
func (c *Cloud) Writes() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(c.writes, " ")
}

func (c *Cloud) serve(w http.ResponseWriter, r *http.Request, action string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var in struct {
		ResourceARNList, TagKeys []string
		Tags                     map[string]string
	}
	if json.NewDecoder(r.Body).Decode(&in) != nil || len(in.ResourceARNList) != 1 {
		http.Error(w, `{"__type": "InvalidParameterException"}`, http.StatusBadRequest)
		return
	}
	if fixed, ok := c.replies[action]; ok {
		http.Error(w, fixed.body, fixed.status)
		return
	}
	const key = "drift-canary"
	arn, body := in.ResourceARNList[0], "{}"
	switch {
	case action == "GetResources" && c.tags[arn] != "":
		body = fmt.Sprintf(`{"ResourceTagMappingList": [{"ResourceARN": %q, "Tags": [{"Key": %q, "Value": %q}]}]}`, arn, key, c.tags[arn])
	case action == "TagResources":
		if c.tags[arn], c.writes = in.Tags[key], append(c.writes, action); arn == Topic {
			c.Stack.SetProperty("Topic", "/Tags/-", fmt.Sprintf(`{"Key": %q, "Value": %q}`, key, in.Tags[key]))
		}
	case action == "UntagResources" && len(in.TagKeys) == 1 && in.TagKeys[0] == key:
		if c.writes = append(c.writes, action); arn == Topic && c.tags[arn] != "" {
			c.Stack.RemoveProperty("Topic", "/Tags/1")
		}
		delete(c.tags, arn)
	}
	_, _ = fmt.Fprint(w, body)
}
