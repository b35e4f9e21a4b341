// Package cloudformation detects drift in CloudFormation stacks, through
// CloudFormation's own drift detection.
//
// It is tested against the simulator in package cfntest, not against AWS.
package cloudformation

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/drift"
)

const engineName = "cloudformation"

// An Engine is a [drift.Engine] for the stacks of one account.
type Engine struct {
	cfg          aws.Config
	opts         Options
	credentials  *credentials
	slots        chan struct{}
	replyTimeout time.Duration

	mu      sync.Mutex
	regions map[string]*region
	estate  *estate
}

var _ drift.Engine = (*Engine)(nil)

// New returns an engine that calls AWS with cfg, as config.LoadDefaultConfig
// returns it. The engine brings its own retryer. New makes no call: mistakes
// in cfg and opts are reported by [Engine.Targets].
func New(cfg aws.Config, opts *Options) *Engine {
	var o Options
	if opts != nil {
		o = *opts
	}
	o.Stacks, o.Regions = distinct(o.Stacks), distinct(o.Regions)
	if len(o.Regions) == 0 && cfg.Region != "" {
		o.Regions = []string{cfg.Region}
	}
	o.Concurrency = cmp.Or(o.Concurrency, 64)
	o.PollInterval = cmp.Or(o.PollInterval, 2*time.Second)
	o.MaxPollInterval = cmp.Or(o.MaxPollInterval, 10*o.PollInterval)
	o.StackTimeout = cmp.Or(o.StackTimeout, 15*time.Minute)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return &Engine{
		cfg:          cfg,
		opts:         o,
		credentials:  &credentials{source: cfg.Credentials},
		slots:        make(chan struct{}, max(o.Concurrency, 1)),
		replyTimeout: defaultReplyTimeout,
		regions:      map[string]*region{},
		estate:       &estate{},
	}
}

// Name returns "cloudformation".
func (*Engine) Name() string { return engineName }

// Concurrency tells the Scanner how many targets to scan at once.
func (e *Engine) Concurrency() int { return cap(e.slots) }

func (o *Options) validate() error {
	if o.Concurrency < 0 || !(o.RequestsPerSecond >= 0) || min(o.PollInterval, o.MaxPollInterval, o.StackTimeout) < 0 {
		return drift.Errorf(drift.ErrConfiguration,
			"the options Concurrency, RequestsPerSecond, PollInterval, MaxPollInterval and StackTimeout must not be negative")
	}
	return nil
}

func distinct(names []string) []string {
	names = slices.Clone(names)
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	slices.Sort(names)
	return slices.Compact(names)
}
