package inventory

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// A Source lists what exists. Its methods are called concurrently.
type Source interface {
	// Name is what reports call it.
	Name() string
	// BlindSpots says, a sentence each, what it misses or gets wrong.
	BlindSpots() []string
	// List returns the resources of one place, with those that it got before an
	// error. cfg has that account's credentials, and its region or, for [Global],
	// the one that hosts global services. Of an error, a report shows only a
	// [drift.Error]'s message or AWS's code.
	List(ctx context.Context, cfg aws.Config, at Place) ([]Item, error)
}

// Global is the region of the resources that have none, such as IAM roles.
const Global = "global"

// A Place is one region of one account.
type Place struct{ Account, Region string }

func (p Place) String() string { return p.Account + "/" + p.Region }

// An Item is a resource that exists.
type Item struct {
	ARN string
	// Type is its CloudFormation type, if the source knows it.
	Type string
	// Tags help to find its owner. They never reach a report.
	Tags map[string]string
}
