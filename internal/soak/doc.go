// Package soak has only tests. They run whole scans, over both engines, in both
// modes and on to every output, while things go wrong, and judge each by a model
// of the truth.
//
// `make test` runs a dozen, with every kind of fault, and `make soak` runs 200.
// `make soak SOAK='-run Faults/^17_'` repeats the one with seed 17. A seed fixes
// the estate and the faults, but not the timing. The tests need Linux.
package soak
