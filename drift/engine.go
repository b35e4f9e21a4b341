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

const defaultConcurrency = 4

func concurrencyOf(e Engine) int {
	if limited, ok := e.(interface{ Concurrency() int }); ok && limited.Concurrency() > 0 {
		return limited.Concurrency()
	}
	return defaultConcurrency
}
