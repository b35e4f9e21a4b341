package plugin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// startLimit is how long a provider has to say where it listens, as in Terraform.
const startLimit = time.Minute

// Launch says how to start a provider.
type Launch struct {
	// Group gets the process, and its socket: whoever can open that can use the credentials.
	Group      *proc.Group
	Executable string
	Dir        string
	Env        tfcli.Env
}

// A Process is a running provider.
type Process struct {
	// Protocol is 5 or 6.
	Protocol int

	conn *grpc.ClientConn
	kill func()
}

// Start starts a provider and waits until it listens. It runs until Close.
func Start(ctx context.Context, l Launch) (*Process, error) {
	cmd := l.Group.Command(context.WithoutCancel(ctx), l.Executable)
	cmd.Dir, cmd.Env = l.Dir, l.environment().List()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{kill: func() {
		_ = cmd.Process.Kill() // fails if it has ended by itself
		_ = cmd.Wait()
	}}

	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = stdout.Close() })
	greeting, _ := bufio.NewReader(stdout).ReadString('\n') // connect rejects what is cut short
	stop()
	if err := errors.Join(ctx.Err(), p.connect(greeting)); err != nil {
		p.Close()
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, stdout) }()
	go p.discardOutput()
	return p, nil
}

func (l Launch) environment() tfcli.Env {
	name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(l.Executable), "terraform-provider-"), "_")
	return l.Env.With(tfcli.Env{
		"TF_PLUGIN_MAGIC_COOKIE":   "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		"PLUGIN_PROTOCOL_VERSIONS": "5,6",
		"PLUGIN_UNIX_SOCKET_DIR":   l.Group.Sockets,
		"TMPDIR":                   l.Group.Sockets,
		// By default a provider formats every log line, for Terraform to drop.
		"TF_LOG": "off", "TF_LOG_SDK": "off", "TF_LOG_SDK_PROTO": "off", "TF_LOG_SDK_FRAMEWORK": "off",
		"TF_LOG_SDK_HELPER_SCHEMA": "off", "TF_LOG_SDK_MUX": "off",
		"TF_LOG_PROVIDER_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")): "off",
	})
}

// connect reads the greeting: core version|protocol|network|address|grpc.
func (p *Process) connect(greeting string) (err error) {
	parts := strings.Split(strings.TrimSpace(greeting), "|")
	if len(parts) < 5 {
		return errors.New("the provider did not start")
	}
	p.Protocol = map[string]int{"5": 5, "6": 6}[parts[1]]
	if parts[0] != "1" || p.Protocol == 0 || parts[2] != "unix" || parts[4] != "grpc" {
		return errors.New("the provider speaks an unknown protocol")
	}
	p.conn, err = grpc.NewClient("passthrough:///provider",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", parts[3])
		}),
		grpc.WithStaticStreamWindowSize(Window), grpc.WithStaticConnWindowSize(Window),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(Codec{}), grpc.MaxCallRecvMsgSize(MaxMessage)))
	return err
}

// discardOutput drains what the provider prints, which would otherwise block it.
func (p *Process) discardOutput() {
	stream, err := p.conn.NewStream(context.Background(), &grpc.StreamDesc{ServerStreams: true}, "/plugin.GRPCStdio/StreamStdio")
	if err != nil || stream.SendMsg(&Message{}) != nil || stream.CloseSend() != nil {
		return
	}
	for err == nil {
		err = stream.RecvMsg(&Message{})
	}
}

// Call calls a method of the provider service.
func (p *Process) Call(ctx context.Context, method string, request Message) (reply Message, err error) {
	err = p.conn.Invoke(ctx, fmt.Sprintf("/tfplugin%d.Provider/%s", p.Protocol, method), &request, &reply)
	return reply, err
}

// Close kills the process and waits for it.
func (p *Process) Close() {
	if p.conn != nil {
		_ = p.conn.Close()
	}
	p.kill()
}
