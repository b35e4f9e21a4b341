package host_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/driftscan/driftscan/engines/terraform/internal/host"
	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/internal/pace"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

const address = "example.com/driftscan/fake"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, root *testenv.Root) *host.Host {
	t.Helper()
	group, err := proc.NewGroup("")
	check(t, err)
	t.Cleanup(func() { check(t, group.Close()) })
	program := filepath.Join(testenv.Need(t, sandbox.FakeProvider), "1.0.0", runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-fake_v1.0.0")
	launch := plugin.Launch{Group: group, Executable: program, Dir: root.Dir, Env: root.Env}
	process, err := plugin.Start(t.Context(), launch)
	check(t, err)
	defer process.Close()
	schema, err := process.Schema(t.Context())
	check(t, err)
	if whole, cut := len(schema.Provider), len(schema.Cut(map[string]bool{"fake_label": true}).Provider); cut > whole/2 {
		t.Errorf("the schema of %d bytes was cut to %d", whole, cut)
	}
	known := func(context.Context) (*plugin.Schema, error) { return schema, nil }
	h, err := host.Start(t.Context(), group.Dir, []host.Provider{{Address: address, Launch: launch, Schema: known}}, host.NewLimits(pace.New(100, 100, 10), 1))
	check(t, err)
	t.Cleanup(h.Close)
	return h
}

func TestApplyAndDestroyChangeNothing(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, `resource "fake_thing" "old" { name = "old" }`)
	root.Write(testenv.Files{"main.tf": `resource "fake_thing" "new" { name = "new" }`})
	root.Cloud.ClearCalls()
	reattach, err := json.Marshal(start(t, root).Reattach())
	check(t, err)
	root.Env["TF_REATTACH_PROVIDERS"] = string(reattach)

	_, err = root.Try("apply", "-auto-approve", "-no-color")
	if err == nil || !strings.Contains(strings.Join(strings.Fields(err.Error()), " "), "refuses ApplyResourceChange") {
		t.Errorf("apply gave %v", err)
	}
	if reads, writes := root.Cloud.Reads(), root.Cloud.Writes(); len(reads) != 1 || len(writes) != 0 {
		t.Errorf("reads %v, writes %v", reads, writes)
	}
}

func TestWritesAndUnknownCallsAreRefused(t *testing.T) {
	t.Parallel()
	h := start(t, testenv.NewRoot(t, sandbox.Terraform, nil))
	conn, err := grpc.NewClient("unix:"+h.Reattach()[address].Addr.String, grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(t, err)
	defer conn.Close()
	for method, want := range map[string]codes.Code{
		"GetMetadata": codes.OK, "ApplyResourceChange": codes.PermissionDenied, "InvokeAction": codes.PermissionDenied,
		"WriteStateBytes": codes.PermissionDenied, "LockState": codes.PermissionDenied, "DeleteState": codes.PermissionDenied,
		"NotInventedYet": codes.PermissionDenied,
	} {
		err := conn.Invoke(t.Context(), "/tfplugin6.Provider/"+method, &plugin.Message{}, &plugin.Message{}, grpc.ForceCodec(plugin.Codec{}))
		if status.Code(err) != want {
			t.Errorf("%s gave %v, want %v", method, err, want)
		}
	}
}

func TestAClosedHostLeavesItsSocketToTheNext(t *testing.T) {
	t.Parallel()
	group, err := proc.NewGroup("")
	check(t, err)
	defer group.Close()
	providers := []host.Provider{{
		Address: address, Launch: plugin.Launch{Group: group, Executable: filepath.Join(group.Dir, "absent"), Env: map[string]string{}},
		Schema: func(context.Context) (*plugin.Schema, error) { return &plugin.Schema{Protocol: 6}, nil },
	}}
	for range 200 {
		h, err := host.Start(t.Context(), group.Sockets, providers, host.NewLimits(nil, 1))
		check(t, err)
		h.Close()
	}
}
