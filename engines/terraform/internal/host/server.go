package host

import (
	"context"
	"fmt"
	"path"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
)

// A server serves one provider.
type server struct {
	socket string
	whole  *plugin.Schema
	grpc   *grpc.Server
	pool   *pool
	reads  *reads
	// schema is what Terraform is told, or nil to ask the process.
	schema  atomic.Pointer[plugin.Schema]
	serving sync.WaitGroup
}

type treatment int

const (
	refuse treatment = iota
	forward
	answerSchema
	answerIdentities
	validateProvider
	configure
	readResource
	readData
	stop
)

// treatments is the allow-list, with the names of both protocols. What it lacks,
// such as ApplyResourceChange, InvokeAction and the writes of a state store,
// never reaches a provider.
var treatments = map[string]treatment{
	"GetSchema": answerSchema, "GetProviderSchema": answerSchema, plugin.IdentityMethod: answerIdentities,
	"Configure": configure, "ConfigureProvider": configure,
	"PrepareProviderConfig": validateProvider, "ValidateProviderConfig": validateProvider,
	"ReadResource": readResource, "ReadDataSource": readData,
	"Stop": stop, "StopProvider": stop,

	"GetMetadata": forward, "GetFunctions": forward, "CallFunction": forward,
	"ValidateResourceTypeConfig": forward, "ValidateResourceConfig": forward,
	"ValidateDataSourceConfig": forward, "ValidateDataResourceConfig": forward,
	"ValidateEphemeralResourceConfig": forward, "ValidateListResourceConfig": forward, "ValidateActionConfig": forward,
	"UpgradeResourceState": forward, "UpgradeResourceIdentity": forward, "MoveResourceState": forward,
	"ImportResourceState": forward, "PlanResourceChange": forward, "PlanAction": forward,
	"OpenEphemeralResource": forward, "RenewEphemeralResource": forward, "CloseEphemeralResource": forward,
}

func (s *server) handle(_ any, stream grpc.ServerStream) error {
	fullName, _ := grpc.MethodFromServerStream(stream)
	service, method := path.Split(fullName)
	if service != fmt.Sprintf("/tfplugin%d.Provider/", s.whole.Protocol) {
		return status.Error(codes.Unimplemented, "unknown service") // the plugin system's own, which are optional
	}
	if treatments[method] == refuse {
		return status.Errorf(codes.PermissionDenied, "driftscan refuses %s: a scan changes nothing", method)
	}
	var request plugin.Message
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	reply, err := s.answer(stream.Context(), method, request)
	if err != nil {
		return err
	}
	return stream.SendMsg(&reply)
}

func (s *server) answer(ctx context.Context, method string, request plugin.Message) (plugin.Message, error) {
	conn, how := connectionOf(ctx), treatments[method]
	schema := s.schema.Load()
	switch {
	case how == answerSchema && schema != nil:
		return schema.Provider, nil
	case how == answerIdentities && schema != nil:
		return schema.Identities, nil
	case how == validateProvider:
		conn.validation.Store(&call{method, request})
		return nil, nil
	case how == stop && !s.pool.isConfigured(conn):
		return nil, nil
	}
	process, release, err := s.pool.acquire(ctx, conn, how == configure)
	if err != nil {
		return nil, status.Errorf(codes.Unavailable, "starting the provider: %v", err)
	}
	defer release()
	switch how {
	case configure:
		return validateAndConfigure(ctx, process, conn.validation.Load(), call{method, request})
	case readResource:
		return s.reads.resource(ctx, process, request)
	case readData:
		return s.reads.paced(ctx, process, method, request)
	}
	return process.Call(ctx, method, request)
}

// connections tells gRPC's connections apart. Terraform opens one for each
// instance of a provider, and so for each configuration.
type connections struct{ pool *pool }

type connectionKey struct{}

func connectionOf(ctx context.Context) *connection { return ctx.Value(connectionKey{}).(*connection) }

func (connections) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connectionKey{}, &connection{})
}

func (c connections) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, ended := event.(*stats.ConnEnd); ended {
		c.pool.drop(connectionOf(ctx))
	}
}

func (connections) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

func (connections) HandleRPC(context.Context, stats.RPCStats) {}
