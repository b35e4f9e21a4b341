package sns_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	awssns "github.com/aws/aws-sdk-go-v2/service/sns"

	"github.com/driftscan/driftscan/internal/testenv"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/internal/alerttest"
	"github.com/driftscan/driftscan/report/notify/sns"
)

var must, holds = alerttest.Must, alerttest.Holds

func configFor(endpoint, region string) aws.Config {
	return aws.Config{Region: region, BaseEndpoint: &endpoint, Credentials: credentials.NewStaticCredentialsProvider("testing", "testing", "")}
}

func publish(t *testing.T, endpoint, topic string, asJSON bool, e *alerttest.Estate) error {
	sink, err := sns.New(configFor(endpoint, "us-east-1"), topic, &sns.Options{JSON: asJSON, RetryDelay: time.Millisecond})
	must(t, err)
	n := notify.Notifier{Routes: []notify.Route{{Name: "sns", Sink: sink}}, Contact: notify.Contact{RunbookURL: "https://wiki.test/drift"}}
	return n.Send(t.Context(), e.Scan(t.Context()))
}

func TestMoto(t *testing.T) {
	t.Parallel()
	endpoint := testenv.Moto(t)
	client := awssns.NewFromConfig(configFor(endpoint, "eu-west-1"))
	create := func(name string, attributes map[string]string) *string {
		out, err := client.CreateTopic(t.Context(), &awssns.CreateTopicInput{Name: &name, Attributes: attributes})
		must(t, err)
		return out.TopicArn
	}
	received := make(chan struct{ Subject, Message string }, 10)
	subscriber := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var m struct{ Subject, Message string }
		if json.NewDecoder(r.Body).Decode(&m) == nil && m.Subject != "" {
			received <- m
		}
	}))
	defer subscriber.Close()
	topic := create("drift", nil)
	_, err := client.Subscribe(t.Context(), &awssns.SubscribeInput{TopicArn: topic, Protocol: aws.String("http"), Endpoint: &subscriber.URL})
	must(t, err)

	var e alerttest.Estate
	e.Flood("line\nbreak"+strings.Repeat("é", 200), 1200)
	for asJSON, want := range map[bool][]string{false: {"30 -> 45", "cut short", "Runbook: https://wiki.test/drift"}, true: {`"cut":true`}} {
		must(t, publish(t, endpoint, *topic, asJSON, &e))
		m := <-received
		if holds(t, m.Message, want...); len(m.Subject) >= 100 || !strings.HasPrefix(m.Subject, `Drift in line\nbreak`) || len(m.Message) > 256<<10 {
			t.Errorf("got %d bytes under the subject %q", len(m.Message), m.Subject)
		}
	}
	must(t, publish(t, endpoint, *create("drift.fifo", map[string]string{"FifoTopic": "true"}), true, &e))
	holds(t, fmt.Sprint(publish(t, endpoint, *topic+"-gone", false, &e)), "NotFound")
}

func TestThrottlingAndErrors(t *testing.T) {
	t.Parallel()
	forms := make(chan url.Values, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		forms <- r.Form
		status, code := http.StatusForbidden, "SignatureDoesNotMatch"
		if len(forms) == 1 {
			status, code = http.StatusBadRequest, "Throttling"
		}
		w.WriteHeader(status)
		fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>x-amz-security-token:%s</Message></Error></ErrorResponse>", code, alerttest.Canary)
	}))
	defer server.Close()
	var e alerttest.Estate
	e.Queue("a", "q").Set("motto", alerttest.Canary)
	holds(t, fmt.Sprint(publish(t, server.URL, "arn:aws:sns:eu-west-1:123456789012:drift", false, &e)), "403 Forbidden (SignatureDoesNotMatch)")
	if len(forms) != 2 {
		t.Fatalf("got %d requests", len(forms))
	}
	holds(t, (<-forms).Encode(), "Name=severity", "StringValue=medium", "motto")
	_, err := sns.New(aws.Config{}, "drift", nil)
	holds(t, fmt.Sprint(err), "not an ARN")
}
