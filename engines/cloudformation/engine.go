// Package cloudformation detects drift in CloudFormation stacks, through
// CloudFormation's own drift detection.
//
// It is tested against the simulator in package cfntest, not against AWS.
package cloudformation

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/pace"
)

const engineName = "cloudformation"

// An Engine is a [drift.Engine] for stacks and StackSets, in any number of
// accounts and regions. It may be kept for any number of scans.
type Engine struct {
	opts Options
	// base is the identity that the engine was given.
	base         *account
	slots        chan struct{}
	replyTimeout time.Duration
	estate       atomic.Pointer[estate]
	// lister is the account from which the organization was last listed.
	lister atomic.Pointer[string]

	mu sync.Mutex
	// pacers outlive a scan, so that the next begins at the rate that was found.
	pacers map[place]*pace.Pacer
}

var _ drift.SelectingEngine = (*Engine)(nil)

// New returns an engine that calls AWS with cfg, as config.LoadDefaultConfig
// returns it. The engine brings its own retryer. New makes no call: mistakes
// in cfg and opts are reported by [Engine.Targets].
func New(cfg aws.Config, opts *Options) *Engine {
	e := &Engine{opts: cmp.Or(opts, &Options{}).withDefaults(), replyTimeout: defaultReplyTimeout, pacers: map[place]*pace.Pacer{}}
	e.slots = make(chan struct{}, max(e.opts.Concurrency, 1))
	if cfg.HTTPClient == nil {
		cfg.HTTPClient = awshttp.NewBuildableClient()
	}
	if client, ok := cfg.HTTPClient.(*awshttp.BuildableClient); ok {
		// Otherwise each account and region would get a pool of connections of its own.
		cfg.HTTPClient = client.Freeze()
	}
	e.base = e.newAccount("", cfg)
	e.estate.Store(&estate{})
	return e
}

// Name returns "cloudformation".
func (*Engine) Name() string { return engineName }

// Concurrency tells the Scanner how many targets to scan at once.
func (e *Engine) Concurrency() int { return cap(e.slots) }
