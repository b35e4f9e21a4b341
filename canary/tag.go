package canary

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/cenkalti/backoff/v5"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsfailure"
	"github.com/driftscan/driftscan/internal/shellquote"
)

const (
	// showLimit is how long a new tag is given to show in AWS's listing, which
	// leaves some types out altogether.
	showLimit = 15 * time.Second
	// writeLimit is the time for setting the tag, and for removing it. Neither is
	// cut short: a removal must not overtake the write.
	writeLimit = 30 * time.Second
)

// A tag is the canary's tag on one resource.
type tag struct {
	client      *tagging.Client
	region      string
	arn, value  string
	needsRemove bool
}

// newTag checks that the tag can be set and removed without harm. It writes nothing.
func newTag(ctx context.Context, cfg aws.Config, resource, value string) (*tag, error) {
	parsed, err := arn.Parse(resource)
	if err != nil || parsed.Resource == "" || strings.ContainsAny(resource, "*?") {
		return nil, drift.Errorf(drift.ErrConfiguration, "%q is not the ARN of one resource", resource)
	}
	if cfg.Region = cmp.Or(parsed.Region, cfg.Region); cfg.Region == "" {
		return nil, drift.Errorf(drift.ErrConfiguration, "the ARN names no region, and none is configured").WithHint("Set AWS_REGION to the resource's region.")
	}
	caller, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, nil)
	if err != nil {
		return nil, failure("sts:GetCallerIdentity", err)
	}
	if account := aws.ToString(caller.Account); parsed.AccountID != "" && parsed.AccountID != account {
		return nil, drift.Errorf(drift.ErrCredentials, "the resource is in account %s, and the credentials are for %s", parsed.AccountID, account)
	}
	t := &tag{client: tagging.NewFromConfig(cfg), region: cfg.Region, arn: resource, value: value}
	current, isSet, err := t.read(ctx)
	if err != nil {
		return nil, failure("tag:GetResources", err)
	}
	if isSet && !strings.HasPrefix(current, valuePrefix) {
		return nil, drift.Errorf(drift.ErrConfiguration, "the resource has a tag %s of its own, which the canary would remove", TagKey)
	}
	return t, nil
}

func (t *tag) read(ctx context.Context) (value string, isSet bool, err error) {
	out, err := t.client.GetResources(ctx, &tagging.GetResourcesInput{ResourceARNList: []string{t.arn}})
	if err != nil {
		return "", false, err
	}
	for _, resource := range out.ResourceTagMappingList {
		for _, tag := range resource.Tags {
			if aws.ToString(resource.ResourceARN) == t.arn && aws.ToString(tag.Key) == TagKey {
				return aws.ToString(tag.Value), true, nil
			}
		}
	}
	return "", false, nil
}

func (t *tag) set(ctx context.Context) error {
	writeCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeLimit)
	defer cancel()
	requests := 0
	counted := func(o *tagging.Options) {
		client := o.HTTPClient
		o.HTTPClient = smithyhttp.ClientDoFunc(func(req *http.Request) (*http.Response, error) {
			requests++
			return client.Do(req)
		})
	}
	out, err := t.client.TagResources(writeCtx, &tagging.TagResourcesInput{ResourceARNList: []string{t.arn}, Tags: map[string]string{TagKey: t.value}}, counted)
	if err == nil {
		err = refusal(out.FailedResourcesMap)
	}
	// The refusal of a retry says nothing about the request before it.
	if t.needsRemove = !isRefusal(err) || requests > 1; err != nil {
		return failure("tag:TagResources", err)
	}
	// If it never shows, the scan will say whether that matters.
	_, _ = backoff.Retry(ctx, func() (shown bool, err error) {
		if value, _, _ := t.read(ctx); value != t.value {
			return false, errors.New("not yet")
		}
		return true, nil
	}, backoff.WithMaxElapsedTime(showLimit))
	return nil
}

func (t *tag) remove(ctx context.Context) error {
	if !t.needsRemove {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeLimit)
	defer cancel()
	_, err := backoff.Retry(ctx, func() (*tagging.UntagResourcesOutput, error) {
		out, err := t.client.UntagResources(ctx, &tagging.UntagResourcesInput{ResourceARNList: []string{t.arn}, TagKeys: []string{TagKey}})
		if err == nil {
			err = refusal(out.FailedResourcesMap)
		}
		if isRefusal(err) {
			err = backoff.Permanent(err)
		}
		return out, err
	}, backoff.WithMaxTries(4))
	if err != nil {
		return drift.Errorf(drift.ErrInternal, "the tag may still be on the resource: %w", failure("tag:UntagResources", err)).WithHint("Remove it: " + shellquote.Join(
			"aws", "resourcegroupstaggingapi", "untag-resources", "--region", t.region, "--resource-arn-list", t.arn, "--tag-keys", TagKey))
	}
	return nil
}

// A resourceError is a failure inside a reply that succeeded.
type resourceError struct{ info types.FailureInfo }

func (e resourceError) Error() string       { return string(e.info.ErrorCode) }
func (e resourceError) HTTPStatusCode() int { return int(e.info.StatusCode) }

func refusal(failed map[string]types.FailureInfo) error {
	for _, info := range failed {
		return resourceError{info}
	}
	return nil
}

type statusError interface {
	error
	HTTPStatusCode() int
}

// passing matches the codes that have a status of 400, and yet ask for another try.
var passing = regexp.MustCompile(`(?i)throttl|ConcurrentModification|TooManyRequests|RequestLimitExceeded|OperationAborted`)

// isRefusal reports whether AWS surely did nothing, and would not on another try.
func isRefusal(err error) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && status.HTTPStatusCode()/100 == 4 && !passing.MatchString(err.Error())
}

func failure(action string, err error) *drift.Error {
	e := awsfailure.Explain(err, action)
	if inner, ok := errors.AsType[resourceError](err); ok {
		e = drift.Errorf(drift.ErrPermission, "%s failed for this resource with %s", action, inner)
	}
	if e.Kind == drift.ErrPermission {
		e.Hint = "The canary needs tag:GetResources, tag:TagResources, tag:UntagResources and the service's own actions for tagging."
	}
	return e
}
