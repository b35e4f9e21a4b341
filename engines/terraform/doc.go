// Package terraform is the drift engine for Terraform and OpenTofu.
//
// For each root module it runs init and a refresh-only plan with a private data
// folder, and compares the state with what the providers read. It takes no
// lock, never applies, and writes nothing to the root.
//
// A plan runs the root's providers and data sources, so scan only code that you
// trust, with credentials that can only read.
package terraform
