package drift

import "context"

// An Engine detects drift for one kind of infrastructure code. Its methods may
// be called concurrently, and return soon after their context ends. Package
// drifttest checks an engine against these rules.
//
// An engine that also has a method
//
//	Concurrency() int
//
// tells the Scanner how many of its targets to scan at once. The default is 4.
// An engine may also be a [SelectingEngine] or a [DescribingEngine].
type Engine interface {
	// Name is the Engine field of every target, such as "terraform".
	Name() string

	// Targets lists what there is to scan. It is cheap: it detects nothing.
	// When some scopes fail it returns the other targets with the error: one
	// *Error for each scope, with Scope set, joined by errors.Join.
	Targets(ctx context.Context) ([]Target, error)

	// Detect gives one Result for each part of the target, such as a workspace
	// or a nested stack, with one record for each managed resource. The
	// Scanner sorts results by id, records by address and differences by path.
	//
	// It returns what it learned even when it also returns an error. Each part
	// that failed has its Error set, and the returned error is non-nil exactly
	// when something failed.
	Detect(ctx context.Context, t Target) ([]Result, error)
}

// A SelectingEngine applies a selector itself, because some labels, such as a
// Terraform workspace, are not known until it detects. For any other engine the
// Scanner filters by the labels that Targets gives.
type SelectingEngine interface {
	Engine
	// Select returns an engine that lists only the targets that may match, and
	// detects only the parts that do. For a target with no such part, its Detect
	// returns neither a result nor an error. The receiver stays as it is, and
	// keeps whatever needs closing.
	Select(s Selector) Engine
}

// A DescribingEngine says what it would do, for a dry run.
type DescribingEngine interface {
	Engine
	// Describe returns a line for each step that Detect would take. It starts
	// none of them, and the lines hold no secret.
	Describe(ctx context.Context, t Target) ([]string, error)
}

const defaultConcurrency = 4

func concurrencyOf(e Engine) int {
	if limited, ok := e.(interface{ Concurrency() int }); ok && limited.Concurrency() > 0 {
		return limited.Concurrency()
	}
	return defaultConcurrency
}
