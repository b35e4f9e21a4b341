// Package host stands between Terraform and the providers of one root.
//
// Terraform attaches to it as to providers that are already running, and so
// neither hashes nor starts them. The host answers for the schemas from a cache,
// gives each provider configuration a process of its own, passes on only the
// calls that change nothing, paces the reads, and keeps a failed read from
// stopping the others.
package host

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/hashicorp/terraform-exec/tfexec"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
)

// A Provider is one that the host serves.
type Provider struct {
	// Address is the full source address, as in the lock file.
	Address string
	Launch  plugin.Launch
	// Schema gives the whole schema. It may take a second, in which the root's
	// first process starts.
	Schema func(context.Context) (*plugin.Schema, error)
}

// A Host serves the providers of one root, to one command at a time.
type Host struct {
	servers  []*server
	reattach tfexec.ReattachInfo
	reads    *reads
}

// Start listens for Terraform on sockets in dir, which only the user may enter.
func Start(ctx context.Context, dir string, providers []Provider, limits *Limits) (*Host, error) {
	h := &Host{reattach: tfexec.ReattachInfo{}, reads: &reads{pacer: limits.Reads}}
	group, groupCtx := errgroup.WithContext(ctx)
	for i, provider := range providers {
		s := &server{reads: h.reads, pool: newPool(ctx, provider.Launch, limits), socket: filepath.Join(dir, fmt.Sprintf("host%d", i))}
		s.grpc = grpc.NewServer(grpc.ForceServerCodec(plugin.Codec{}), grpc.UnknownServiceHandler(s.handle),
			grpc.StatsHandler(connections{s.pool}), grpc.MaxRecvMsgSize(plugin.MaxMessage), grpc.WaitForHandlers(true),
			grpc.StaticStreamWindowSize(plugin.Window), grpc.StaticConnWindowSize(plugin.Window))
		h.servers = append(h.servers, s)
		s.pool.warm()
		group.Go(func() error { return s.listen(groupCtx, provider) })
	}
	if err := group.Wait(); err != nil {
		h.Close()
		return nil, err
	}
	for i, s := range h.servers {
		// With Test set, Terraform leaves the process with this pid alone.
		h.reattach[providers[i].Address] = tfexec.ReattachConfig{
			Protocol: "grpc", ProtocolVersion: s.whole.Protocol, Pid: os.Getpid(), Test: true,
			Addr: tfexec.ReattachConfigAddr{Network: "unix", String: s.socket},
		}
	}
	return h, nil
}

func (s *server) listen(ctx context.Context, provider Provider) (err error) {
	if s.whole, err = provider.Schema(ctx); err != nil {
		return fmt.Errorf("%s: %w", provider.Address, err)
	}
	s.schema.Store(s.whole)
	s.pool.mustAsk = s.whole.MustBeAsked()
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", s.socket)
	if err != nil {
		return err
	}
	s.serving.Go(func() { _ = s.grpc.Serve(listener) }) // ends with Stop
	return nil
}

// Reattach returns what Terraform needs to find the host.
func (h *Host) Reattach() tfexec.ReattachInfo { return h.reattach }

// Prepare gets ready for a plan that uses only these types, and starts the
// processes that it will need first.
func (h *Host) Prepare(types map[string]bool) {
	for _, s := range h.servers {
		s.schema.Store(s.whole.Cut(types))
		s.pool.warm()
	}
}

// ForgetSchemas has the root's own processes give their whole schemas from now
// on. A few providers make theirs depend on the environment.
func (h *Host) ForgetSchemas() {
	for _, s := range h.servers {
		s.schema.Store(nil)
	}
}

// Reads returns how many reads of resources have come through the host.
func (h *Host) Reads() int64 { return h.reads.count.Load() }

// Close stops listening, and kills every provider.
func (h *Host) Close() {
	var wg sync.WaitGroup
	for _, s := range h.servers {
		wg.Go(func() {
			s.grpc.Stop()
			s.serving.Wait() // a Serve that begins only now removes the socket, whose name the next host needs
			s.pool.close()
		})
	}
	wg.Wait()
}
