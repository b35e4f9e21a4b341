package cloudformation

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/pace"
)

const (
	// maxRereads is how often throttled resources are detected again.
	maxRereads = 6
	// maxFilter is the most logical ids that DetectStackDrift takes.
	maxFilter = 200
)

// A check is the scan of one stack.
type check struct {
	stack
	opts      *Options
	client    *region
	templates *templates

	records map[string]*record
	listed  bool // records has every resource of the stack
	partial bool // some resources can have no record, and that is no failure
	settled bool // the stack was at rest, and a detection started
	redone  bool // some resources were detected again
	notes   []string
	err     *drift.Error
	secrets *drift.Secrets
	// template is nil if it could not be read. top, the top-level stack, is looked
	// for only if there is drift to revert.
	template *template
	top      *stack
}

// fail keeps the first error, which the later ones tend to follow from.
func (c *check) fail(err *drift.Error) { c.err = cmp.Or(c.err, err) }

// run fills in the records. It calls descend whenever it has listed resources.
func (c *check) run(ctx context.Context, descend func()) {
	defer c.disclose(ctx)
	c.list(ctx)
	descend()
	if hopeless(c.err) || c.err != nil && c.err.Kind == drift.ErrNotFound {
		return
	}
	patience, cancel := withPatience(ctx, c.opts.StackTimeout)
	defer cancel()

	first := c.detect(ctx, patience, nil)
	if first == nil {
		return
	}
	if c.listed && (first.waited || first.hasUnlisted(c.records)) {
		// The stack may have been updated since it was listed.
		c.list(ctx)
		descend()
	}
	c.takeAll(first)
	c.reread(ctx, patience, first)
	c.conclude(first)
}

// withPatience bounds all waiting. It ends a little before ctx does, which leaves
// time to fetch the rows of a detection that has not finished.
func withPatience(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		limit = min(limit, left-min(left/5, 30*time.Second))
	}
	return context.WithTimeout(ctx, limit)
}

// list makes a record for every resource. Rows alone would not do: a resource
// that cannot be checked has none, and one that is gone may keep its own.
func (c *check) list(ctx context.Context) {
	records := map[string]*record{}
	pages := cfn.NewListStackResourcesPaginator(c.client.api, &cfn.ListStackResourcesInput{StackName: &c.arn})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			c.fail(c.client.explain(ctx, err))
			maps.Copy(c.records, records)
			c.listed = false
			return
		}
		for _, summary := range page.StackResourceSummaries {
			records[aws.ToString(summary.LogicalResourceId)] = newRecord(summary)
		}
	}
	c.records, c.listed = records, true
}

// refused handles a stack whose state allows no detection.
func (c *check) refused(state string) {
	reason := drift.ReasonNotReached
	switch {
	case state == string(types.StackStatusRollbackComplete), state == string(types.StackStatusReviewInProgress):
		reason = drift.ReasonNotApplied
		c.notes = append(c.notes, "The stack is in "+state+", so nothing of it is deployed.")
	case state == string(types.StackStatusDeleteComplete):
		c.fail(errDeleted())
	case strings.HasSuffix(state, "_IN_PROGRESS"):
		reason = drift.ReasonBusy
		c.fail(failf(drift.ErrBusy, "a stack operation is running (%s)", state))
	default:
		c.fail(failf(drift.ErrUnsupported, "CloudFormation does not detect drift on a stack in %s", state).
			WithHint("Finish or roll back the failed operation, then scan again."))
	}
	c.skipAll(reason)
}

func (c *check) skipAll(reason drift.Reason) {
	for _, r := range c.records {
		r.Reason = reason
	}
}

// reread detects again those resources whose reads were throttled. That comes
// inside a successful reply, so the SDK's retryer never sees it.
//
// Then it asks about those that a throttled run passed over in silence, since
// only a complete run shows that they cannot be checked. They go apart, so that
// an unsupported type in the request cannot spoil the retry of the others.
func (c *check) reread(ctx, patience context.Context, first *detection) {
	if first.interrupted {
		return
	}
	waits := c.opts.waits()
	throttled := first.cause.kind == drift.ErrThrottled
	for range maxRereads {
		ids := c.addresses(func(r *record) bool { return r.cause.kind == drift.ErrThrottled })
		if throttled = throttled || len(ids) > 0; throttled && len(ids) == 0 {
			ids = c.addresses(func(r *record) bool { return r.unanswered })
		}
		if len(ids) == 0 {
			return
		}
		c.opts.Logger.DebugContext(ctx, "detecting throttled resources again", "stack", c.id(), "resources", len(ids))
		for batch := range slices.Chunk(ids, maxFilter) {
			if pace.Sleep(patience, waits.NextBackOff()) != nil {
				c.fail(drift.AsError(ctx.Err()))
				return
			}
			d := c.detect(ctx, patience, batch)
			if d == nil {
				return
			}
			c.redone = true
			for _, id := range batch {
				c.records[id].take(d)
			}
			if d.interrupted {
				return
			}
		}
	}
}

func (c *check) addresses(match func(*record) bool) (ids []string) {
	for _, r := range c.sorted() {
		if match(r) {
			ids = append(ids, r.Address)
		}
	}
	return ids
}

func (c *check) sorted() []*record {
	return slices.SortedFunc(maps.Values(c.records), func(a, b *record) int { return strings.Compare(a.Address, b.Address) })
}
