package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/goccy/go-yaml"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
	"github.com/driftscan/driftscan/report"
)

const (
	topicARN = "arn:aws:sns:us-east-1:123456789012:drift"
	event    = `{"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}}`
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// deploy returns the function, and the messages that reach an SNS which answers with a status.
func deploy(t *testing.T, status int, env map[string]string) (lambda.Handler, *cfntest.Server, chan string) {
	server := cfntest.NewServer(nil)
	t.Cleanup(server.Close)
	messages := make(chan string, 10)
	topic := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.WriteHeader(status); status != http.StatusOK || r.FormValue("Action") != "Publish" || r.FormValue("TopicArn") != topicARN {
			fmt.Fprint(w, `<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>`)
			return
		}
		messages <- r.FormValue("Message")
		fmt.Fprint(w, `<PublishResponse><PublishResult><MessageId>1</MessageId></PublishResult></PublishResponse>`)
	}))
	t.Cleanup(topic.Close)
	cfg := server.Config()
	cfg.BaseEndpoint = aws.String(topic.URL)
	env["TOPIC_ARN"] = topicARN
	f, err := newFunction(cfg, func(name string) string { return env[name] }, slog.New(slog.DiscardHandler))
	must(t, err)
	f.aws, f.options.PollInterval = server.Config(), 5*time.Millisecond
	return lambda.NewHandler(f.handle), server, messages
}

func addQueue(server *cfntest.Server, name string) *cfntest.LiveStack {
	return server.AddStack(cfntest.Stack{Name: name, Resources: []cfntest.Resource{
		{LogicalID: "Queue", Type: "AWS::SQS::Queue", Properties: `{"VisibilityTimeout": 30}`},
	}})
}

func invoke(ctx context.Context, t *testing.T, h lambda.Handler) (response, *drift.Report) {
	t.Helper()
	data, err := h.Invoke(ctx, []byte(event))
	must(t, err)
	var out response
	must(t, json.Unmarshal(data, &out))
	rep, err := report.ReadJSON(bytes.NewReader(out.Report))
	must(t, err)
	return out, rep
}

func receives(t *testing.T, messages chan string, texts ...string) {
	t.Helper()
	var all string
	for len(messages) > 0 {
		all += <-messages
	}
	for _, text := range texts {
		if !strings.Contains(all, text) {
			t.Errorf("want %q in:\n%s", text, all)
		}
	}
	if len(texts) == 0 && all != "" {
		t.Errorf("want no message, got:\n%s", all)
	}
}

func TestDriftIsPublishedOnce(t *testing.T) {
	t.Parallel()
	h, server, messages := deploy(t, http.StatusOK, map[string]string{"HISTORY": t.TempDir(), "STACKS": "orders, clean", "ON_CALL": "platform"})
	addQueue(server, "clean")
	addQueue(server, "other").DeleteResource("Queue")
	orders := addQueue(server, "orders")
	orders.SetProperty("Queue", "/VisibilityTimeout", "45")
	if out, rep := invoke(t.Context(), t, h); out.ExitCode != drift.ExitDrifted || len(rep.Results) != 2 {
		t.Errorf("got %s", out.Report)
	}
	receives(t, messages, "Drift in 123456789012/us-east-1/orders", "Region  us-east-1", "30 -> 45", "On call: platform")
	invoke(t.Context(), t, h)
	receives(t, messages)
	orders.SetProperty("Queue", "/VisibilityTimeout", "30")
	invoke(t.Context(), t, h)
	receives(t, messages, "Resolved: drift in")
}

func TestPartialReportBeforeTheDeadline(t *testing.T) {
	t.Parallel()
	h, server, messages := deploy(t, http.StatusOK, map[string]string{})
	addQueue(server, "quick").DeleteResource("Queue")
	addQueue(server, "slow").SetDelay(time.Hour)
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	out, rep := invoke(ctx, t, h)
	must(t, ctx.Err())
	if out.ExitCode != drift.ExitDrifted|drift.ExitFailed || rep.Counts() != (drift.Counts{Deleted: 1, NotChecked: 1}) {
		t.Errorf("got %s", out.Report)
	}
	receives(t, messages, "Drift in 123456789012/us-east-1/quick", "Drift detector failed on 123456789012/us-east-1/slow")
}

func TestUndeliveredAlertFailsTheInvocation(t *testing.T) {
	t.Parallel()
	h, server, _ := deploy(t, http.StatusForbidden, map[string]string{})
	addQueue(server, "orders").DeleteResource("Queue")
	if _, err := h.Invoke(t.Context(), []byte(event)); err == nil || !strings.Contains(err.Error(), "AuthorizationError") {
		t.Errorf("got %v", err)
	}
}

func TestTemplateFitsTheFunction(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("template.yaml")
	must(t, err)
	var template struct {
		Resources map[string]struct {
			Properties struct {
				Environment struct{ Variables map[string]json.RawMessage }
			}
		}
	}
	asJSON, err := yaml.YAMLToJSON(data)
	must(t, err)
	must(t, json.Unmarshal(asJSON, &template))
	unread := template.Resources["Function"].Properties.Environment.Variables
	_, err = newFunction(aws.Config{}, func(name string) string {
		if unread[name] == nil {
			t.Errorf("the template does not set %s", name)
		}
		delete(unread, name)
		return map[string]string{"TOPIC_ARN": topicARN}[name]
	}, nil)
	if must(t, err); len(unread) > 0 {
		t.Errorf("the function does not read %s", unread)
	}

	var policy struct{ Statement []struct{ Action []string } }
	text, err := os.ReadFile("../deploy/iam/stacks.json")
	must(t, err)
	must(t, json.Unmarshal(text, &policy))
	for _, action := range append(policy.Statement[0].Action, "sns:Publish") {
		if !bytes.Contains(asJSON, []byte(`"`+action+`"`)) {
			t.Errorf("the role lacks %s", action)
		}
	}
}
