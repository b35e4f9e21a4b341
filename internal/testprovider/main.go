// Command testprovider is the Terraform provider example.com/driftscan/fake
// (protocol 6). Its cloud is a folder, so a test can change objects behind
// Terraform's back and make reads fail, warn, wait, hang or crash.
// Tests steer it through testenv.Cloud.
//
// # Configuration
//
// The provider's one argument, dir, names the folder; it defaults to
// $FAKE_CLOUD_DIR. A relative path is below the process's working directory.
//
// The provider offers the resources fake_thing and fake_label, the data source
// fake_thing, the ephemeral resource fake_token and the function upper; see
// schema.go. Resources are imported by name. The build sets the version: 1.0.0
// has schema version 0, and 2.0.0 has the same attributes at schema version 1.
//
// # The folder
//
// NAME is an object's name, escaped as a URL path segment. All types share one
// namespace.
//
//	objects/NAME.json        the attributes; edit or remove it to cause drift
//	faults/NAME/fault.json   what reading the object does instead of succeeding
//	hung/NAME                the pid of a process that hangs in that read
//	calls.jsonl              one line for each call, written as the call starts
//
// A fault named "*" applies to every object without one of its own, and a
// fault named "@configure" to configuring the provider. A fault is one of:
//
//	{"mode": "fail", "summary": "...", "detail": "..."}   an error
//	{"mode": "warn", "summary": "...", "detail": "..."}   a warning; old values are kept
//	{"mode": "wait", "path": "..."}   read once that file exists, unless cancelled
//	{"mode": "hang"}                  ignore cancellation and SIGINT until the folder is removed
//	{"mode": "crash"}                 exit at once
//
// With "times": N it strikes only the first N reads, counted across processes.
//
// A line of calls.jsonl holds op (configure, create, read, update, delete,
// read_data or open), name, pid, version, cwd and time.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

// version is set by the linker.
var version = "1.0.0"

func main() {
	err := providerserver.Serve(context.Background(),
		func() provider.Provider { return &fakeProvider{} },
		providerserver.ServeOpts{Address: "example.com/driftscan/fake"})
	if err != nil {
		log.Fatal(err)
	}
}
