// Package sns publishes alerts to a topic of Amazon SNS.
package sns

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awssns "github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sns/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/internal/transmit"
)

// SNS's limits. Attributes count towards a message's 256 KiB, and the regions
// with the lowest quota take 30 messages a second.
const (
	maxSubject = 99
	maxMessage = 254 << 10
	gap        = time.Second / 30
)

// Options adjusts [New]. Nil means the defaults.
type Options struct {
	// JSON publishes what a webhook gets, for queues and functions, in place of text.
	JSON bool
	// RetryDelay is the first wait after a failure, 1 second by default.
	RetryDelay time.Duration
}

// A Sink publishes one message for each alert. It needs sns:Publish.
type Sink struct {
	client *awssns.Client
	topic  string
	json   bool
	pacer  transmit.Pacer
}

// New returns a sink for a standard or FIFO topic, in the region of its ARN.
func New(cfg aws.Config, topicARN string, opts *Options) (*Sink, error) {
	topic, err := arn.Parse(strings.TrimSpace(topicARN))
	if err != nil || topic.Service != "sns" || topic.Region == "" || topic.Resource == "" {
		return nil, drift.Errorf(drift.ErrConfiguration, "the topic is not an ARN of SNS").
			WithHint("Write it as arn:aws:sns:REGION:ACCOUNT:NAME.")
	}
	opts = cmp.Or(opts, &Options{})
	client := awssns.NewFromConfig(cfg, func(o *awssns.Options) {
		// The pacer retries, as it does for every sink, and keeps to Retry-After.
		o.Region, o.Retryer, o.RetryMaxAttempts = topic.Region, aws.NopRetryer{}, 0
	})
	return &Sink{client, topic.String(), opts.JSON, transmit.Pacer{RetryDelay: cmp.Or(opts.RetryDelay, time.Second)}}, nil
}

// Send implements [notify.Sink].
func (s *Sink) Send(ctx context.Context, alerts []notify.Alert, sent func(notify.Alert)) error {
	return transmit.Each(alerts, func(a notify.Alert) error {
		input, err := s.input(a)
		if err != nil {
			return err
		}
		err = s.pacer.Do(ctx, gap, func() *transmit.Failure {
			ctx, cancel := context.WithTimeout(ctx, transmit.RequestTimeout)
			defer cancel()
			_, err := s.client.Publish(ctx, input)
			return failureOf(err)
		})
		if err == nil {
			sent(a)
		}
		return err
	})
}

func (s *Sink) input(a notify.Alert) (*awssns.PublishInput, error) {
	message := text(a)
	if s.json {
		data, err := a.JSON(maxMessage)
		if err != nil {
			return nil, err
		}
		message = string(data)
	}
	attribute := func(value string) types.MessageAttributeValue {
		return types.MessageAttributeValue{DataType: aws.String("String"), StringValue: &value}
	}
	input := &awssns.PublishInput{
		TopicArn: &s.topic, Message: &message, Subject: aws.String(safetext.Clip(a.Title(safetext.Inert), maxSubject)),
		MessageAttributes: map[string]types.MessageAttributeValue{
			"severity": attribute(string(a.Severity)),
			"drifted":  attribute(strconv.FormatBool(a.Drifted)),
			"failed":   attribute(strconv.FormatBool(a.Failed)),
		},
	}
	if strings.HasSuffix(s.topic, ".fifo") {
		input.MessageDeduplicationId = &a.ID
		input.MessageGroupId = aws.String(fmt.Sprintf("%x", sha256.Sum256([]byte(a.Target.Engine+" "+a.Target.ID))))
	}
	return input, nil
}

func text(a notify.Alert) string {
	head, foot := a.Title(safetext.Inert)+"\n\n", "\n"
	if a.OnCall != "" {
		foot += "\nOn call: " + safetext.Inert(a.OnCall)
	}
	for _, link := range a.Links() {
		foot += "\n" + link.Name + ": " + link.URL
	}
	return head + a.Text(maxMessage-len(head)-len(foot), nil) + foot
}

// failureOf keeps only an error's code: the message of a refused signature
// quotes the request, with its session token.
func failureOf(err error) *transmit.Failure {
	if err == nil {
		return nil
	}
	api, isAPI := errors.AsType[smithy.APIError](err)
	reply, hasReply := errors.AsType[*smithyhttp.ResponseError](err)
	switch {
	case strings.Contains(err.Error(), "get identity"): // The SDK has no type for it.
		return &transmit.Failure{Kind: drift.ErrCredentials, Message: "no AWS credentials could be had for SNS"}
	case !isAPI || !hasReply:
		return transmit.Unanswered(err)
	}
	f := transmit.Refused(reply.Response.Response)
	f.Message += " (" + safetext.Inert(api.ErrorCode()) + ")"
	if strings.Contains(api.ErrorCode(), "Throttl") {
		f.Kind, f.Again, f.Alone = drift.ErrThrottled, true, false
	}
	return f
}
