package cloudtrail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"
	"github.com/aws/smithy-go/middleware"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/internal/awsfailure"
	"github.com/driftscan/driftscan/internal/awspace"
	"github.com/driftscan/driftscan/internal/pace"
)

const (
	action = "cloudtrail:LookupEvents"
	// Reads cannot be filtered out by the server, and a busy key has millions.
	pageSize, maxPages = 50, 6
)

// A trail is the event history of one place.
type trail struct {
	api       *sdk.Client
	limit     int
	deployers deployers
	// until is the end of the scan. What came later did not cause its findings.
	until   time.Time
	answers map[lookup]answer
	// closed is the failure that every further call would meet too.
	closed *drift.Error
}

type answer struct {
	events     []drift.AuditEvent
	incomplete string
}

func (t *trail) open(ctx context.Context, config awsaccount.ConfigFunc, at place, perSecond float64) {
	cfg, err := config(ctx, at.account, at.region)
	if err != nil {
		t.closed = awsfailure.Explain(err, action)
		return
	}
	wait := awspace.Middleware(pace.New(perSecond, perSecond, 1))
	t.api = sdk.NewFromConfig(cfg, func(o *sdk.Options) {
		o.Region = at.region
		// Last in its step, it comes after the retryer, and so paces every attempt.
		o.APIOptions = append(slices.Clip(o.APIOptions), func(s *middleware.Stack) error { return s.Finalize.Add(wait, middleware.After) })
	})
}

func (t *trail) attribute(ctx context.Context, q query) *drift.Attribution {
	var found drift.Attribution
	for _, l := range q.lookups {
		a, asked := t.answers[l]
		if !asked {
			a = t.ask(ctx, l)
			t.answers[l] = a
		}
		for _, e := range a.events {
			if !slices.Contains(found.Events, e) {
				found.Events = append(found.Events, e)
			}
		}
		found.Incomplete = cmp.Or(found.Incomplete, a.incomplete)
	}
	slices.SortStableFunc(found.Events, func(a, b drift.AuditEvent) int { return b.Time.Compare(a.Time) })
	if all := found.Events; len(all) > t.limit {
		found.Events = slices.Clip(all[:t.limit])
		if i := slices.IndexFunc(all, isOutOfBand); i >= t.limit {
			found.Events = append(found.Events, all[i])
		}
	}
	return &found
}

func isOutOfBand(e drift.AuditEvent) bool { return !e.Deploy }

func (t *trail) ask(ctx context.Context, l lookup) (a answer) {
	if t.closed != nil {
		return answer{incomplete: told(ctx, t.closed)}
	}
	in := &sdk.LookupEventsInput{
		LookupAttributes: []types.LookupAttribute{{AttributeKey: types.LookupAttributeKeyResourceName, AttributeValue: &l.name}},
		MaxResults:       aws.Int32(pageSize),
	}
	if !t.until.IsZero() {
		in.EndTime = aws.Time(t.until.Add(time.Second)) // a report's times are cut to the second
	}
	for range maxPages {
		page, err := t.api.LookupEvents(ctx, in)
		if err != nil {
			failure := awsfailure.Explain(err, action)
			if failure.Kind != drift.ErrThrottled && failure.Kind != drift.ErrRead {
				t.closed = failure
			}
			a.incomplete = told(ctx, failure)
			return a
		}
		for _, raw := range page.Events {
			if e, isWrite := t.deployers.read(raw); isWrite && (l.source == "" || l.source == aws.ToString(raw.EventSource)) {
				a.events = append(a.events, e)
			}
		}
		if in.NextToken = page.NextToken; aws.ToString(in.NextToken) == "" || len(a.events) >= t.limit && slices.ContainsFunc(a.events, isOutOfBand) {
			return a
		}
	}
	a.incomplete = fmt.Sprintf("only the latest %d events were searched", pageSize*maxPages)
	return a
}

func told(ctx context.Context, failure *drift.Error) string {
	if failure.Kind == drift.ErrTimeout && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "the time for lookups ran out"
	}
	return new(drift.Secrets).Scrub(failure.Message)
}
